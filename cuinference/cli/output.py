"""Printing a result. While a command runs, only this module reaches standard output."""

import contextlib
import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import TextIO

from cuinference.display import Brief, Result, Summary
from cuinference.errors import CheckFailedError, InputError
from cuinference.storage import to_json

_MOST_COLUMNS = 120
_PIPE_CLOSED = 141  # As a shell reports it for any other program.
_stream: ContextVar[TextIO] = ContextVar("stream")
_columns: ContextVar[int] = ContextVar("columns")


def show(kind: str, result: Result, *, as_json: bool) -> None:
    if as_json:
        write_data(to_json(kind, result))
    else:
        write_summaries(result.brief(), result.summaries())


def write_summaries(brief: Brief, evidence: Sequence[Summary]) -> None:
    write_text(brief.to_text(evidence, _columns.get()))


def write_text(text: str) -> None:
    """Lines for a person to read, in their own encoding."""
    print(text, file=_stream.get())


def write_data(text: str) -> None:
    """JSON, CSV or TOML. A file or a pipe gets the same bytes in every locale."""
    stream = _stream.get()
    if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
        stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")
    stream.write(text)


def stop_on(failures: Sequence[str]) -> None:
    """Exit with 1 if a check failed. What was done has been shown by then."""
    if failures:
        raise CheckFailedError("\n".join(failures))


class _OwnOutput(io.TextIOWrapper):
    """Standard output on a descriptor of its own, where a failed write is one clear error."""

    def write(self, text: str) -> int:
        try:
            super().write(text)
            self.flush()
        except OSError as error:
            # Python would try the unwritten rest again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has had enough.
                sys.exit(_PIPE_CLOSED)
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from None
        return len(text)


def take_standard_output() -> None:
    """Do this first. A stream that the caller put in place of the process's own is left alone."""
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    stream = sys.stdout
    if stream is None:
        raise InputError("Cannot write to standard output: it is closed.")
    if sys.stdout is sys.__stdout__:
        stream.flush()
        sys.stdout = _OwnOutput(os.fdopen(os.dup(1), "wb"), stream.encoding, "backslashreplace")


@contextlib.contextmanager
def results_only() -> Iterator[None]:
    """Send to standard error whatever else is printed, be it by C code or by a child process."""
    _stream.set(sys.stdout)
    _columns.set(min(shutil.get_terminal_size((_MOST_COLUMNS, 0)).columns, _MOST_COLUMNS))
    if isinstance(sys.stdout, _OwnOutput):
        os.dup2(sys.stderr.fileno(), 1)  # For good, since C empties its buffers only at exit.
    with contextlib.redirect_stdout(sys.stderr):
        yield
