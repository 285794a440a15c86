"""A study by group. Each group is a study of its own, in which every arm has a place."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from cuinference.decisions.study import Study
from cuinference.errors import InputError

MAX_CELLS = 10_000
Groups: TypeAlias = Mapping[str | None, Study]
_RESTARTED = "If each group numbers its items anew, name that column with --item too."
_LEFT_OUT = "If an arm only lacks some items, give it their rows with the scores left empty."


def split(study: Study) -> Groups:
    """The groups by name. A table that has none is the one group None."""
    arms = study.table.arms
    columns = [arm.groups for arm in arms if arm.groups is not None]
    if not columns:
        return {None: study}
    codes, names = pd.factorize(np.concatenate(columns), sort=True)
    if len(names) * len(arms) > MAX_CELLS:
        raise InputError(
            f"{study.table.name} has {len(names):,} groups, and arms times groups may be at most "
            f"{MAX_CELLS:,}. Give --by a column with a few values, such as a topic."
        )
    by_arm = np.split(codes, np.cumsum([len(column) for column in columns])[:-1])
    groups: dict[str | None, Study] = {}
    for code, name in enumerate(names):
        rows = [np.flatnonzero(own == code) for own in by_arm]
        part = tuple(replace(a.take(r), groups=None) for a, r in zip(arms, rows, strict=True))
        items = study.codes and [own[r] for own, r in zip(study.codes, rows, strict=True)]
        groups[name] = replace(study, table=replace(study.table, arms=part), codes=items)
    return groups


def cell_name(name: str, group: str | None, *, alone: bool = False) -> str:
    """An arm or a pair within a group. The only arm goes by its group's name."""
    return name if group is None else f"group {group}" if alone else f"{name} in {group}"


def cells(groups: Groups) -> Study:
    """One study with an arm for each arm and group, since the premises are about each of those."""
    first = next(iter(groups.values()))
    arms = tuple(
        replace(arm, name=cell_name(arm.name, group, alone=len(first.table.arms) == 1))
        for group, study in groups.items()
        for arm in study.table.arms
    )
    codes = first.codes and [own for study in groups.values() for own in study.codes or ()]
    return replace(first, table=replace(first.table, arms=arms), codes=codes)


def check_shared_groups(study: Study) -> None:
    """Pairing needs an item, or a cluster, to be in the same groups in every arm that has it."""
    arms = [arm for arm in study.table.arms if arm.groups is not None and arm.items is not None]
    if not arms:
        return
    rows = pd.concat(
        pd.DataFrame({"item": arm.items, "group": arm.groups, "arm": arm.name}) for arm in arms
    )
    having = rows.groupby("item", sort=False)["arm"].transform("nunique")
    agreeing = rows.groupby(["item", "group"], sort=False)["arm"].transform("size")
    for item, group, arm in rows[agreeing < having][:1].itertuples(index=False):
        own = rows[rows["item"] == item]
        other = min(set(own["arm"]) - set(own["arm"][own["group"] == group]))
        kind, fix = ("Item", _RESTARTED) if arms[0].sizes is None else ("Cluster", _LEFT_OUT)
        raise InputError(
            f"{kind} {item!r} is in the group {group!r} for {arm}, and not for {other}. To compare "
            f"arms, give --by a column that describes the item and not an arm's output. {fix}"
        )
