"""The end of a refusal: the options that would settle it, spelled so that they can be pasted."""

import shlex
from collections.abc import Mapping, Sequence
from typing import TypeAlias

Options: TypeAlias = Mapping[str, str | Sequence[str]]
_SINGULAR = {"words": "word", "arm_columns": "arm_column"}


def offer(*choices: tuple[str, Options]) -> str:
    """Each choice is when it is right, and the arguments of `read_table` for it."""
    keywords = ", ".join(f"{name}={value!r}" for name, value in choices[0][1].items())
    lines = [f"  {f'{when}: ' * bool(when)}{spelled(options)}" for when, options in choices]
    which = "one of these" if len(choices) > 1 else "this"
    return "\n".join([f"Give {which} (in read_table, as {keywords}):", *lines])


def spelled(options: Options) -> str:
    words = []
    for name, value in options.items():
        values = [value] if isinstance(value, str) else value
        if name in ("versus", "range"):
            words += [flag(name), *values]
        else:
            words += [word for each in values for word in (flag(name), each)]
    return shlex.join(words)


def flag(option: str) -> str:
    return "--" + _SINGULAR.get(option, option).replace("_", "-")
