"""The Python and the command that run one cell again."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from cuinference.display import Code
from cuinference.version import __version__

_FLAGS = {"confidence_level": "--confidence", "value_range": "--range"}
_IMPORTS = {
    "scipy.stats.": "import scipy.stats",
    "from_sampler(": "from validation.coverage import from_sampler",
}


def replay_lines(
    function: str, arguments: Sequence[str], words: Sequence[str | None], options: Mapping[str, Any]
) -> tuple[str, str | None]:
    """There is a command only if each of its `words` can be named in text."""
    given = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    keywords = (f"{key}={value!r}" for key, value in given.items())
    python = f"{function}({', '.join([*arguments, *keywords])})"
    if None in words:
        return python, None
    command = ["cuinference", *map(str, words)]
    for key, value in given.items():
        command.append(_FLAGS.get(key, f"--{key.replace('_', '-')}"))
        if value is not True:
            command += map(str, value if isinstance(value, tuple) else [value])
    return python, shlex.join(command)


def replay_text(function: str, python: str, command: str | None) -> str:
    lines = [f"Replay it with cuinference {__version__}:", *_program(function, python)]
    return "\n    ".join(lines) + (f"\nor:\n    {command}" if command else "")


def replay_steps(function: str, python: str, command: str | None) -> list[str | Code]:
    """The same, as what to do next. Stored intervals have nothing to run."""
    steps: list[str | Code] = [
        f"Replay the worst case on the same samples, with cuinference {__version__}:",
        Code("\n".join(_program(function, python))),
    ]
    if command:
        steps += ["Or in a shell:", Code(command)]
    return steps if python else []


def _program(function: str, python: str) -> list[str]:
    imports = [line for mark, line in _IMPORTS.items() if mark in python]
    return [f"from validation.coverage import {function}", *imports, f"print({python})"]
