"""Cells under a header, whatever format they came in."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from cuinference.cautions import Caution
from cuinference.display import counted, listed
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Integers
from cuinference.tables.glimpses import (
    TEXT,
    abridged,
    as_numbers,
    as_text,
    encodable,
    joined,
    kinds_of,
)
from cuinference.tables.options import Reading, heading_key
from cuinference.tables.scores import Doubt

MAX_ROWS = 10_000_000
HEADER_SEARCH_ROWS = 50
CHUNK_CELLS = 100_000
CHUNK_BYTES = 1 << 23
T = TypeVar("T")


@dataclass(frozen=True)
class Sheet:
    """`cells` has the columns in use, indexed by the row numbers that a person would see.

    `headings` lists every column, and `peek` gives any of them by its place, abridged. `title` is
    the line above the header, and `later_titles` are those of further blocks, by row. `percent`
    has the columns that a workbook shows as percentages.

    In a `log`, the columns that the user did not name are guessed. Of several files, `origin`
    gives a row's file and its number there, and `files` are the columns that name the files,
    which are no arms if they are `shards`. `samples` has the first cells that hold lists.
    """

    name: str
    cells: pd.DataFrame
    headings: Sequence[str]
    peek: Callable[[int], "pd.Series[Any]"]
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    separator: str | None = None
    title: str | None = None
    later_titles: Mapping[int, str] = field(default_factory=dict)
    percent: Collection[str] = ()
    warnings: list[Caution] = field(default_factory=list)
    log: bool = False
    origin: Callable[[Any], tuple[str | None, Any]] = field(default=lambda row: (None, row))
    files: Sequence[str] = ()
    shards: bool = False
    samples: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    sole_arm: str = "all"

    def find(self, heading: str) -> str | None:
        """The heading as this sheet spells it."""
        matches = [h for h in self.headings if heading_key(h) == heading_key(heading)]
        if len(matches) > 1 and matches.count(heading) != 1:
            raise InputError(
                f"{self.name} has {len(matches)} columns called {heading!r}. Rename all but one."
            )
        return heading if heading in matches else next(iter(matches), None)

    def glimpse(self, place: int) -> "pd.Series[str]":
        return as_text(self.column(place)).str.strip()

    def column(self, place: int) -> "pd.Series[Any]":
        """Any column, in the rows that are left. If it is not in use, long cells may be cut."""
        if self.headings[place] in self.cells and self.headings.count(self.headings[place]) == 1:
            return self.cells[self.headings[place]]
        column = self.peek(place)
        return column if len(column) == len(self.cells) else column.loc[self.cells.index]

    def without(self, rows: Booleans) -> "Sheet":
        return replace(self, cells=self.cells[~rows]) if rows.any() else self

    def with_columns(self, columns: Mapping[str, "pd.Series[Any]"]) -> "Sheet":
        """With these columns in use, as new ones or in place of others."""
        headings = [*self.headings, *(h for h in columns if h not in self.headings)]
        cells, own = self.cells.copy(deep=False), self.peek
        for heading, column in columns.items():
            cells[heading] = column

        def peek(place: int) -> "pd.Series[Any]":
            return columns[headings[place]] if headings[place] in columns else own(place)

        return replace(self, cells=cells, headings=headings, peek=peek)

    def repeated(self, counts: Integers) -> "Sheet":
        """With each row as many times as its count."""
        rows, index = np.repeat(np.arange(len(counts)), counts), pd.RangeIndex(counts.sum())
        return replace(
            self,
            cells=self.cells.iloc[rows].set_axis(index),
            peek=lambda place: self.column(place).iloc[rows].set_axis(index),
            origin=lambda row: self.origin(self.cells.index[rows[row]]),
        )

    def row_name(self, row: object) -> str:
        file, number = self.origin(row)
        return f"{number} of {file}" if file else str(number)

    def fault(self, row: object, column: object, cause: str) -> InputError:
        return InputError(self.at(row, column, cause))

    def at(self, row: object, column: object, words: str) -> str:
        file, number = self.origin(row)
        return f"{file or self.name}, row {number}, column {column!r}: {words}"

    def note_rows(self, rows: Sequence[object], what: str) -> None:
        if len(rows):
            places = listed([*map(self.row_name, rows[:5]), *rows[5:]], 4)
            self.notes.append(
                f"{self.name}: skipped {counted(len(rows), 'row')} {what} (at {places})."
            )


def check_row_count(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"{name} has more than {MAX_ROWS:,} rows, which is the limit. Keep a random sample "
            "of the unlabelled items: beyond a hundred for each label they add almost nothing."
        )


class Gatherer:
    """Builds a sheet a chunk at a time, so that only the columns in use are ever held whole."""

    def __init__(self, name: str, *, first_row: int = 1, text: bool = False) -> None:
        self.name, self.first_row, self.text = name, first_row, text
        self.rows = 0
        self.headings: list[str] = []
        self._whole: dict[int, list[Any]] = {}
        self._abridged: dict[int, list[pa.Array]] = {}

    def add_column(self, heading: str, *, in_use: bool) -> None:
        """A column that starts late is empty in the rows before."""
        if in_use:
            self._whole[len(self.headings)] = [None] * self.rows
        else:
            self._abridged[len(self.headings)] = [pa.nulls(self.rows)]
        self.headings.append(heading)

    def add_rows(self, count: int, columns: Mapping[int, Sequence[Any]]) -> None:
        """`columns` holds cells by their column's place. The other columns are empty."""
        self.rows += count
        check_row_count(self.name, self.rows)
        for place, whole in self._whole.items():
            cells = columns.get(place, [None] * count)
            whole += [pa.array(cells, pa.large_string())] if self.text else cells
        for place, pieces in self._abridged.items():
            pieces.append(abridged(columns[place]) if place in columns else pa.nulls(count))

    def sheet(self) -> Sheet:
        index = pd.RangeIndex(self.first_row, self.first_row + self.rows)
        whole = {place: self._column(cells).set_axis(index) for place, cells in self._whole.items()}
        cells = pd.DataFrame(whole, index).set_axis([self.headings[p] for p in whole], axis=1)
        pieces = self._abridged

        def peek(place: int) -> "pd.Series[Any]":
            return whole[place] if place in whole else joined(pieces[place]).set_axis(index)

        return Sheet(self.name, cells, self.headings, peek)

    def _column(self, cells: list[Any]) -> "pd.Series[Any]":
        if self.text:
            return pd.Series(pa.chunked_array(cells, pa.large_string()), dtype=TEXT)
        if (numbers := as_numbers(cells, kinds_of(cells))) is not None:
            return joined([numbers])
        return pd.Series(np.fromiter(cells, object, len(cells)), dtype=object)


