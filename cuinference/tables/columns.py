"""Which column is which, and the rows of a sheet as arm, item, ground and coarse."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.kinds import Integers
from cuinference.tables import words
from cuinference.tables.battles import in_one_order, with_outcomes
from cuinference.tables.cells import read_scores
from cuinference.tables.guesses import missing
from cuinference.tables.keys import refuse_merged_rows
from cuinference.tables.layout import BLOCK, refuse_stacked_arms, without_layout
from cuinference.tables.names import read_arms, read_ids, read_names
from cuinference.tables.options import SIDES, Reading, heading_key
from cuinference.tables.sheet import Sheet
from cuinference.tables.summaries import summary_rows

Columns: TypeAlias = Mapping[str, list[str]]


def tidy_rows(
    sheet: Sheet, reading: Reading, required: Collection[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The roles that the sheet has, as columns, and in the same rows what else is to be kept."""
    names, scores, wide = _roles(sheet, reading)
    used, scored = _headings(names, scores), _headings(scores)
    if not reading.keep:  # Columns that were held for a guess, and passed by.
        sheet = replace(sheet, cells=sheet.cells.loc[:, sheet.cells.columns.isin(used)])
    gaps_count = reading.automatic or words.EMPTY in reading.words
    arm = names.get("arm", [None])[0]
    sheet = without_layout(sheet, dict.fromkeys(used), scored, arm, gaps_count=gaps_count)
    names, scores, wide = _roles(sheet, reading)  # The titles of blocks may have become a column.
    _check_roles(sheet, reading, required, {**names, **scores}, bool(wide))
    if wide:
        sheet.notes.append(f"{sheet.name} was read as a wide table, with the arms {listed(wide)}.")
    used, repeats = _headings(names, scores), reading.repeats and sheet.find(reading.repeats)
    unused = [heading for heading in sheet.headings if heading and heading not in (*used, repeats)]
    present = {*names, *scores, *(["arm"] if wide or "first" in names else [])}
    if sheet.later_titles and BLOCK in unused and "arm" not in present:
        refuse_stacked_arms(sheet)
    absent = [role for role in reading.roles if role not in present and not reading.keep]
    _note_unused(
        sheet,
        used,
        [h for h in unused if h not in sheet.files],
        [] if sheet.log and len(unused) > 8 else absent,
    )
    if "first" in names:
        sheet = with_outcomes(sheet, reading, scores)
    sheet, keys, values = _read(sheet, reading, names, scores)
    if "item" in keys:
        if repeats:
            keys = keys.assign(repeat=sheet.glimpse(sheet.headings.index(repeats)))
        apart = [h for h in unused if not any(path.startswith(f"{h}.") for path in used)]
        places = [sheet.headings.index(h) for h in apart if unused.count(h) == 1]
        refuse_merged_rows(sheet, keys, names, places, arms="arm" in present)
        if (wide or "first" in names) and "coarse" in scores:
            calls = keys, values[scores["coarse"]]
            keys = keys.assign(row=_numbered_rows(*(calls if wide else in_one_order(*calls))))
    others = sheet.cells.loc[:, sheet.cells.columns.isin(unused) & reading.keep]
    if wide:
        rows = pd.concat(
            keys.assign(**{role: values[heading] for role, heading in own.items()}, arm=arm)
            for arm, own in wide.items()
        )
        return rows, pd.concat([others] * len(wide))
    return keys.assign(**{role: values[heading] for role, [heading] in scores.items()}), others


def _numbered_rows(keys: pd.DataFrame, coarse: pd.DataFrame) -> Integers:
    """Each row's number within its item, whatever the file's order. One call may fill a row."""
    order = np.lexsort(coarse.to_numpy().T)
    numbers: Integers = np.empty(len(keys), dtype=int)
    numbers[order] = keys.iloc[order].groupby(list(keys), sort=False).cumcount()
    return numbers


