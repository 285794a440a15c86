"""A user's own Python file, loaded by its path. `sys.path` is left alone."""

import contextlib
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from cuinference.blame import last_line
from cuinference.coupled.algorithm import Algorithm
from cuinference.errors import InputError
from cuinference.storage import read_bytes


def load_module(path: str | os.PathLike[str]) -> ModuleType:
    """Run the file as a module whose functions reach worker processes by value.

    What it prints goes to standard error, and its `if __name__ == "__main__"` block is skipped.
    """
    source = read_bytes(path)
    file = Path(path).resolve()
    stem = re.sub(r"\W", "_", file.stem)
    # A name of its own, so that a file called numpy.py or validation.py hides nothing.
    module = ModuleType(f"_user_{stem}_{zlib.crc32(os.fsencode(file)):08x}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        raise InputError(_describe(error, path, file)) from error
    cloudpickle.register_pickle_by_value(module)
    return module


def names_a_file(target: str) -> bool:
    """Whether the text reads as `FILE.py` or `FILE.py:NAME`."""
    return target.endswith(".py") or ".py:" in target


def load_object(target: str) -> Any:
    """The value that `FILE.py:NAME` names."""
    path, name = (target, "") if target.endswith(".py") else target.rpartition(":")[::2]
    if not path:
        raise InputError(f"Write a file and a name in it as FILE.py:NAME, not {target!r}.")
    module = load_module(path)
    if name in vars(module):
        return vars(module)[name]
    own = [
        key
        for key, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__ and not key.startswith("_")
    ]
    cause = f"{path} has nothing called {name!r}." if name else f"Write {path}:NAME."
    raise InputError(f"{cause} It defines: {', '.join(own) or 'no functions'}.")


def load_function(target: str) -> Callable[..., Any]:
    """The function that `FILE.py:FUNCTION` names."""
    found: Callable[..., Any] = load_object(target)
    if not callable(found):
        raise InputError(f"{target} is of type {type(found).__name__}; a function is needed.")
    return found


def load_algorithms(given: Any) -> list[Any]:
    """One algorithm of either model or several, with each `FILE.py:NAME` replaced by its value."""
    return _load_each(given, _load_algorithm)


def load_bounds(given: Any) -> list[Any]:
    """One bound of a user's or several, with each `FILE.py:NAME` replaced by its value."""
    return _load_each(given, load_object)


def _load_each(given: Any, load: Callable[[str], Any]) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    listed = list(given) if several else [] if given is None else [given]
    files = [each for each in listed if isinstance(each, str) and names_a_file(each)]
    loaded = {target: load(target) for target in dict.fromkeys(files)}
    return [loaded.get(each, each) if isinstance(each, str) else each for each in listed]


def _load_algorithm(target: str) -> Any:
    """A coupled algorithm with no name is called what was typed, less its folder."""
    value = load_object(target)
    if callable(value):
        value = Algorithm(value)
    if isinstance(value, Algorithm) and not value.name:
        return replace(value, name=Path(target).name)
    return value


def _describe(error: BaseException, path: object, file: Path) -> str:
    where = f" at line {line}" if (line := last_line(error, str(file))) else ""
    message = f"{path} failed to load{where}: {type(error).__name__}: {str(error).rstrip('.')}."
    if isinstance(error, SystemExit):
        return f'{message} Put the script part under `if __name__ == "__main__":`.'
    if isinstance(error, ModuleNotFoundError):
        return f"{message} Install it, or put its folder on PYTHONPATH if it is your own."
    return message
