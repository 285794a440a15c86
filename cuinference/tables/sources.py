"""Opening a table. Its format is told by its content, since names of files often mislead."""

import contextlib
import gzip
import os
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from cuinference.errors import InputError
from cuinference.tables.archives import from_archive, holds_json
from cuinference.tables.delimited import from_delimited
from cuinference.tables.folders import check_file_count, files_in, stacked
from cuinference.tables.frames import arrow_frame, from_frame, from_parquet
from cuinference.tables.offers import offer
from cuinference.tables.options import Reading
from cuinference.tables.records import from_json, from_value, is_json
from cuinference.tables.sheet import CHUNK_BYTES, HEADER_SEARCH_ROWS, Sheet, check_row_count
from cuinference.tables.text import detect_encoding, is_guess, text_blocks, why_unreadable
from cuinference.tables.workbooks import from_workbook

MAX_BYTES = 2_000_000_000
_HELD_BYTES = 1 << 26


@contextlib.contextmanager
def open_sheet(source: object, reading: Reading) -> Iterator[Sheet]:
    """The file stays open meanwhile, since a check may ask for a column that was not loaded."""
    given, notes = _paths(source), list[str]()
    name = (
        given[0] if len(given) == 1 else f"the set of {len(given)} files" if given else "the table"
    )
    name = "standard input" if name == "-" else name
    try:
        with contextlib.ExitStack() as files:
            paths = [file for path in given for file in files_in(path, notes)]
            if not given:
                yield _from_object(name, source, reading)
            elif paths == given[:1]:
                yield _from_file(name, _open(name, paths[0], files), reading)
            else:
                _check_distinct(name, paths)
                sheets = [_one_of_several(path, replace(reading, log=True)) for path in paths]
                root = given[0] if len(given) == 1 and Path(given[0]).is_dir() else None
                sheet = stacked(name, paths, sheets, root)
                sheet.notes.extend(notes)
                yield sheet
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename or name}: {error.strerror or error}."
        ) from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply. Export it as flat records.") from None
    except MemoryError:
        raise InputError(
            f"{name} does not fit in memory. Export only the arm, item and score columns, as CSV, "
            "JSON Lines or Parquet."
        ) from None


def files_of(source: object) -> list[Path]:
    """The files that a table would be read from, which is none for a pipe or a DataFrame."""
    paths = (file for path in _paths(source) if path != "-" for file in files_in(path, []))
    return [Path(path) for path in paths if os.path.isfile(path)]  # noqa: PTH113


def _paths(source: Any) -> list[str]:
    several = source if isinstance(source, list | tuple) else [source]
    are_paths = all(isinstance(path, str | os.PathLike) for path in several)
    return list(map(os.fsdecode, several)) if are_paths else []


def _check_distinct(name: str, paths: list[str]) -> None:
    check_file_count(name, len(paths))
    for path, count in Counter(map(os.path.realpath, paths)).most_common(1):
        if count > 1:
            raise InputError(f"{Path(path).name} was given twice. Give each file once.")


def _one_of_several(path: str, reading: Reading) -> Sheet:
    """It is closed at once, since few files may be open together, and opened again on demand."""
    with contextlib.ExitStack() as files:
        file = _open(path, path, files)
        sheet, is_lazy = _from_file(path, file, reading), _starts_with(file, b"PAR1")

    def peek(place: int) -> "pd.Series[Any]":
        with contextlib.ExitStack() as files:
            return _from_file(path, _open(path, path, files), reading).peek(place)

    return replace(sheet, peek=peek) if is_lazy else sheet


def _from_object(name: str, source: Any, reading: Reading) -> Sheet:
    if hasattr(source, "to_pandas"):
        is_arrow = hasattr(source, "__arrow_c_stream__")
        source = arrow_frame(pa.table(source)) if is_arrow else source.to_pandas()
    if isinstance(source, Mapping | list):
        return from_value(name, source, reading)
    if not isinstance(source, pd.DataFrame):
        raise InputError(f"A table must be a path or a DataFrame, not {type(source).__name__}.")
    return from_frame(name, source, reading)


def _open(name: str, path: str, files: contextlib.ExitStack) -> IO[bytes]:
    """The unzipped content, in a file that can be read twice."""
    if "\0" in path:
        raise InputError(f"Cannot read {path!r}: no file has such a name.")
    if path == "-" and sys.stdin is None:
        raise InputError("Cannot read standard input: it is closed.")
    file: IO[bytes] = sys.stdin.buffer if path == "-" else Path(path).open("rb")  # noqa: SIM115
    if path != "-":
        files.enter_context(file)
    if path == "-" or not Path(path).is_file():
        file = _copy(name, file, files)
    _check_size(name, file.seek(0, os.SEEK_END))
    if not _starts_with(file, b"\x1f\x8b"):
        return file
    try:
        return _copy(name, gzip.GzipFile(fileobj=file, mode="rb"), files)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}.") from None


def _copy(name: str, stream: IO[bytes] | gzip.GzipFile, files: contextlib.ExitStack) -> IO[bytes]:
    copy = files.enter_context(tempfile.SpooledTemporaryFile(_HELD_BYTES))  # noqa: SIM115
    while block := stream.read(CHUNK_BYTES):
        copy.write(block)
        _check_size(name, copy.tell())
    return copy


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is above the limit of {MAX_BYTES / 1e9:g} GB. "
            "Export only the arm, item and score columns."
        )


def _starts_with(file: IO[bytes], mark: bytes) -> bool:
    file.seek(0)
    start = file.read(len(mark))
    file.seek(0)
    return start == mark


def _from_file(name: str, file: IO[bytes], reading: Reading) -> Sheet:
    if _starts_with(file, b"PAR1"):
        return from_parquet(name, file, reading)
    if _starts_with(file, b"PK\x03\x04"):
        return (from_archive if holds_json(file) else from_workbook)(name, file, reading)
    if _starts_with(file, b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or encrypted Excel file. Save it as .xlsx or CSV.")
    try:
        return _from_text(name, file, reading)
    except UnicodeError as error:
        raise InputError(
            f"{name}: {why_unreadable(error)}. Save it as UTF-8 text, or name its encoding. "
            + offer(("if it is Central European, say", {"encoding": "cp1250"}))
        ) from None


def _from_text(name: str, file: IO[bytes], reading: Reading) -> Sheet:
    lines = _unquoted_lines(file)
    encoding = reading.encoding or detect_encoding(file)
    blocks = text_blocks(file, encoding)
    start = next(blocks, "")
    if is_json(start):
        sheet = from_json(name, start, blocks, reading, file.tell)
    else:
        check_row_count(name, lines - HEADER_SEARCH_ROWS)
        sheet = from_delimited(name, start, blocks, reading, file.tell)
    if reading.encoding is None and is_guess(encoding):
        sheet.notes.append(
            f"{name} is not UTF-8, and was read as {encoding}. If names look wrong, give "
            "--encoding, or save it as UTF-8."
        )
    return sheet


def _unquoted_lines(file: IO[bytes]) -> int:
    """Up to the first quote, lines are rows, so a refusal need not wait for the parser."""
    lines = 0
    while (block := file.read(CHUNK_BYTES)) and b'"' not in block:
        lines += block.count(b"\n")
    return lines
