"""Opening a table. Its format is told by its content, since names of files often mislead."""

import contextlib
import gzip
import os
import sys
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from cuinference.errors import InputError
from cuinference.tables.delimited import from_delimited
from cuinference.tables.frames import arrow_frame, from_frame, from_parquet
from cuinference.tables.options import Reading, setting
from cuinference.tables.records import from_json, from_value, is_json
from cuinference.tables.sheet import CHUNK_BYTES, HEADER_SEARCH_ROWS, Sheet, check_row_count
from cuinference.tables.text import detect_encoding, is_guess, text_blocks, why_unreadable
from cuinference.tables.workbooks import from_workbook

MAX_BYTES = 2_000_000_000
_HELD_BYTES = 1 << 26


@contextlib.contextmanager
def open_sheet(source: object, reading: Reading) -> Iterator[Sheet]:
    """The file stays open meanwhile, since a check may ask for a column that was not loaded."""
    is_path = isinstance(source, str | os.PathLike)
    name = "the table" if not is_path else "standard input" if source == "-" else _path(source)
    try:
        with contextlib.ExitStack() as files:
            if is_path:
                yield _from_file(name, _open(name, _path(source), files), reading)
            else:
                yield _from_object(name, source, reading)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply. Export it as flat records.") from None
    except MemoryError:
        raise InputError(
            f"{name} does not fit in memory. Export only the arm, item and score columns, as CSV, "
            "JSON Lines or Parquet."
        ) from None


def files_of(source: object) -> list[Path]:
    """The files that a table would be read from, which is none for a pipe or a DataFrame."""
    is_file = isinstance(source, str | os.PathLike) and source != "-" and os.path.isfile(source)  # noqa: PTH113
    return [Path(_path(source))] if is_file else []


def _path(source: Any) -> str:
    return os.fsdecode(source)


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
        return from_workbook(name, file, reading)
    if _starts_with(file, b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or encrypted Excel file. Save it as .xlsx or CSV.")
    try:
        return _from_text(name, file, reading)
    except UnicodeError as error:
        raise InputError(
            f"{name}: {why_unreadable(error)}. Save it as UTF-8 text, or name its encoding, as in "
            f"{setting('encoding', 'cp1250')}."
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
