"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import numpy as np

from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.tables.conventions import SCORE
from cuinference.tables.offers import offer
from cuinference.tables.options import Reading, heading_key
from cuinference.tables.sheet import CHUNK_BYTES, Sheet, best_fit, sheet_from_rows

_STYLE_SEARCH_ROWS = 200
_RECALCULATE = re.compile(rb"fullCalcOnLoad=[\"'](?:1|true)")
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell ref=[\"']([A-Z]+\d+:[A-Z]+\d+)[\"']")
# The end of a formula that has no value, or the 0 that stands in for one.
_NO_VALUE = re.compile(rb"</(?:\w+:)?f>(?!\s*<(?:\w+:)?v>(?!0?<))")


def from_workbook(name: str, file: IO[bytes], reading: Reading) -> Sheet:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # Of features that it drops.
            return _read(name, file, reading)
    except ImportError:
        raise InputError("Excel files need: pip install '.[excel]', in the clone.") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The zip, XML and workbook layers each raise their own kinds.
        raise InputError(
            f"{name} is not a readable .xlsx workbook or zip archive of JSON ({error}). If it is "
            "an archive of other tables, unzip it and give the folder."
        ) from None


def _read(name: str, file: IO[bytes], reading: Reading) -> Sheet:
    pages, title, others = _pages(file, values=True), reading.sheet, []
    if title is None:
        found = {key: best_fit(_rows(name, page), reading.wanted)[0] for key, page in pages.items()}
        title, *rivals = [key for key in pages if found[key] == max(found.values())]
        if rivals and found[title]:
            raise InputError(
                f"{name} has scores on the sheets {listed(map(repr, [title, *rivals]))}. "
                + offer(*(("", {"sheet": key}) for key in [title, *rivals]))
            )
        others = [key for key in pages if key != title and found[key] > 1]
    if title not in pages:
        choices = offer(*(("", {"sheet": key}) for key in pages))
        raise InputError(f"{name} has no sheet {title!r}. {choices}")
    page = pages[title]
    sheet = sheet_from_rows(f"{name}, sheet {title!r}", _rows(name, page), reading)
    if others:
        sheet.notes.append(
            f"{name}: the sheet {title!r} was used, and any scores on {listed(map(repr, others))} "
            "were not read. --sheet chooses."
        )
    if sheet.cells.empty:
        return sheet
    _refuse_uncalculated(sheet, page, file)
    percent = {
        heading
        for row in _cells_in_use(sheet, page, _STYLE_SEARCH_ROWS)
        for heading, cell in row
        if re.search(r'(?<![\\"])%', cell.number_format or "")
    }
    return _unmerged(replace(sheet, percent=percent), page, reading)


def _unmerged(sheet: Sheet, page: Any, reading: Reading) -> Sheet:
    """A name in cells that are merged down a column is each row's. A score is only the first's."""
    from openpyxl.utils import range_boundaries

    with page._get_source() as xml:  # A sheet that is only read does not tell of them.
        spans = {range_boundaries(found[1].decode()) for found in _matches(xml, _MERGED)}
    scores = {h for role in reading.scores for h in map(sheet.find, reading.roles.get(role, ()))}
    scores |= {h for own in reading.wide_columns(sheet.headings).values() for h in own.values()}
    index, tops = sheet.cells.index, dict[int, Any]()
    for column, top, _, bottom in spans:
        heading = sheet.headings[column - 1] if column <= len(sheet.headings) else None
        is_name = heading not in scores and not SCORE.fullmatch(heading_key(heading))
        if (
            top < bottom
            and top in index
            and is_name
            and heading
            and sheet.headings.count(heading) == 1
        ):
            rows = tops.setdefault(column - 1, np.arange(len(index)))
            rows[top - index[0] : bottom - index[0] + 1] = top - index[0]
    filled = {
        sheet.headings[place]: sheet.column(place).iloc[rows].set_axis(index)
        for place, rows in tops.items()
    }
    return sheet.with_columns(filled)


def _pages(file: IO[bytes], *, values: bool) -> dict[str, Any]:
    """The sheets by title, with either the values of their formulas or the formulas."""
    import openpyxl

    book = openpyxl.load_workbook(file, read_only=True, data_only=values)
    for page in book.worksheets:
        page.reset_dimensions()  # Some writers declare too small a size, which would lose rows.
    return {page.title: page for page in book.worksheets}


def _rows(name: str, page: Any) -> Iterator[Any]:
    done = 0
    try:
        for row in page.values:
            done += 1
            yield row
    except (SyntaxError, ValueError) as error:  # Broken XML, or a number such as NaN.
        raise InputError(
            f"{name}, sheet {page.title!r}: the workbook is damaged after row {done} ({error}). "
            "Open it in a spreadsheet and save it again, or export it as CSV."
        ) from None


def _cells_in_use(sheet: Sheet, page: Any, most: int) -> Iterator[list[tuple[str, Any]]]:
    """For each of the first rows, its cells in the columns in use, with their headings."""
    places = [place for place, heading in enumerate(sheet.headings) if heading in sheet.cells]
    rows = sheet.cells.index[:most]
    for row in page.iter_rows(rows[0], rows[-1], max_col=len(sheet.headings)):
        yield [(sheet.headings[place], row[place]) for place in places]


def _refuse_uncalculated(sheet: Sheet, page: Any, file: IO[bytes]) -> None:
    """A program that writes formulas stores no value, or else 0 and a request to recalculate."""
    with zipfile.ZipFile(file) as archive:
        if not _holds(archive, "worksheets/", _NO_VALUE):
            return
        pending = _holds(archive, "workbook", _RECALCULATE)
    formulas, size = _pages(file, values=False)[page.title], len(sheet.cells)
    empty: dict[str, Any] = {}
    zero: dict[str, Any] = {}
    calculated = set()
    pairs = zip(_cells_in_use(sheet, formulas, size), _cells_in_use(sheet, page, size), strict=True)
    for written, stored in pairs:
        for (heading, formula), (_, cell) in zip(written, stored, strict=True):
            if formula.data_type != "f":
                continue
            if cell.value is None and cell.data_type != "str":
                empty.setdefault(heading, formula)
            elif cell.value or not pending:
                calculated.add(heading)
            else:
                zero.setdefault(heading, formula)
    for heading, formula in [*empty.items(), *(z for z in zero.items() if z[0] not in calculated)]:
        raise sheet.fault(
            formula.row,
            heading,
            f"the formula in {formula.coordinate} was never calculated. Open the workbook in a "
            "spreadsheet, recalculate it and save it, or write values in place of formulas.",
        )


def _holds(archive: zipfile.ZipFile, part: str, pattern: re.Pattern[bytes]) -> bool:
    for member in (name for name in archive.namelist() if part in name):
        with archive.open(member) as xml:
            if any(_matches(xml, pattern)):
                return True
    return False


def _matches(xml: IO[bytes], pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
    """One at the edge of a block may come twice."""
    tail = b""
    while block := xml.read(CHUNK_BYTES):
        yield from pattern.finditer(tail + block)
        tail = block[-60:]
