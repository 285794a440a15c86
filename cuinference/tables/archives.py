"""A zip archive of JSON files, read as one JSON object.

Each folder is a list of records, and so is each file that holds a list. The fields of the other
files at the top are the object's own.
"""

import copy
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import pyarrow as pa

from cuinference.errors import InputError
from cuinference.tables.nesting import flatten
from cuinference.tables.options import Reading
from cuinference.tables.records import from_document, unfinished
from cuinference.tables.sheet import Sheet

_ZSTANDARD = 93
_MAX_MEMBER_BYTES = 2_000_000_000


def holds_json(file: IO[bytes]) -> bool:
    """Workbooks are zip archives too."""
    try:
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
    return "[Content_Types].xml" not in names and any(name.endswith(".json") for name in names)


def from_archive(name: str, file: IO[bytes], reading: Reading) -> Sheet:
    unpacked = 0

    def values(members: list[str]) -> Iterator[Any]:
        nonlocal unpacked
        for member in members:
            info = archive.getinfo(member)  # Of a file that was written twice, the later one.
            unpacked += info.file_size
            yield _value(name, archive, info)

    with zipfile.ZipFile(file) as archive:
        folders: dict[str, list[str]] = {}
        # Files are stored as they finish, and how long one took may go with its score.
        for member in sorted(set(archive.namelist()), key=_by_number):
            if member.endswith(".json") and not member.startswith("__MACOSX/"):
                folders.setdefault(member.rpartition("/")[0], []).append(member)
        top = folders.pop("", [])
        fields: dict[str, Any] = {}
        for member, value in zip(top, values(top), strict=True):
            own = flatten(value) if isinstance(value, dict) else {member[:-5]: value}
            if not fields.keys().isdisjoint(own):
                raise InputError(f"{name} holds several tables. Unzip it, and give the folder.")
            fields |= own
        lists = {folder: values(members) for folder, members in folders.items()}
        sheet = from_document(name, fields, replace(reading, log=True), lists, lambda: unpacked)
    if not top and any("journal" in folder for folder in folders):
        sheet.warnings.append(unfinished(f"{name} has a journal and no header"))
    return sheet


def _by_number(member: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", member)]


def _value(name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Any:
    if info.file_size > _MAX_MEMBER_BYTES:
        raise InputError(f"{name}: {info.filename} is above the limit of 2 GB.")
    try:
        return json.loads(_content(archive, info))
    except MemoryError:
        raise
    except Exception as error:  # The zip, its codecs and JSON each raise their own kinds.
        raise InputError(f"{name} is damaged at {info.filename}: {error}.") from None


def _content(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.compress_type != _ZSTANDARD:
        return archive.read(info)
    packed = copy.copy(info)  # zipfile lacks this codec before Python 3.14, and Arrow has it.
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, info.compress_size
    del packed.CRC
    stream = pa.CompressedInputStream(pa.BufferReader(archive.read(packed)), "zstd")
    content: bytes = stream.read(info.file_size)
    if zlib.crc32(content) != info.CRC:
        raise zipfile.BadZipFile("its checksum is wrong")
    return content
