"""A user's index as machine code that our cached kernels can call, if Numba can compile it.

Numba freezes the globals that a function reads. So the result is kept under a key that holds
their values, and a changed constant or helper compiles anew.
"""

import contextlib
import functools
import inspect
import math
import re
import sysconfig
import threading
import warnings
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

_CAN_RAISE = "acos acosh asin atanh cosh exp expm1 gamma lgamma log log10 log1p log2 sinh sqrt"
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_lock = threading.Lock()
# Only compiled code calls these functions, and leaving out Python's way in saves compiling it.
_inner = numba.njit(boundscheck=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
_shared = functools.cache(_inner)


@dataclass(frozen=True)
class Compiled:
    """`function(rows, t, delta, values)` fills in each row's index, with NaN where that raises.

    It is None if `obstacle` kept Numba from compiling.
    """

    function: Any
    obstacle: str = ""


def compile_index(
    index: Callable[..., Any], reader: Callable[..., Any], mismatch: Callable[[Any, Any], str]
) -> Compiled:
    """Compile `index(arm, t, delta)`, where `arm` is `reader(rows, row)`.

    Counts go in as floats, since Numba's integers would overflow in silence at `t**4`. Numba
    differs from Python in other ways too, so `mismatch(index, function)` must find nothing to say.
    """
    index = getattr(index, "py_func", index)
    if not isinstance(index, FunctionType):
        return Compiled(None, "it is not a plain function. For parameters, use a closure")
    copier = _Copier()
    copy = copier.function(index)
    with _lock:
        return _compile(_Keyed(tuple(copier.key), (index, copy)), reader, mismatch)


@dataclass(frozen=True)
class _Keyed:
    key: Hashable
    value: Any = field(compare=False)


@functools.lru_cache(maxsize=64)
def _compile(
    keyed: _Keyed, reader: Callable[..., Any], mismatch: Callable[[Any, Any], str]
) -> Compiled:
    (original, index), read, number = keyed.value, _shared(reader), numba.float64

    def each(rows: Any, t: float, delta: float, values: Any) -> None:
        # With the loop on this side of the call, what depends on t alone is computed once.
        for arm in range(len(rows)):
            statistics = read(rows, arm)
            try:
                values[arm] = index(statistics, t, delta) * 1.0 if statistics.n_ground else math.inf
            except Exception:
                values[arm] = math.nan

    signature = numba.void(number[:, ::1], number, number, number[::1])
    try:
        with warnings.catch_warnings(action="ignore"):
            function = numba.cfunc(signature)(each)
        function._numba_type_ = numba.typeof(function)  # Or each call of a kernel works it out.
    except Exception as error:  # Numba's refusals have no common class.
        lines = re.sub(r"\x1b\[[\d;]*m| at 0x\w+|\(<module .*?>\)", "", str(error)).splitlines()
        causes = (line for line in lines if line.strip() and not line.startswith("Failed in"))
        return Compiled(None, next(causes, type(error).__name__).strip(" .:")[:160])
    obstacle = mismatch(original, function)
    return Compiled(None if obstacle else function, obstacle)


class _Copier:
    """Copies a function with its helpers made callable from Numba, and notes all that it reads."""

    def __init__(self) -> None:
        self.key: list[Hashable] = []
        self._copies: dict[FunctionType, Any] = {}

    def function(self, function: FunctionType) -> Any:
        if function in self._copies:
            self.key.append(list(self._copies).index(function))
            return self._copies[function]
        code, scope = function.__code__, dict(function.__globals__)
        cells = tuple(CellType() for _ in code.co_freevars)
        copy = FunctionType(code, scope, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        self._copies[function] = _inner(copy)
        self.key.append(code)
        names = list(dict.fromkeys(_names(code)))
        scope |= {name: self._value(scope[name], names) for name in names if name in scope}
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # A variable that has no value yet.
                cell.cell_contents = self._value(original.cell_contents, names)
        self._value((copy.__defaults__, *(copy.__kwdefaults__ or {}).values()), names)
        return self._copies[function]

    def _value(self, value: Any, names: list[str]) -> Any:
        """`names` are the attributes that may be read off a module."""
        if isinstance(value, FunctionType):
            if str(value.__module__).startswith("cuinference."):  # Without the checks of arguments.
                return self.function(inspect.unwrap(value))
            if not value.__code__.co_filename.startswith(_LIBRARIES):
                return self.function(value)
        if isinstance(value, tuple):
            self.key.append((type(value), len(value)))
            for item in value:
                self._value(item, names)
        elif isinstance(value, np.ndarray):
            self.key.append((value.dtype.str, value.shape, value.tobytes()))
        else:
            self.key.append(repr(value) if np.isscalar(value) else _Keyed(id(value), value))
        if isinstance(value, ModuleType) and value is not np:
            return self._module(value, names)
        if inspect.isbuiltin(value) and value.__module__ == "math":
            return _strict(value) if value.__name__ in _CAN_RAISE.split() else value
        return value

    def _module(self, module: ModuleType, names: list[str]) -> ModuleType:
        read = {name: vars(module)[name] for name in names if name in vars(module)}
        copies = {n: self._value(v, [name for name in names if name != n]) for n, v in read.items()}
        if all(copies[name] is value for name, value in read.items()):
            return module
        stand_in = ModuleType(module.__name__)
        vars(stand_in).update(copies)
        return stand_in


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@functools.cache
def _strict(function: Callable[[float], float]) -> Any:
    """Numba's `math.log(0)` is −∞, where Python's raises. This one raises too."""

    def strict(x: float) -> float:
        value = function(x)
        if not math.isfinite(value) and math.isfinite(x):
            raise ValueError
        return value

    checked = _inner(strict)

    def log(x: float, base: float | None = None) -> Any:  # Numba's takes no base.
        return checked(x) if base is None else checked(x) / checked(base)

    return _inner(log) if function is math.log else checked
