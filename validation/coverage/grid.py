"""The grid of an experiment: the values of its own parameters at which it is run."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from cuinference.arguments import whole
from cuinference.errors import InputError
from cuinference.ranges import parse_grid
from validation.coverage.cells import Place, spelled
from validation.coverage.families import MOST_CELLS
from validation.coverage.sources import call_text
from validation.user_code import load_object, names_a_file

GridLike: TypeAlias = Mapping[str, Any] | Iterable[Mapping[str, Any]] | None

_WORDS = {"true": True, "false": False, "none": None}
_LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Point:
    """`place` shows each of the `values` as a number or a name."""

    values: Mapping[str, Any]
    place: Place

    @property
    def code(self) -> str:
        """A grid of this point alone, in Python."""
        items = (
            f"{name!r}: {repr(value) if _is_literal(value) else f'the_same_{name}'}"
            for name, value in self.values.items()
        )
        return f"[{{{', '.join(items)}}}]"

    @property
    def words(self) -> list[str | None]:
        """The same on the command line, with None for a value that would not be read back."""
        return [
            word
            for name, value in self.values.items()
            for word in ("--grid", f"{name}={value}" if _reads_back(value) else None)
        ]


def as_points(grid: GridLike) -> list[Point]:
    """From a dict of lists, which are crossed, or from a list of dicts or a DataFrame."""
    rows = grid_rows({} if grid is None else grid)
    if not rows:
        raise InputError("The grid is empty. Give each parameter at least one value.")
    names: dict[str, dict[int, str]] = {}
    points = []
    for row in rows:
        shown = {key: _shown(value, key, names.setdefault(key, {})) for key, value in row.items()}
        n = shown["n"] if type(shown.get("n")) is int and shown["n"] > 0 else None
        source = ", ".join(spelled(*item) for item in shown.items())
        points.append(Point(row, Place(source, shown, n, on_grid=True)))
    return points


def grid_rows(grid: Any) -> list[dict[str, Any]]:
    if hasattr(grid, "iterrows"):
        grid = grid.to_dict("records")
    elif isinstance(grid, Mapping):
        axes = [list(v) if _lists_values(v) else [v] for v in grid.values()]
        whole("The number of points", math.prod(map(len, axes)), least=0, most=MOST_CELLS)
        grid = [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]
    rows: list[Any] = (
        list(itertools.islice(grid, MOST_CELLS + 1)) if _lists_values(grid) else [None]
    )
    if not all(isinstance(row, Mapping) and all(isinstance(k, str) for k in row) for row in rows):
        raise InputError(
            'A grid is a dict of lists, such as {"n": [10, 30], "sd": [1, 2]}, or a list of dicts, '
            f"and not {grid!r:.80}."
        )
    if len(rows) > MOST_CELLS:
        raise InputError(f"The grid is above the limit of {MOST_CELLS:,} points.")
    return [
        {key: v.item() if isinstance(v, np.generic) else v for key, v in row.items()}
        for row in rows
    ]


def parse_axes(texts: Sequence[str]) -> GridLike:
    """From texts such as `n=10,30` and `sd=1..4/7`, or from one `FILE.py:NAME`."""
    if len(texts) == 1 and names_a_file(texts[0].partition("=")[0]):
        return grid_rows(load_object(texts[0]))
    axes: dict[str, list[Any]] = {}
    for text in texts:
        name, _, values = map(str.strip, text.partition("="))
        if not (name.isidentifier() and values):
            raise InputError(
                f"Write NAME=VALUES, as in n=10,30 or sd=1..4/7, or one FILE.py:NAME; not {text!r}."
            )
        for part in values.split(","):
            axes.setdefault(name, []).extend(_parse_values(name, part.strip()))
    return axes


def _parse_values(name: str, text: str) -> list[Any]:
    """Whole numbers are integers, unless they are written with a decimal point."""
    if not re.fullmatch(r"[+-]?\.?\d[\d.e+\-/]*", text, re.IGNORECASE):
        return [_WORDS.get(text.lower(), text)]
    if ".." in text and "/" not in text:
        raise InputError(f"Say how many values {name} takes, as in {name}={text}/5.")
    values = parse_grid(name, text)
    integers = "." not in text.replace("..", "") and all(value.is_integer() for value in values)
    return [int(text)] if text.isdecimal() else list(map(int, values)) if integers else values


def _reads_back(value: object) -> bool:
    try:
        return _is_literal(value) and parse_axes([f"x={value}"]) == {"x": [value]}
    except InputError:
        return False


def _lists_values(value: object) -> bool:
    single = isinstance(value, str | bytes | Mapping) or hasattr(value, "columns")
    return isinstance(value, Iterable) and not single and getattr(value, "ndim", 1) > 0


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple):
        return all(map(_is_literal, value))
    return math.isfinite(value) if type(value) is float else isinstance(value, str | int | None)


def _shown(value: Any, key: str, names: dict[int, str]) -> Any:
    """`names` holds those given so far. What has no name of its own gets a number."""
    if isinstance(value, str | int | float | None):
        return value
    if id(value) not in names:
        plain = value.tolist() if isinstance(value, np.ndarray) else value
        name = getattr(value, "__name__", None) or repr(plain)
        if hasattr(value, "dist") and not any(map(np.ndim, [*value.args, *value.kwds.values()])):
            name = call_text(value)
        if len(name) > _LONGEST_NAME or "<" in name or "\n" in name:
            name = f"{key} {len(names) + 1}"
        names[id(value)] = name
    return names[id(value)]
