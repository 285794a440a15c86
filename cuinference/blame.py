"""One message for a fault in a user's code, with its file and line."""

import contextlib
import inspect
import sys
import traceback
from collections.abc import Callable
from functools import partial
from types import CodeType, FrameType
from typing import Any

from cuinference.errors import InputError


class OwnCodeError(InputError):
    """A user's function raised, or returned what it may not."""


def underlying(step: Any) -> Any:
    """The function or class beneath `functools.partial`, decorators and Numba."""
    while isinstance(step, partial):
        step = step.func
    return inspect.unwrap(step)


def _code(function: Any) -> CodeType | None:
    """That of a function, or else of the first method of an object that is written in Python."""
    function = underlying(function)
    methods = ("__init__", "ask") if isinstance(function, type) else ("__call__",)
    parts: list[Any] = [function, *(getattr(function, name, None) for name in methods)]
    return next((part.__code__ for part in parts if hasattr(part, "__code__")), None)


def fault(function: Any, what: str, line: int | None = None) -> OwnCodeError:
    """`line` defaults to that of the definition."""
    code = _code(function)
    if code is None:
        return OwnCodeError(f"{function!r} {what}")
    start = code.co_firstlineno
    defined = f", defined at line {start}," if line not in (None, start) else ""
    return OwnCodeError(
        f"{code.co_filename}, line {line or start}: {code.co_qualname}{defined} {what}"
    )


def raised(
    function: Any, error: BaseException, when: str, usage: str = "Check what it takes."
) -> OwnCodeError:
    """The line is the last that ran in the function's file. If none did, the call was at fault."""
    code = _code(function)
    line = last_line(error, code.co_filename) if code else None
    what = f"raised {type(error).__name__} {when}: {str(error).rstrip('.') or 'no message'}."
    if isinstance(error, AttributeError) and (names := _attributes(error.obj)):
        what += f" It has: {', '.join(names)}."
    return fault(function, what if line else f"{what} {usage}", line)


def _attributes(value: object) -> list[str]:
    """The public ones, if the value is of a class of ours."""
    if not type(value).__module__.startswith("cuinference."):
        return []
    return [name for name in getattr(value, "_fields", dir(value)) if not name.startswith("_")]


def last_line(error: BaseException, file: str) -> int | None:
    """The last line of a file that ran before the error, if any did."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == file), None)


def returned(function: Callable[..., Any], what: str, *arguments: Any) -> OwnCodeError:
    """The function is called again, to see at which line it returns."""
    code, lines, before = _code(function), [], sys.getprofile()

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "return" and frame.f_code is code:
            lines.append(frame.f_lineno)

    sys.setprofile(watch)
    try:
        with contextlib.suppress(Exception):
            function(*arguments)
    finally:
        sys.setprofile(before)
    return fault(function, f"returned {what}", lines[-1] if lines else None)
