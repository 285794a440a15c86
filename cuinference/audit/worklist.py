"""Writing the cells to label as a file for a spreadsheet.

A spreadsheet turns ids such as 007, 1e5 or 3-4 into numbers and dates. So each row starts with a
key that none would touch, by which its label comes back.
"""

import csv
import hashlib
import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cuinference.audit.table import Benchmark
from cuinference.errors import InputError
from cuinference.kinds import Integers
from cuinference.tables.options import heading_key

KEY, SKIP = "key", "skip"
OWN = (KEY, "arm", "item", "ground")
_MOST_CHARACTERS = 16_000  # Excel's limit is 32,767, and an emoji counts twice.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def key_of(benchmark: Benchmark, cell: int, salt: str) -> str:
    """A check, which a typing error or another table's key would fail, and the cell's number.

    Each item numbers its arms from a place of its own, so that the number gives no arm away.
    """
    item, arm = divmod(cell, len(benchmark.arms))
    check = hashlib.sha256(f"{salt}\0{benchmark.arms[arm]}\0{benchmark.items[item]}".encode())
    place = (arm + _turn(item, salt)) % len(benchmark.arms)
    return f"k{check.hexdigest()[:5]}x{cell - arm + place}"


def cell_of(benchmark: Benchmark, key: str, salt: str) -> int | None:
    found = re.fullmatch(r"k[0-9a-f]{5}x([0-9]{1,9})", key := key.lower())
    if not found or (number := int(found[1])) >= benchmark.ground.size:
        return None
    item, place = divmod(number, len(benchmark.arms))
    cell = number - place + (place - _turn(item, salt)) % len(benchmark.arms)
    return cell if key_of(benchmark, cell, salt) == key else None


def _turn(item: int, salt: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{salt}\0{item}".encode()).digest())


def headings(benchmark: Benchmark) -> list[str]:
    taken, shown = set(OWN), []
    for heading in benchmark.options.get("show") or ():
        while heading_key(heading) in taken:
            heading += " (table)"
        taken.add(heading_key(heading))
        shown.append(heading)
    return shown


def check_format(path: Path) -> None:
    if path.suffix.lower() not in (*_SEPARATORS, ".xlsx"):
        raise InputError(f"A worklist's name ends in .csv, .tsv or .xlsx, and {path} does not.")


def worklist(path: Path, benchmark: Benchmark, cells: Integers, salt: str) -> bytes:
    """The file's content. Its order is by key, which is as good as shuffled."""
    keys = [key_of(benchmark, cell, salt) for cell in cells.tolist()]
    cells = cells[np.argsort(keys)]
    items, arms = np.divmod(cells, len(benchmark.arms))
    columns = {
        KEY: sorted(keys),
        "arm": [benchmark.arms[arm] for arm in arms],
        "item": benchmark.items[items].tolist(),
    }
    texts = benchmark.text(cells).to_pydict().values() if benchmark.text else ()
    for heading, text in zip(headings(benchmark), texts, strict=True):
        for start in range(0, max(1, *map(len, text)), _MOST_CHARACTERS):
            part = f"{heading} (part {start // _MOST_CHARACTERS + 1})" if start else heading
            columns[part] = [cell[start : start + _MOST_CHARACTERS] for cell in text]
    columns["ground"] = [""] * len(cells)
    rows = [
        [_UNPRINTABLE.sub("\ufffd", cell) for cell in row]
        for row in (columns, *zip(*columns.values(), strict=True))
    ]
    separator = _SEPARATORS.get(path.suffix.lower())
    return _delimited(rows, separator) if separator else _workbook(rows)


def _delimited(rows: Sequence[Sequence[str]], separator: str) -> bytes:
    """An apostrophe keeps text from being a formula, and Excel needs the mark to read UTF-8.

    Every cell is quoted, since a spreadsheet may part the columns at semicolons too.
    """
    page = io.StringIO()
    csv.writer(page, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
        [f"'{cell}" if re.match(r"\s*[=+\-@]", cell) else cell for cell in row] for row in rows
    )
    return page.getvalue().encode("utf-8-sig")


def _workbook(rows: Sequence[Sequence[str]]) -> bytes:
    try:
        import openpyxl
        from openpyxl.styles import Alignment, Font
    except ImportError:
        raise InputError("Excel files need: pip install '.[excel]', in the clone.") from None

    book = openpyxl.Workbook()
    page, wrapped = book.active, Alignment(wrap_text=True, vertical="top")
    page.title, page.freeze_panes = "worklist", "A2"
    for place, column in enumerate(zip(*rows, strict=True), start=1):
        for number, text in enumerate(column, start=1):
            cell = page.cell(number, place, text or None)
            cell.alignment = wrapped
            if text:
                cell.data_type, cell.quotePrefix = "s", True  # Text, even when it is edited.
        page.cell(1, place).font = Font("Calibri", bold=True)
        page.column_dimensions[cell.column_letter].width = min(max(8, *map(len, column)) + 2, 60)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
