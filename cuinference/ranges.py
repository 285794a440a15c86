"""Numbers and ranges of them as they are typed: `0.1`, or `START..STOP/COUNT`."""

import numpy as np

from cuinference.arguments import finite, whole
from cuinference.errors import InputError

MOST_VALUES = 10_000
_DEFAULT_STEPS = 11


def parse_number(name: str, text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        raise InputError(f"{name} must be a number, not {text!r}.") from None
    return finite(name, number)


def parse_grid(name: str, text: str, *, log: bool = False) -> list[float]:
    """Values with equal steps between them, or if `log` with equal ratios."""
    if ".." not in text:
        return [parse_number(name, text)]
    ends, _, count = text.partition("/")
    start, stop = (parse_number(name, end) for end in ends.split("..", 1))
    what = f"The number of values of {name}"
    steps = whole(what, parse_number(what, count), most=MOST_VALUES) if count else _DEFAULT_STEPS
    if log and min(start, stop) <= 0:
        raise InputError(f"On a log scale both ends of {name} must be above 0, not {ends}.")
    values = np.geomspace(start, stop, steps) if log else np.linspace(start, stop, steps)
    return [float(f"{value:.12g}") for value in values]