def chunks(rows: Iterable[T], bytes_read: Callable[[], int]) -> Iterator[list[T]]:
    """Runs of rows that are small in cells and in bytes alike."""
    rows, step = iter(rows), 1
    while True:
        chunk: list[Any] = []
        cells, start = 0, bytes_read()
        while cells < CHUNK_CELLS and bytes_read() - start < CHUNK_BYTES:
            if not (more := list(islice(rows, step))):
                yield from [chunk] * bool(chunk)
                return
            chunk += more
            cells += len(more) * (1 + (len(more[0]) if isinstance(more[0], Collection) else 0))
            step = min(2 * step, 64)
        yield chunk


_cell_key = lru_cache(maxsize=256)(heading_key)  # The same lines are tried with each separator.


def header_fit(row: Sequence[Any], wanted: Collection[str]) -> tuple[int, int]:
    """How much a row looks like the header: the wanted headings in it, then its filled cells."""
    keys = [_cell_key(str(cell)[:1000]) for cell in row if not _is_blank(cell)]
    return len(set(keys) & set(wanted)), len(keys)


def best_fit(rows: Iterable[Any], wanted: Collection[str]) -> tuple[int, int]:
    fits = (header_fit(row, wanted) for row in islice(rows, HEADER_SEARCH_ROWS))
    return max(fits, default=(0, 0))


def sheet_from_rows(
    name: str,
    rows: Iterable[Sequence[Any]],
    reading: Reading,
    *,
    separator: str | None = None,
    bytes_read: Callable[[], int] = int,
) -> Sheet:
    """Find the header under any title, and gather the rows below it."""
    rows = iter(rows)
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    fits = [header_fit(row, reading.wanted) for row in head]
    if not any(filled for _, filled in fits):
        raise InputError(f"{name} is empty. It needs a header row and rows of scores.")
    most_wanted, most_filled = max(fits)
    top = next(
        index
        for index, (found, filled) in enumerate(fits)
        if found == most_wanted and (found or 2 * filled > most_filled)
    )
    header = ["" if cell is None else encodable(str(cell).strip()) for cell in head[top]]
    body, in_use = Gatherer(name, first_row=top + 2, text=bool(separator)), reading.in_use(header)
    for heading in header:
        body.add_column(heading, in_use=heading in in_use)
    width, short = len(header), []
    for chunk in chunks(chain(head[top + 1 :], rows), bytes_read):
        first = body.first_row + body.rows
        if separator == " " or set(map(len, chunk)) != {width}:
            if separator:
                short += _short_rows(chunk, first, header, spaced=separator == " ")
            chunk = [
                row if len(row) == width else _fit_width(name, number, row, width)
                for number, row in enumerate(chunk, start=first)
            ]
        flat = list(chain.from_iterable(chunk))
        body.add_rows(len(chunk), {place: flat[place::width] for place in range(width)})
    above = [row + 1 for row in range(top) if fits[row][1]]
    title = next(str(c) for c in head[above[-1] - 1] if not _is_blank(c)) if above else None
    sheet = replace(body.sheet(), separator=separator, title=title)
    sheet.note_rows(above, "above the header")
    if short and separator == " ":
        raise InputError(
            f"{name}, row {short[0]}: it has too few cells, and spaces do not show which cell is "
            "empty. Write NA there, or save the table with commas."
        )
    if short:
        sheet.notes.append(
            f"{name} has {counted(len(short), 'row')} with too few cells (at {listed(short, 4)}). "
            "The last columns were taken as empty there."
        )
    return sheet


def _short_rows(
    rows: Sequence[Sequence[str]], first: int, header: Sequence[str], *, spaced: bool
) -> list[int]:
    """The numbers of the rows whose cells may have slipped to the left."""
    if spaced:
        header, *rows = ([cell for cell in row if cell] for row in (header, *rows))
    return [
        number
        for number, row in enumerate(rows, start=first)
        if 1 < len(row) < len(header) and any(row) and not re.match(r"#+(\s|$)", row[0])
    ]


def _fit_width(name: str, number: int, row: Sequence[Any], width: int) -> list[Any]:
    if not all(map(_is_blank, row[width:])):
        raise InputError(
            f"{name}, row {number}: it has {len(row)} cells, and the header has {width}. "
            "Put quotes around any cell that holds the separator, such as a decimal comma."
        )
    return [*row[:width], *[""] * (width - len(row))]


def _is_blank(cell: object) -> bool:
    return cell is None or not str(cell).strip()
