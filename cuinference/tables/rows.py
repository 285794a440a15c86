"""From a source to its rows, by role."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cuinference.cautions import Caution
from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.tables.battles import as_arms
from cuinference.tables.cells import all_words
from cuinference.tables.columns import tidy_rows
from cuinference.tables.guesses import with_guesses, with_repeats
from cuinference.tables.names import as_name, read_names
from cuinference.tables.nesting import unnested
from cuinference.tables.offers import offer
from cuinference.tables.options import SIDES, Reading
from cuinference.tables.scores import Doubt
from cuinference.tables.sheet import Sheet
from cuinference.tables.sources import open_sheet


@dataclass(frozen=True)
class Rows:
    """A table's rows as they stand, with a column of `frame` for each role that it has.

    `others` has the columns with no role, in the same rows, if the reading keeps them. `reading`
    includes what was guessed. `sole_arm` names the arm of a table with no column for it. The
    rest are as in `ScoreTable`.
    """

    name: str
    frame: pd.DataFrame
    others: pd.DataFrame
    notes: list[str]
    doubts: list[Doubt]
    warnings: list[Caution]
    reading: Reading
    sole_arm: str
    in_unit: bool
    aliases: dict[str, str]


def read_rows(source: object, reading: Reading, required: Collection[str]) -> Rows:
    """`required` are the roles that the table must have."""
    with open_sheet(source, reading) as opened:
        sheet, reading = with_guesses(_selected(opened, reading), reading, required)
        if "item" in required:
            reading = reading.naming(item=reading.roles["item"])
        sheet = unnested(sheet, reading)
        reading = with_repeats(sheet, reading)
        if battles := "first" in reading.roles:
            required = [*(role for role in required if role != "arm"), *SIDES]
        elif reading.against is not None:
            raise InputError(
                f"--against is for battles, and {sheet.name} has no columns for their two sides. "
                "Name them, as in --versus model_a model_b"
            )
        frame, others = tidy_rows(sheet, reading, required)
    if battles:
        frame, against = as_arms(sheet, reading, frame)
        others, reading = others.loc[frame.index], replace(reading, against=against)
    remarks = sheet.notes, sheet.doubts, sheet.warnings
    in_unit = battles or _in_words(sheet, reading, frame)
    aliases = _aliases(sheet, frame) if sheet.files and "arm" in frame else {}
    return Rows(sheet.name, frame, others, *remarks, reading, sheet.sole_arm, in_unit, aliases)


def _selected(sheet: Sheet, reading: Reading) -> Sheet:
    """The rows that `where` asks for."""
    for column, values in reading.where.items():
        if (heading := sheet.find(column)) is None:
            raise InputError(
                f"{sheet.name} has no column {column!r} for --where; its columns are "
                f"{listed(map(repr, sheet.headings), 20)}."
            )
        names = pd.Series(read_names(sheet, heading), dtype=object)
        kept = np.zeros(len(names), dtype=bool)
        for value in map(as_name, values):
            same = names == value if value in {*names} else names.str.casefold() == value.casefold()
            kept |= same.to_numpy()
            if len(names) and not same.any():
                choices = [("", {"where": [f"{column}={name}"]}) for name in names.unique()[:8]]
                raise InputError(f"{sheet.name} has no {column} {value!r}. {offer(*choices)}")
        sheet.notes.append(
            f"{sheet.name}: {kept.sum():,} of {len(kept):,} rows have the {column} "
            f"{' or '.join(map(repr, values))}, and only those were used."
        )
        sheet = sheet.without(~kept)
    return sheet


def _in_words(sheet: Sheet, reading: Reading, frame: pd.DataFrame) -> bool:
    """Whether the labels are words with a half among them. With none, they are simply binary."""
    labels = frame["ground"].to_numpy() if "ground" in frame else np.empty(0)
    if not (labels == 0.5).any() or not np.isin(labels[~np.isnan(labels)], (0, 0.5, 1)).all():
        return False
    wide = reading.wide_columns(sheet.headings).values()
    headings = [own.get("ground") for own in wide] or [sheet.find(reading.roles["ground"][0])]
    return all(all_words(sheet.cells[heading], reading) for heading in headings if heading)


def _aliases(sheet: Sheet, frame: pd.DataFrame) -> dict[str, str]:
    """The ways to spell each file that holds one arm and no other, and that arm."""
    files = sheet.cells[list(sheet.files)].loc[frame.index]
    firsts = files.assign(arm=frame["arm"].to_numpy()).drop_duplicates()
    spellings: dict[str, set[str]] = {}
    for row, arm in firsts["arm"].items():
        path = Path(given := sheet.origin(row)[0] or "")
        for text in (given, path, os.path.abspath(path), path.name, path.stem, path.parent):  # noqa: PTH100
            spellings.setdefault(str(text), set()).add(arm)
    return {text: arms.pop() for text, arms in spellings.items() if len(arms) == 1}
