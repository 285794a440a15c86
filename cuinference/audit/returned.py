"""Reading a worklist that comes back, as people really save it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cuinference.audit.table import Benchmark
from cuinference.audit.worklist import KEY, OWN, SKIP, cell_of, headings
from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Floats, Integers
from cuinference.tables.cells import read_scores
from cuinference.tables.glimpses import as_text
from cuinference.tables.names import as_name, read_ids, read_names
from cuinference.tables.nesting import unnested
from cuinference.tables.options import Reading, reading_of
from cuinference.tables.sheet import Sheet
from cuinference.tables.sources import open_sheet
from cuinference.tables.words import ANY, EMPTY

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# Names that no spreadsheet alters: short whole numbers, and plain words that are no date.
_STURDY = re.compile(
    rf"0|[1-9][0-9]{{0,10}}"
    rf"|(?!(?:true|false|null|none|nan?|n/a|inf)$|(?:{_MONTH}).*\d)[a-z][ !#-~]*",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Returned:
    """`labels` has the columns arm, item, ground and unlabellable, for the rows that are filled.

    `annotated` says that the file has columns which we did not write.
    """

    name: str
    labels: pd.DataFrame
    blank: int
    annotated: bool
    notes: list[str]


def read_returned(
    source: Any,
    benchmark: Benchmark,
    value_range: tuple[float, float],
    salt: str,
    options: Mapping[str, Any],
) -> Returned:
    """A row is known by its key, or if it has none, by its arm and item.

    Words mean what they meant in the table. An empty cell does not: here it waits for its label.
    """
    plain, known = reading_of(**options), reading_of(words=benchmark.options.get("words")).words
    words = {word: score for word, score in known.items() if word not in (EMPTY, ANY)}
    roles = {role: plain.roles[role] for role in OWN[1:]} | {KEY: (KEY,)}
    words |= plain.words
    reading = replace(plain, roles=roles, words=words, unnamed=frozenset(), keep=True)
    with open_sheet(source, reading) as opened:
        sheet = unnested(opened, reading)
        ground, skipped = _labels(sheet, reading, value_range)
        names = _names(sheet, reading, benchmark)
        filled = skipped | ~np.isnan(ground)
        cells = [
            _cell(sheet, row, benchmark, salt, *own)
            for row, *own in names[filled].itertuples(name=None)
        ]
    labels = pd.DataFrame(cells, columns=["arm", "item"], dtype=object)
    _check_texts(sheet.cells[filled], sheet.name, benchmark, benchmark.numbers(labels))
    ours = {*OWN, *headings(benchmark)}
    return Returned(
        sheet.name,
        labels.assign(ground=ground[filled], unlabellable=skipped[filled]),
        blank=int(((names != "").any(axis=1) & ~filled).sum()),
        annotated=any(h.partition(" (part ")[0] not in ours for h in sheet.headings),
        notes=sheet.notes,
    )


def _labels(
    sheet: Sheet, reading: Reading, value_range: tuple[float, float]
) -> tuple[Floats, Booleans]:
    if (heading := sheet.find(reading.roles["ground"][0])) is None:
        raise InputError(
            f"{sheet.name} has no column {reading.roles['ground'][0]!r}; its columns are "
            f"{listed(map(repr, sheet.headings), 12)}. Name the one that holds the labels with "
            "--ground."
        )
    words = as_text(column := sheet.cells[heading]).str.strip().str.casefold()
    skipped = (words == SKIP).to_numpy(dtype=bool)
    if (unread := skipped | (words == heading.casefold()).to_numpy(dtype=bool)).any():
        sheet = replace(sheet, cells=sheet.cells.assign(**{heading: column.mask(unread)}))
    ground = read_scores(sheet, {"ground": [heading]}, reading)[heading]
    low, high = value_range
    for doubt in (d for d in sheet.doubts if d.stands(low, high)):
        raise InputError(f"{doubt.cause}, and the range is {low:g} to {high:g}. {doubt.fix}")
    for at in np.flatnonzero((ground < low) | (ground > high))[:1]:
        raise sheet.fault(
            sheet.cells.index[at],
            heading,
            f"the label {ground[at]:g} is outside the audit's range, {low:g} to {high:g}. Correct "
            f"it, or write {SKIP} if nobody can label the row.",
        )
    return ground, skipped


def _names(sheet: Sheet, reading: Reading, benchmark: Benchmark) -> pd.DataFrame:
    """The key, the arm and the item of each row, with "" where there is none."""
    names = pd.DataFrame("", sheet.cells.index, list(OWN[:3]), dtype=object)
    for role in OWN[:3]:
        found = [heading for h in reading.roles[role] if (heading := sheet.find(h))]
        if len(found) == len(reading.roles[role]):
            names[role] = read_ids(sheet, found) if role == "item" else read_names(sheet, found[0])
    return names


def _cell(
    sheet: Sheet, row: object, benchmark: Benchmark, salt: str, key: str, arm: str, item: str
) -> tuple[str, str]:
    place = f"{sheet.name}, row {row}"
    if not key:
        arm = arm or (benchmark.arms[0] if len(benchmark.arms) == 1 else "")
        if not (arm and item):
            raise InputError(
                f"{place}: there is a label, but no {KEY}, nor an arm and an item. Restore the "
                f"column {KEY!r}, or delete the row if it is a total."
            )
        try:
            benchmark.locate([arm], [item])
        except InputError as error:
            raise InputError(
                f"{place}: {error} If a spreadsheet changed it, keep the column {KEY!r}."
            ) from None
        return arm, item
    if (cell := cell_of(benchmark, key, salt)) is None:
        raise InputError(
            f"{place}: the {KEY} {key!r} is not of this audit. Check that --state names the audit "
            "that wrote the worklist, and that the key is unchanged."
        )
    index, which = divmod(cell, len(benchmark.arms))
    meant = benchmark.arms[which], benchmark.items[index]
    if not (
        _could_be(arm, meant[0], benchmark.arms) and _could_be(item, meant[1], benchmark.items)
    ):
        raise InputError(
            f"{place}: it has arm {arm!r} and item {item!r}, but its {KEY} stands for arm "
            f"{meant[0]!r} and item {meant[1]!r}. If only some columns were sorted, undo that."
        )
    return meant


def _check_texts(rows: pd.DataFrame, name: str, benchmark: Benchmark, cells: Integers) -> None:
    """Refuse a label that stands beside another row's text. Text that is merely altered passes."""
    if benchmark.text is None or not len(cells):
        return
    texts = benchmark.text(cells).to_pydict().values()
    for heading, text in zip(headings(benchmark), texts, strict=True):
        if [*rows.columns].count(heading) != 1:
            continue
        meant = [*map(_bare, text)]
        wordy = {own for own in meant if sum(map(str.isalpha, own[:200])) > 3}  # No number or date.
        for row, found, own in zip(rows.index, as_text(rows[heading]), meant, strict=True):
            if _bare(found) != own and _bare(found) in wordy:
                raise InputError(
                    f"{name}, row {row}: its {heading!r} belongs to another row, so its label may "
                    "too. If only some columns were sorted, undo that."
                )


def _bare(text: str) -> str:
    return "".join(text.split()).lstrip("'").casefold()


def _could_be(found: str, meant: str, known: Any) -> bool:
    """Whether a spreadsheet may have made the one name of the other."""
    if found.casefold() in ("", meant.casefold()) or _same_number(found, meant):
        return True
    return not _STURDY.fullmatch(meant) and as_name(found) not in known


def _same_number(found: str, meant: str) -> bool:
    """Short whole numbers must be equal, and others alike in the six digits that Excel shows."""
    try:
        numbers = [float(name.replace(",", ".")) for name in (found, meant)]
    except ValueError:
        return False
    return math.isclose(*numbers, rel_tol=0 if _STURDY.fullmatch(meant) else 1e-5)
