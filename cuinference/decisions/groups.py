"""A study by group. Each group is a study of its own, in which every arm has a place."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from cuinference.decisions.study import Study
from cuinference.errors import InputError
from cuinference.tables.scores import ArmScores

MAX_CELLS = 10_000
Groups: TypeAlias = Mapping[str | None, Study]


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
    """Pairing by item needs the group to belong to the item, and not to one arm's output."""
    arms = [arm for arm in study.table.arms if arm.groups is not None and arm.items is not None]
    if not arms:
        return
    rows = pd.concat(map(_groups_of_items, arms), ignore_index=True)
    distinct = rows.drop_duplicates(["item", "group"])
    for item in distinct["item"][distinct.duplicated("item")][:1]:
        first, second, *_ = distinct[distinct["item"] == item].itertuples()
        raise InputError(
            f"Item {item!r} is in the group {first.group!r} for {first.arm}, and in "
            f"{second.group!r} for {second.arm}. To compare arms, give --by a column that "
            "describes the item and not an arm's output. If each group numbers its items anew, "
            "name that column with --item too."
        )


def _groups_of_items(arm: ArmScores) -> pd.DataFrame:
    """Only the items that this arm has in just one group."""
    rows = pd.DataFrame({"item": arm.items, "group": arm.groups, "arm": arm.name})
    return rows.drop_duplicates("item", keep=False)
