"""Values inside objects and lists. A path joins the fields that lead to one with dots."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from cuinference.errors import InputError
from cuinference.tables.glimpses import TEXT, as_text, encodable, is_numeric
from cuinference.tables.names import read_names
from cuinference.tables.offers import offer
from cuinference.tables.options import Reading, heading_key
from cuinference.tables.sheet import Sheet

_NAMES = ("from_name", "name")
_WITHDRAWN = ("was_cancelled", "cancelled", "deleted")
_LISTS = (list, tuple, np.ndarray)


def flatten(record: dict[str, Any]) -> dict[str, Any]:
    """Nested objects become dotted columns, such as `scores.human`."""
    if dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": cell for inner, cell in flatten(value).items()}
        else:
            flat[key] = value
    return flat


def leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Every value with its path. In a list, an object that has a name goes under that name."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, _LISTS):
        for entry in value:
            fields = entry if isinstance(entry, dict) else {}
            if any(fields.get(flag) is True for flag in _WITHDRAWN):
                continue
            if key := next((key for key in _NAMES if isinstance(fields.get(key), str)), None):
                rest = {field: inner for field, inner in fields.items() if field != key}
                yield from leaves(rest, f"{path}.{fields[key]}")
            else:
                yield from leaves(entry, path)
    elif not (pd.api.types.is_scalar(value) and pd.isna(value)):
        yield encodable(path), value


def parsed(cell: Any) -> Any:
    """A cell of text may hold JSON."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        try:
            return json.loads(cell)
        except ValueError:
            pass
    return cell


def paths_in(cells: Iterable[Any], heading: str) -> list[str]:
    """The paths to the values in some cells, those that may lead to scores first."""
    found = [leaf for cell in cells for leaf in leaves(parsed(cell), heading)]
    ends = ("rating", "score", "choices", "number", "value")
    return sorted(dict(found), key=lambda path: path.rpartition(".")[2] not in ends)


def unnested(sheet: Sheet, reading: Reading) -> Sheet:
    """The sheet with a column for each path that was named, and one value in each such cell."""
    for role, headings in reading.roles.items():
        for heading in headings:
            if role not in reading.scores and role not in reading.unnamed:
                sheet = with_object(sheet, heading)
    for role in sorted(reading.roles, key=reading.scores.__contains__):
        for heading in (*reading.roles[role], *reading.arm_columns * (role == "ground")):
            sheet = _with_path(sheet, reading, role, heading)
    return sheet


def with_object(sheet: Sheet, heading: str) -> Sheet:
    """An object is a name too: its fields, but for private ones, which start with `_`."""
    start = heading_key(heading) + "."
    fields = sorted(h for h in sheet.cells if heading_key(h).startswith(start) and "._" not in h)
    if not fields or sheet.find(heading):
        return sheet
    labels = [field[len(heading) + 1 :] for field in fields]
    names = [
        ", ".join(f"{label}={cell}" for label, cell in zip(labels, row, strict=True) if cell)
        for row in zip(*(read_names(sheet, field) for field in fields), strict=True)
    ]
    return sheet.with_columns({heading: pd.Series(names, sheet.cells.index, dtype=TEXT)})


def _with_path(sheet: Sheet, reading: Reading, role: str, path: str) -> Sheet:
    key = heading_key(path)
    if (outer := sheet.find(path)) is not None:
        if role not in reading.scores or outer not in sheet.cells or not _nests(sheet.cells[outer]):
            return sheet
    elif around := [h for h in sheet.cells if key.startswith(heading_key(h) + ".")]:
        outer = max(around, key=len)
    else:
        return sheet
    cells = [parsed(cell) for cell in sheet.cells[outer]]
    found = [list(leaves(cell, outer)) for cell in cells]
    keys = {inner: heading_key(inner) for own in found for inner, _ in own}
    if key == heading_key(outer) and len(set(keys) - {outer}) <= 1:
        values, path = [[value for _, value in own] for own in found], outer
    elif key in keys.values() and key != heading_key(outer):
        values = [[value for inner, value in own if keys[inner] == key] for own in found]
    elif not keys:
        return sheet
    else:
        choices = [("", {role.split()[0]: inner}) for inner in paths_in(cells, outer)[:8]]
        raise InputError(
            f"{sheet.name}: {path!r} is not the path to a value in {outer!r}. {offer(*choices)}"
        )
    return _with_values(sheet, reading, role, path, values)


def _nests(column: "pd.Series[Any]") -> bool:
    if is_numeric(column):
        return False
    if column.dtype == object and not {dict, *_LISTS}.isdisjoint(map(type, column)):
        return True
    texts = as_text(column)
    bracketed = texts.str.startswith("[") | texts.str.startswith("{")
    return bool(bracketed.any()) and any(parsed(t) is not t for t in texts[bracketed].unique())


def _with_values(
    sheet: Sheet, reading: Reading, role: str, path: str, values: list[list[Any]]
) -> Sheet:
    """Several values in a cell become as many rows, once the user has said that they may."""
    counts = np.array([max(len(own), 1) for own in values], dtype=int)
    if (counts > 1).any():
        cause = f"the cell holds {counts[counts > 1][0]} values."
        row = sheet.cells.index[np.argmax(counts > 1)]
        if role not in reading.scores or reading.arm_columns:
            raise sheet.fault(row, path, f"{cause} Keep one of them.")
        if heading_key(reading.repeats) != heading_key(path):
            when = "if they are ratings of one thing, to be averaged"
            raise sheet.fault(row, path, f"{cause} {offer((when, {'repeats': path}))}")
        if sheet.find(item := reading.roles["item"][0]) is None:  # Each row is still one item.
            if reading.partner is not None or "item" not in reading.unnamed:
                return sheet  # It needs real ids, and is refused for the want of them.
            sheet = sheet.with_columns({item: pd.Series(sheet.cells.index, sheet.cells.index)})
        sheet = sheet.repeated(counts)
    flat = np.fromiter((value for own in values for value in own or [None]), object, counts.sum())
    return sheet.with_columns({path: pd.Series(flat, sheet.cells.index, dtype=object)})
