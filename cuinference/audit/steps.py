"""The loop at a terminal. Each step opens the state, does one thing, and saves it."""

import itertools
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cuinference.arguments import whole
from cuinference.audit.audit import Audit
from cuinference.audit.cache import digest_of
from cuinference.audit.fingerprint import short_digest
from cuinference.audit.progress import Added, Asked, Started, Status
from cuinference.audit.returned import Returned, read_returned
from cuinference.audit.state import StateFile, locked
from cuinference.audit.worklist import check_format, worklist
from cuinference.errors import InputError
from cuinference.storage import read_bytes, write_atomically
from cuinference.tables.sources import files_of

BATCH = 20


@dataclass(frozen=True)
class Desk:
    """`table` says where the table is, if it has moved."""

    state: Path
    table: Any = None

    def start(self, options: Mapping[str, Any], settings: Mapping[str, Any]) -> Started:
        """`options` read the table, and `settings` are the question and the seed."""
        if os.path.lexists(self.state):
            raise InputError(
                f"{self.state} exists. Go on with it by `audit next`, or give another --state."
            )
        for source in filter(None, [self.table, options.get("labels")]):
            _refuse_pipe(source)
        digest = digest_of(self.table, options.get("labels"))
        audit = Audit(self.table, **settings, **options)
        audit.save(self.state)
        audit._file.keep(self.state, audit.benchmark, digest)
        return Started(self.state, audit.result(), audit.benchmark)

    def next(self, out: Path | None, size: int | None, *, new: bool, show: Sequence[str]) -> Asked:
        """The draws are saved before the worklist is written, so that none can be unknown."""
        if out is not None:
            check_format(out)
        if size is not None:
            whole("--size", size)
        with self._locked():
            audit, file = self._open(**({"show": list(show)} if show else {}))
            waiting = audit.pending()
            before = 0 if new else len(waiting)
            asked = audit.ask(max(BATCH, before) if size is None else size, repeat=not new)
            if asked.empty:
                file.save(self.state, audit.benchmark, audit.to_state())
                return Asked(self.state, audit.result())
            out, cells = self._place(out, audit, file, waiting, new), audit.benchmark.numbers(asked)
            content = worklist(out, audit.benchmark, cells, file.worklists.salt)
            if short_digest(content) not in file.worklists.blank:
                file.worklists.blank.append(short_digest(content))
            file.save(self.state, audit.benchmark, audit.to_state())
            write_atomically(out, content)
        again = min(before, len(asked))
        return Asked(self.state, audit.result(), out, len(asked), again)

    def add(self, sources: Sequence[str], options: Mapping[str, Any], *, correct: bool) -> Added:
        """All of the files, or none of them."""
        with self._locked():
            audit, file = self._open()
            returned, added = [_read(source, audit, file, options) for source in sources], 0
            for own in returned:
                try:
                    added += audit.tell(own.labels, correct=correct)
                except InputError as error:
                    raise InputError(f"{own.name}: {error} Nothing was added.") from None
            file.save(self.state, audit.benchmark, audit.to_state())
        return Added(self.state, audit.result(), returned, added)

    def status(self) -> Status:
        """It needs no lock, since the state is replaced whole."""
        return Status(self.state, self._open()[0].result())

    def _locked(self) -> AbstractContextManager[None]:
        self._check_begun()
        return locked(self.state)

    def _check_begun(self) -> None:
        if not os.path.lexists(self.state):
            raise InputError(
                f"There is no audit in {self.state}. Begin one with `cuinference audit start "
                "TABLE`, or name its file with --state."
            )

    def _open(self, **options: Any) -> tuple[Audit, StateFile]:
        self._check_begun()
        if self.table is not None:
            _refuse_pipe(self.table)
        benchmark, state = (file := StateFile()).open(self.state, self.table, **options)
        return Audit.from_state(benchmark, state), file

    def _place(
        self, out: Path | None, audit: Audit, file: StateFile, waiting: pd.DataFrame, new: bool
    ) -> Path:
        """Where the worklist goes. No file is replaced that holds anything of a person's."""
        stem = self.state.with_name(f"{self.state.stem}-worklist")
        names = (Path(f"{stem}-{number}.csv") for number in itertools.count(1))
        taken = [] if out else list(itertools.takewhile(os.path.lexists, names))
        free = Path(f"{stem}-{len(taken) + 1}.csv")
        last = out or (taken[-1] if taken else free)
        if not os.path.lexists(last):
            return last
        found = None
        if last.is_file() and not new:
            if short_digest(read_bytes(last)) in file.worklists.blank:
                return last
            with suppress(InputError):
                found = _read(last, audit, file, {})
        if found and len(found.labels.merge(waiting.astype(object))):
            raise InputError(
                f"{last} has labels that the audit lacks. Take them with `audit add`, or give "
                "another --out."
            )
        if out and not (found and _is_spent(found, audit)):
            raise InputError(
                f"{out} exists, and may hold somebody's work. Move it, or give another --out."
            )
        return out or free


def _refuse_pipe(source: Any) -> None:
    if source == "-" or (
        isinstance(source, str) and Path(source).exists() and not files_of(source)
    ):
        raise InputError(
            f"Each step of an audit reads the table again, so it must be a file, and {source!r} "
            "is not."
        )


def _read(source: Any, audit: Audit, file: StateFile, options: Mapping[str, Any]) -> Returned:
    value_range = audit.question.value_range
    return read_returned(source, audit.benchmark, value_range, file.worklists.salt, options)


def _is_spent(found: Returned, audit: Audit) -> bool:
    """Whether the audit has all that the file holds. If not, it may be changed: do not save it."""
    with suppress(InputError):
        return not (
            found.blank or found.annotated or found.labels.empty or audit.tell(found.labels)
        )
    return False
