"""Reading a column as names. Each distinct cell is read once."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cuinference.tables.glimpses import as_text, encodable
from cuinference.tables.scores import Names
from cuinference.tables.sheet import Sheet


def read_names(sheet: Sheet, heading: str) -> Names:
    """The column as text, with "" where it is empty. `NA` or `None` is a name like any other."""
    column = sheet.cells[heading]
    try:
        codes, distinct = pd.factorize(column)
    except (TypeError, ValueError, NotImplementedError):  # Cells may be lists.
        codes, distinct = pd.factorize(as_text(column))
    spell = str if column.dtype.kind in "iu" else as_name
    names: Names = np.array([*map(spell, distinct.tolist()), ""], dtype=object)[codes]
    return names


def read_arms(sheet: Sheet, headings: Sequence[str]) -> Names:
    """One column's names, or several joined by ` / `. A name with an empty part is empty."""
    parts = [read_names(sheet, heading) for heading in headings]
    if len(parts) == 1:
        return parts[0]
    return np.array([" / ".join(row) * all(row) for row in zip(*parts, strict=True)], dtype=object)


def read_ids(sheet: Sheet, headings: Sequence[str]) -> Names:
    """One column's names, or several joined by `/`. An id with an empty part is empty."""
    parts = [_whole_numbers(read_names(sheet, heading)) for heading in headings]
    if len(parts) == 1:
        return parts[0]
    ids = ["/".join(row) if all(row) else "" for row in zip(*map(_escaped, parts), strict=True)]
    return np.array(ids, dtype=object)


def _escaped(names: Names) -> list[str]:
    """So that `a/b` with `c` is not `a` with `b/c`. Orders hash ids, so this may never change."""
    return [name.replace("\\", "\\\\").replace("/", "\\/") for name in names]


def _whole_numbers(names: Names) -> Names:
    """1.0, 2.0, ... are 1, 2, ...: whole numbers that were saved as floats."""
    if all(re.fullmatch(r"(-?[0-9]+\.0+)?", name) for name in names):
        return np.array([name.partition(".")[0] for name in names], dtype=object)
    return names


def as_name(cell: object) -> str:
    # A column of whole numbers with a gap in it arrives as floats: item 7.0 is item 7.
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    if not text.isascii():
        text = encodable(text).replace("\u200b", "").replace("\xa0", " ")
        text = unicodedata.normalize("NFC", text)
    text = text.strip()
    # Our own CSV guards formulas with an apostrophe, which is no part of the name.
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text
