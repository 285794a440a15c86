"""From a file or a DataFrame to a `ScoreTable`."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cuinference.cautions import Caution
from cuinference.display import counted, listed
from cuinference.errors import InputError
from cuinference.tables.options import SCORES, reading_of
from cuinference.tables.repeats import KEYS, merge_clusters, merge_repeats, repeat_warnings
from cuinference.tables.rows import read_rows
from cuinference.tables.scores import ArmScores, ScoreTable, are_binary

MAX_ARMS = 1_000
_Path: TypeAlias = str | os.PathLike[str]
TableSource: TypeAlias = _Path | Sequence[_Path] | pd.DataFrame | ScoreTable


def read_table(
    source: TableSource,
    *,
    arm: str | Sequence[str] | None = None,
    item: str | Sequence[str] | None = None,
    ground: str | None = None,
    coarse: str | None = None,
    repeats: str | None = None,
    distinct_answers: bool = False,
    cluster: str | None = None,
    by: str | None = None,
    labels: "str | os.PathLike[str] | pd.DataFrame | None" = None,
    records: str | None = None,
    where: Mapping[str, object] | Sequence[str] | None = None,
    words: Mapping[str, float | str | None] | Sequence[str] | None = None,
    arm_columns: Sequence[str] | None = None,
    versus: Sequence[str] | None = None,
    against: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dash: str | None = None,
    summary_rows: str | None = None,
    require_ground: bool = True,
) -> ScoreTable:
    """Read CSV, TSV, JSON, JSON Lines, Parquet or Excel, a DataFrame, or "-" for standard input.

    The source may also be a zip archive of JSON, a folder or a list of files. Each file is then
    an arm, unless a column names the arms. In a log with one score and no `ground` column, that
    score is taken as the truth.

    `arm`, `item`, `ground` and `coarse` name the columns, where these are called otherwise; a
    nested field is a path such as `scores.human`. Several columns make one id or name, as in
    `item=["task", "item"]`.
    `labels` is a second table with the ground scores, joined on arm and item. `sheet` chooses
    among the sheets of a workbook. Rows that repeat an arm and item are averaged; `repeats` names
    a column that tells them apart, such as the rater, so that it is not suspected of naming arms.
    `distinct_answers` says that they are different answers, of which one, picked blind to the
    scores, has a label that is about it alone.
    `cluster` names a column of groups whose items move together, such as documents. Each group
    then counts once. `by` names a column that divides the items into groups, each to be answered
    for. Whatever was skipped, merged or guessed is in the result's `notes`.

    `records` is the path to the rows in a JSON object. `where={"split": "test"}` keeps some rows.
    `words={"good": 1, "skipped": None}` gives words their scores, or makes them gaps.
    `arm_columns` names columns that each hold one arm's ground scores. `versus` names the columns
    of the two sides in a table of wins and losses, and `against` the opponent that arms share.

    The rest settle what a table leaves in doubt, in `labels` too: the `encoding` of text, whether
    the `decimal` mark is a "point" or a "comma", whether a `dash` is a "gap" or a "zero", and
    whether to "skip" or "keep" `summary_rows` such as a total.
    """
    if isinstance(source, ScoreTable):
        return source
    given = {"arm": arm, "item": item, "ground": ground, "coarse": coarse, "cluster": cluster}
    shape = {"records": records, "where": where, "arm_columns": arm_columns, "versus": versus}
    settled = {"decimal": decimal, "dash": dash, "summary_rows": summary_rows, "words": words}
    others = {"repeats": repeats, "sheet": sheet, "encoding": encoding, "against": against}
    options: dict[str, Any] = {**given, **shape, **settled, **others, "by": by}
    reading = reading_of(**options)
    required = [role for role, name in given.items() if name is not None and role != "ground"]
    required += ["group"] * (by is not None)
    if labels is not None:
        required.append("item")
    elif require_ground or ground is not None:
        required.insert(0, "ground")
    parts = [first := read_rows(source, reading, required)]
    name, notes, in_order = first.name, first.notes, True
    rows = merge_repeats(first.frame, notes, distinct_answers=distinct_answers)
    if labels is not None:
        needed = ["ground", *(key for key in ("arm", "item") if key in rows)]
        parts.append(more := read_rows(labels, reading.for_labels(first.reading), needed))
        if "arm" in more.frame and "arm" not in rows:
            raise InputError(f"{more.name} has an arm column, and {name} has none. Add one to it.")
        notes = notes + more.notes
        joined = _join(rows, merge_repeats(more.frame, notes), (name, more.name), notes)
        rows, in_order = joined, len(joined) == len(rows)
    if rows.empty:
        raise InputError(f"{name} has a header but no rows of scores.")
    cautions = [*(warning for part in parts for warning in part.warnings), *repeat_warnings(rows)]
    rows = rows.assign(**{score: np.nan for score in SCORES if score not in rows})
    arms = _split(
        name, rows if cluster is None else merge_clusters(rows, cluster, notes), first.sole_arm
    )
    cautions += _similar_names(name, arms)
    if unscored := sum(int((~arm.labelled & ~arm.judged).sum()) for arm in arms):
        notes.append(f"The table has {counted(unscored, 'row')} with neither score.")
    labelled = [part for part in parts if "ground" in part.frame]
    ratings = np.concatenate([[], *(part.frame["ground"].dropna() for part in labelled)])
    extremes = (float(ratings.min()), float(ratings.max())) if len(ratings) else ()
    return ScoreTable(
        arms,
        (*notes, *map(str, cautions)),
        are_binary(ratings),
        name,
        extremes,
        tuple(cautions),
        tuple(doubt for part in parts for doubt in part.doubts),
        in_order,
        in_unit=bool(labelled) and all(part.in_unit for part in labelled),
        truth=parts[-1].reading.truth,
        aliases=first.aliases,
    )


def _join(
    rows: pd.DataFrame,
    labels: pd.DataFrame,
    names: tuple[str, str],
    notes: list[str],
) -> pd.DataFrame:
    labels = labels[labels["ground"].notna()]
    keys = [key for key in KEYS if key in rows and key in labels]
    for item in rows["item"][rows.duplicated(keys)][:1]:
        part = "group" if "group" in rows and "group" not in labels else "cluster"
        raise InputError(
            f"Item {item!r} is in several {part}s of {names[0]}. Add the {part} column to "
            f"{names[1]}, to say which is labelled."
        )
    places = pd.MultiIndex.from_frame(rows[keys]).get_indexer(
        pd.MultiIndex.from_frame(labels[keys])
    )
    matched, strays = labels[places >= 0], labels[places < 0]

    def first(frame: pd.DataFrame) -> str:
        return ", ".join(f"{key} {frame[key].iloc[0]!r}" for key in keys)

    if len(strays) and len(rows) and not len(matched):
        raise InputError(
            f"No label in {names[1]} matches a row of {names[0]}: one has {first(strays)}, and "
            f"the other {first(rows)}. Spell the arms and items alike in both."
        )
    for part in ("cluster", "group"):
        if len(strays) and part in rows and part not in labels:
            raise InputError(
                f"{names[1]} has {first(strays)}, which is in no {part} of {names[0]}. Add its "
                f"row there, or the {part} column here."
            )
    ground = np.array(rows["ground"]) if "ground" in rows else np.full(len(rows), np.nan)
    clashes = matched[np.abs(ground[places[places >= 0]] - matched["ground"]) > 0]
    if len(clashes):
        raise InputError(
            f"{listed(names)} give different ground scores for {first(clashes)}. Keep only one."
        )
    ground[places[places >= 0]] = matched["ground"]
    if "ratings" in labels:
        counts = np.array(rows["ratings"]) if "ratings" in rows else np.ones(len(rows))
        counts[places[places >= 0]] = matched["ratings"]
        rows = rows.assign(ratings=counts)
    if len(strays):
        notes.append(
            f"{names[1]} has {counted(len(strays), 'label')} with no row in {names[0]}, such as "
            f"{first(strays)}. Such labels are used without a coarse score."
        )
    return pd.concat([rows.assign(ground=ground), strays], ignore_index=True)


def _split(name: str, rows: pd.DataFrame, sole: str) -> tuple[ArmScores, ...]:
    codes, names = pd.factorize(rows["arm"]) if "arm" in rows else (np.zeros(len(rows)), [sole])
    if len(names) > MAX_ARMS:
        raise InputError(
            f"{name} has {len(names):,} arms, above the limit of {MAX_ARMS:,}. Check that the "
            "arm column names the systems and not the items."
        )
    items = rows["item"].to_numpy(dtype=object) if "item" in rows else None
    ground, coarse = (rows[score].to_numpy(dtype=float) for score in SCORES)
    others = [
        rows[c].to_numpy(object if c == "group" else float) if c in rows else None
        for c in ("steady", "size", "judged", "beside", "group")
    ]
    order = np.argsort(codes, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return tuple(
        ArmScores(arm, items, ground, coarse, *others).take(group)
        for arm, group in zip(names, groups, strict=True)
    )


def _similar_names(name: str, arms: tuple[ArmScores, ...]) -> list[Caution]:
    cautions = []
    spellings: dict[str, ArmScores] = {}
    for arm in sorted(arms, key=lambda arm: -len(arm.ground)):
        plain = unicodedata.normalize("NFKC", arm.name).casefold().rstrip(".")
        usual = spellings.setdefault(re.sub(r"[\s_]+", " ", plain), arm)
        if usual is arm:
            continue
        if arm.items is not None and _fit_together(usual, arm):
            raise InputError(
                f"{name}, item {arm.items[0]!r}: the arm {arm.name!r} looks like {usual.name!r}. "
                "Spell them alike if they are one arm, and less alike if they are two."
            )
        text = f"{usual.name!r} and {arm.name!r} count as different arms."
        cautions.append(Caution("similar-names", text))
    return cautions


def _fit_together(usual: ArmScores, other: ArmScores) -> bool:
    """Whether `other` could be stray rows of `usual`: its missing items, or labels for it."""
    if usual.items is None or other.items is None:
        return False
    bare_labels = bool(usual.judged.any() and not other.judged.any())
    return bare_labels or {*usual.items}.isdisjoint(other.items)
