"""What users keep: strict, versioned JSON, and files written whole or not at all."""

import dataclasses
import json
import math
import os
import secrets
import stat
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from cuinference.errors import InputError
from cuinference.version import __version__

FORMAT_VERSION = 1
_LATER_VERSIONS = {"policy": 2}  # The kinds whose format has moved on. Their readers migrate.


def to_plain(value: Any) -> Any:
    """Nested results, arrays and numbers as strict JSON values; NaN and infinity become None."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return value.to_dict() if hasattr(value, "to_dict") else plain_fields(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, float | Fraction):
        return float(value) if math.isfinite(value) else None
    return value


def plain_fields(record: Any) -> dict[str, Any]:
    """A dataclass's fields as strict JSON values, but for those that its repr hides."""
    return {f.name: to_plain(getattr(record, f.name)) for f in dataclasses.fields(record) if f.repr}


def to_json(kind: str, content: Any) -> str:
    """A result or a saved state, stamped with its kind and the version of its format."""
    stamp = {
        "format": f"cuinference/{kind}",
        "format_version": _LATER_VERSIONS.get(kind, FORMAT_VERSION),
        "cuinference_version": __version__,
    }
    return json.dumps(stamp | to_plain(content), indent=1, allow_nan=False) + "\n"


def toml_line(key: str, value: Any) -> str:
    # JSON's strings, numbers and lists are TOML's too, but for one control character.
    return f"{key} = {json.dumps(to_plain(value), ensure_ascii=False)}".replace("\x7f", r"\u007f")


def from_json(text: str | bytes, kind: str | None = None) -> dict[str, Any]:
    """Open what `to_json` wrote, in this release or an earlier one."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from None
    found = str(content.get("format")) if isinstance(content, dict) else ""
    if not found.startswith("cuinference/"):
        raise InputError("This JSON was not written by cuinference: it lacks our 'format' key.")
    if kind is not None and found != f"cuinference/{kind}":
        raise InputError(f"This JSON holds {found!r}, where 'cuinference/{kind}' is needed.")
    latest = _LATER_VERSIONS.get(found.removeprefix("cuinference/"), FORMAT_VERSION)
    check_version(content.get("format_version"), latest)
    return dict(content)


def check_version(version: object, latest: int = FORMAT_VERSION) -> None:
    if not isinstance(version, int):
        raise InputError(f"format_version must be a whole number, not {version!r}.")
    if not 1 <= version <= latest:
        raise InputError(
            f"format_version is {version!r}, and this release reads {latest}. "
            "Upgrade cuinference to open it."
        )


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def load_results(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Open a `results.json`, or the saved output of `--json`."""
    return from_json(read_bytes(path))


def write_atomically(
    path: str | os.PathLike[str], content: str | bytes, *, durable: bool = False
) -> None:
    """A symbolic link stays a link, and the file that is replaced passes on its permissions.

    `durable` content reaches the disk before it replaces the old, in case the power fails.
    """
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            mode = Path(path).stat().st_mode
        except FileNotFoundError:
            mode = None
        if mode is None or stat.S_ISREG(mode):
            _replace(target, data, mode, durable)
        else:  # A device or a pipe, which a file must not take the place of.
            Path(path).write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(target: Path, data: bytes, mode: int | None, durable: bool) -> None:
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if mode is not None:
                draft.chmod(stat.S_IMODE(mode))
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
