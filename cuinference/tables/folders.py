"""Several files as one table. Their places become columns."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from cuinference.display import counted, listed
from cuinference.errors import InputError
from cuinference.tables.glimpses import TEXT, encodable
from cuinference.tables.options import heading_key
from cuinference.tables.sheet import Sheet, check_row_count

MAX_FILES = 5_000
_TABLES = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".eval"}
_SHARD = re.compile(r"(part|shard|chunk)[-_.]?\d+\b.*|data_\d+|.*\d+-of-\d+.*|[0-9a-f]{32}-\d+")
_MOMENT = re.compile(r"[-_]?\d{4}-\d\d-\d\dT[\d:.+-]+Z?")


def files_in(path: str, notes: list[str]) -> list[str]:
    """The tables that a folder or a pattern such as `*.csv` stands for, or else the path itself."""
    if not os.path.isdir(path):  # noqa: PTH112
        is_pattern = "*" in path and not os.path.lexists(path)
        matches = sorted(glob.glob(path, recursive=True)) if is_pattern else []  # noqa: PTH207
        return [file for match in matches for file in files_in(match, notes)] or [path]
    files = []
    for folder, inner, names in os.walk(path):
        inner[:] = [name for name in inner if name[0] not in "._" or "=" in name]
        files += [Path(folder, name) for name in names if name[0] not in "._"]
        check_file_count(path, len(files))
    # Beside other tables, a JSON file holds their settings or their summary.
    tables = [file for file in files if _kind(file) in _TABLES]
    tables = tables or [file for file in files if _kind(file) == ".json"]
    if not tables:
        raise InputError(f"The folder {path} holds no table. Name the files themselves.")
    if left := sorted(file.name for file in {*files} - {*tables}):
        notes.append(f"{path}: {counted(len(left), 'file')} went unread ({listed(left, 3)}).")
    return sorted(map(str, tables))


def check_file_count(name: str, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"{name} has more than {MAX_FILES:,} files, which is the limit.")


def _kind(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def stacked(name: str, paths: Sequence[str], sheets: Sequence[Sheet], root: str | None) -> Sheet:
    """`root` is the folder that was named, if one was."""
    starts = np.cumsum([0, *(len(sheet.cells) for sheet in sheets)])
    check_row_count(name, starts[-1])
    index = pd.RangeIndex(starts[-1])
    places = [_places(sheet.headings) for sheet in sheets]
    columns: dict[tuple[str, int], str] = {}
    for sheet, own in zip(sheets, places, strict=True):
        columns = {key: sheet.headings[place] for key, place in own.items()} | columns
    keys = list(dict.fromkeys(key for own in places for key in own))

    def peek(place: int) -> "pd.Series[Any]":
        parts = [
            sheet.column(own[keys[place]]) if keys[place] in own else None
            for sheet, own in zip(sheets, places, strict=True)
        ]
        return _joined(parts, np.diff(starts)).set_axis(index)

    def origin(row: Any) -> tuple[str | None, Any]:
        at = int(np.searchsorted(starts, row, side="right")) - 1
        return paths[at], sheets[at].cells.index[row - starts[at]]

    headings = [columns[key] for key in keys]
    used = {heading_key(heading) for sheet in sheets for heading in sheet.cells}
    cells = {place: peek(place) for place, (key, _) in enumerate(keys) if key in used}
    separators = {sheet.separator for sheet in sheets}
    whole = Sheet(
        name,
        pd.DataFrame(cells, index).set_axis([headings[place] for place in cells], axis=1),
        headings,
        peek,
        notes=[note for sheet in sheets for note in sheet.notes],
        warnings=[warning for sheet in sheets for warning in sheet.warnings],
        separator=separators.pop() if len(separators) == 1 else None,
        title=next((sheet.title for sheet in sheets if sheet.title), None),
        percent={heading for sheet in sheets for heading in sheet.percent},
        origin=origin,
        log=True,
        samples=sheets[0].samples,
    )
    whole.notes[:] = dict.fromkeys(whole.notes)
    partitions, files = _by_place(paths, root)
    taken = set(map(heading_key, headings))
    partitions = {key: own for key, own in partitions.items() if heading_key(key) not in taken}
    files = {f"source {key}" if key in taken else key: own for key, own in files.items()}
    rows = np.repeat(np.arange(len(paths)), np.diff(starts))
    added = {
        encodable(key): pd.Series(pd.array(list(map(encodable, own)), TEXT)[rows], index)
        for key, own in (partitions | files).items()
    }
    if shards := all(_SHARD.fullmatch(_stem(path)) for path in paths):
        whole.notes.append(f"The files of {name} were read as parts of one table.")
    for path in (path for path, own in zip(paths, sheets, strict=True) if not len(own.cells)):
        if not shards:  # Its arm would vanish, and a gate would pass without it.
            raise InputError(f"{path} has no rows. Leave it out.")
    return replace(whole.with_columns(added), files=tuple(files), shards=shards)


def _stem(path: str) -> str:
    return Path(path.removesuffix(".gz")).stem


def _places(headings: Sequence[str]) -> dict[tuple[str, int], int]:
    """Each column's place, by its key and by how many columns before it have that key."""
    keys = pd.Series(list(map(heading_key, headings)), dtype=object)
    ranks = keys.groupby(keys).cumcount()
    return {key: place for place, key in enumerate(zip(keys, ranks, strict=True))}


def _joined(parts: Sequence["pd.Series[Any] | None"], sizes: Any) -> "pd.Series[Any]":
    """Parts of unlike types keep their own cells, where floats would round large ids."""
    types = {None if part is None else part.dtype for part in parts}
    if len(types) > 1:
        parts = [
            pd.Series([None] * size, dtype=object) if part is None else part.astype(object)
            for part, size in zip(parts, sizes, strict=True)
        ]
    return pd.concat(parts, ignore_index=True)


def _by_place(
    paths: Sequence[str], root: str | None
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """For each file, what folders such as `arm=a` say, and its own names."""
    full = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    top = os.path.abspath(root) if root else os.path.commonpath([f.parent for f in full])  # noqa: PTH100
    folders = [file.parent.relative_to(top).parts for file in full]
    said = [dict(unquote(p).split("=", 1) for p in own if "=" in p) for own in folders]
    partitions = {
        key: [own.get(key, "").replace("__HIVE_DEFAULT_PARTITION__", "") for own in said]
        for key in dict.fromkeys(key for own in said for key in own)
    }
    plain = ["/".join(part for part in own if "=" not in part) or "." for own in folders]
    stems = list(map(_stem, paths))
    files = {"folder": plain} if len(set(plain)) > 1 else {}
    if len(paths) > 1:
        timeless = [_MOMENT.sub("", stem).strip("_") or stem for stem in stems]
        choices = timeless, stems, [file.name for file in full]
        files["file"] = next(c for c in choices if len({*zip(folders, c, strict=True)}) == len(c))
    return partitions, files