def _roles(sheet: Sheet, reading: Reading) -> tuple[Columns, Columns, dict[str, dict[str, str]]]:
    """The columns of names and of scores by role, and a wide table's by arm and role."""
    found = {
        role: [heading for heading in map(sheet.find, headings) if heading is not None]
        for role, headings in reading.roles.items()
    }
    wide = reading.wide_columns(sheet.headings)
    for own in wide.values():
        for role, heading in own.items():
            found.setdefault(role, []).append(sheet.find(heading) or heading)
    names = {role: own for role, own in found.items() if own and role not in reading.scores}
    return names, {role: own for role, own in found.items() if own and role in reading.scores}, wide


def _headings(*parts: Columns) -> list[str]:
    return [heading for part in parts for own in part.values() for heading in own]


def _check_roles(
    sheet: Sheet, reading: Reading, required: Collection[str], columns: Columns, wide: bool
) -> None:
    for heading in (h for h in reading.arm_columns if sheet.find(h) is None):
        raise missing(sheet, reading, "ground", heading)
    for role in ("arm", *reading.scores) if reading.arm_columns else ():
        if shared := sheet.find(reading.roles[role][0]):
            raise InputError(
                f"{sheet.name} has the column {shared!r}, which no --arm-column can share. Call "
                "each arm's judge ARM_coarse, or give the table a row for each arm and item."
            )
    for role in required:
        if not (wide and (role == "arm" or (role in reading.scores and role in columns))):
            for heading in (h for h in reading.roles[role] if sheet.find(h) is None):
                raise missing(sheet, reading, {"group": "by"}.get(role, role.split()[0]), heading)
    if set(columns.get("group", ())) < set(columns.get("item", ())):  # A part of the id may group.
        columns = {role: own for role, own in columns.items() if role != "group"}
    if len(set(used := _headings(columns))) < len(used):
        uses = listed(f"{h!r} for {role}" for role, own in columns.items() for h in own)
        raise InputError(f"{sheet.name}: one column has two uses ({uses}). Name one for each.")


def _note_unused(sheet: Sheet, used: list[str], unused: list[str], absent: list[str]) -> None:
    spellings = {heading_key(heading): heading for heading in used}
    for heading in unused:
        if twin := spellings.get(heading_key(heading)):
            sheet.notes.append(
                f"{sheet.name}: the column {heading!r} went unused, since {twin!r} is there too. "
                "Spell them alike if they are one."
            )
    if unused and absent:
        sheet.notes.append(
            f"{sheet.name} has no column for {listed(absent)}, and {listed(map(repr, unused))} "
            f"went unused. To use one, name it with {' or '.join(f'--{r}' for r in absent)}."
        )


def _read(
    sheet: Sheet, reading: Reading, names: Columns, scores: Columns
) -> tuple[Sheet, pd.DataFrame, pd.DataFrame]:
    """The sheet, its names by role and its scores by heading, in the rows that are data."""
    index = sheet.cells.index
    keys = pd.DataFrame(index=index)
    for role, own in names.items():
        cells = read_arms(sheet, own) if role in ("arm", *SIDES) else read_ids(sheet, own)
        keys[role] = pd.Series(cells, index, dtype=object)
    blank = {role: keys[role].to_numpy() == "" for role in names}
    dropped = np.zeros(len(index), dtype=bool)
    named = ~np.any([dropped, *blank.values()], axis=0)
    values = pd.DataFrame(read_scores(sheet, scores, reading, named), index)
    if reading.summary_rows != "keep":
        arms = pd.factorize(keys["arm"])[0] if "arm" in keys else np.zeros(len(index), dtype=int)
        has_id = ~blank["item"] if "item" in keys else dropped
        dropped = summary_rows(sheet, values, arms, has_id, skip=reading.summary_rows == "skip")
    scored = values.notna().any(axis=1).to_numpy()
    for role, own in names.items():
        unnamed = blank[role] & ~dropped
        for at in np.flatnonzero(unnamed & scored)[:1]:
            raise sheet.fault(
                index[at],
                next(heading for heading in own if not read_names(sheet, heading)[at]),
                f"the row has a score but no {'system' if role in SIDES else role}. "
                "Fill it in, or delete it if it is a total.",
            )
        sheet.note_rows(index[unnamed], f"with no {role} and no score")
        dropped |= unnamed
    if dropped.any():
        return sheet.without(dropped), keys[~dropped], values[~dropped]
    return sheet, keys, values
