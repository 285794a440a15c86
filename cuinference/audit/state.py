"""An audit on disk: one file, with a checksum, that names its table and holds every label."""

import contextlib
import glob
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cuinference.audit import cache
from cuinference.audit.fingerprint import Fingerprint
from cuinference.audit.table import Benchmark, read_benchmark
from cuinference.errors import InputError
from cuinference.storage import from_json, read_bytes, to_json, to_plain, write_atomically
from cuinference.tables.sources import files_of

PATIENCE = 120  # Seconds that one writer waits for another.
_PARTS = ("table", "worklists", "audit")


@dataclass
class Worklists:
    """`salt` ties their keys to this table. `blank` has their digests, as they were written."""

    salt: str = ""
    blank: list[str] = field(default_factory=list)


@dataclass
class StateFile:
    """What an audit in memory knows of its file.

    It writes only over a state that it has `seen`, so labels that another writer added are safe.
    """

    fingerprint: Fingerprint | None = None
    worklists: Worklists = field(default_factory=Worklists)
    seen: set[str] = field(default_factory=set)

    def open(
        self, path: Path, table: Any = None, **options: Any
    ) -> tuple[Benchmark, dict[str, Any]]:
        """The table, checked to be the same, and the audit's own state."""
        content = _read(path)
        with _refusing_damage(path):
            stored = content["table"]
            self.fingerprint = Fingerprint(**stored["fingerprint"])
            self.worklists = Worklists(**content["worklists"])
            kept = stored["options"] | {"labels": _found(stored["labels"], path)}
            source = _found(stored["path"], path) if table is None else table
        self.seen.add(content["checksum"])
        if table is None and not files_of(source):
            where = "came from no file" if source is None else f"is no longer at {source}"
            raise InputError(
                f"The table of {path} {where}. Say where it is with --table, or in Python give it "
                "to Audit.open."
            )
        return self._table(path, source, kept | options), content["audit"]

    def fingerprint_of(self, benchmark: Benchmark) -> Fingerprint:
        self.fingerprint = self.fingerprint or Fingerprint.of(benchmark)
        return self.fingerprint

    def save(self, path: Path, benchmark: Benchmark, audit: Mapping[str, Any]) -> None:
        fingerprint = asdict(self.fingerprint_of(benchmark))
        self.worklists.salt = self.worklists.salt or _checksum(fingerprint)[:16]
        table = {
            "path": _beside(benchmark.source, path),
            "labels": _beside(benchmark.options.get("labels"), path),
            "options": _plain_options(benchmark.options),
            "fingerprint": fingerprint,
        }
        parts = {"table": table, "worklists": asdict(self.worklists), "audit": audit}
        checksum = _checksum(parts)
        with locked(path):
            if os.path.lexists(path):
                if (found := _checksum_found(path)) == checksum:
                    self.seen.add(checksum)
                    return
                if found not in self.seen:
                    raise InputError(
                        f"{path} holds another audit, or another writer has added to this one. "
                        "Open it again and repeat your step, or choose another file."
                    )
            content = json.loads(to_json("audit", {"checksum": checksum})) | parts
            write_atomically(path, _dumped(content) + "\n", durable=True)
        self.seen.add(checksum)

    def keep(self, path: Path, benchmark: Benchmark, digest: str | None) -> None:
        """Cache the table, whose files had this digest before they were read."""
        if digest:
            cache.store(_companion(path, "cache"), self._key(digest, benchmark.options), benchmark)

    def _table(self, path: Path, source: Any, options: Mapping[str, Any]) -> Benchmark:
        digest = cache.digest_of(source, options.get("labels"))
        key = digest and self._key(digest, options)
        if found := key and cache.load(_companion(path, "cache"), key, source, options):
            return found
        benchmark = read_benchmark(source, **options)
        old, self.fingerprint = self.fingerprint, Fingerprint.of(benchmark)
        if old and (change := old.change(self.fingerprint, benchmark)):
            raise InputError(
                f"{benchmark.name} has changed since the audit in {path} began: {change}. The "
                "guarantee is for the table as it was. Restore it or name it with --table, or "
                "start another audit."
            )
        self.keep(path, benchmark, digest)
        return benchmark

    def _key(self, digest: str, options: Mapping[str, Any]) -> str:
        fingerprint = self.fingerprint and asdict(self.fingerprint)
        return _dumped([digest, fingerprint, sorted(_plain_options(options).items())])


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """One writer at a time. The system frees the lock of a writer that is killed."""
    lock = FileLock(_companion(path, "lock"), is_singleton=True)
    try:
        lock.acquire(timeout=PATIENCE)
    except Timeout:
        raise InputError(f"Another program is writing {path}. Try again when it ends.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        target = Path(os.path.realpath(path))
        for draft in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.part"):
            draft.unlink()  # Of a writer that was killed.
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, or was edited by hand. Restore a copy of it. To change a label, use "
        "`audit add --correct`."
    )


def _read(path: Path) -> dict[str, Any]:
    raw = read_bytes(path)
    with _refusing_damage(path):
        if b"cuinference/audit" in raw[:200]:
            json.loads(raw)
    try:
        content = from_json(raw, "audit")
    except InputError as error:
        raise InputError(f"{path} cannot be opened as an audit. {error}") from None
    with _refusing_damage(path):
        if content["checksum"] != _checksum({part: content[part] for part in _PARTS}):
            raise _damaged(path)
    return content


def _checksum_found(path: Path) -> str:
    try:
        return str(_read(path)["checksum"])
    except InputError:
        raise InputError(f"{path} exists, and is not a sound audit. Choose another file.") from None


def _dumped(content: object) -> str:
    return json.dumps(content, separators=(",", ":"), allow_nan=False)


def _checksum(parts: Mapping[str, Any]) -> str:
    return hashlib.sha256(_dumped(parts).encode()).hexdigest()


def _plain_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: to_plain(options[name]) for name in sorted(options) if name != "labels"}


def _companion(path: Path, kind: str) -> Path:
    target = Path(os.path.realpath(path))
    return target.with_name(f".{target.name}.cuinference-{kind}")


def _beside(source: Any, state: Path) -> Any:
    """Paths are kept from the state's folder, so that the two can be moved or sent together."""
    if not files_of(source):
        return None
    if isinstance(source, list | tuple):
        return [_beside(one, state) for one in source]
    source = Path(os.path.realpath(Path(source).parent), Path(source).name)
    return Path(_relative(source, Path(os.path.realpath(state)).parent)).as_posix()


def _found(kept: Any, state: Path) -> Any:
    if isinstance(kept, list):
        return [_found(one, state) for one in kept]
    return kept and _relative(Path(os.path.realpath(state)).parent / kept, Path.cwd())


def _relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path, folder) if path.drive == folder.drive else str(path)
