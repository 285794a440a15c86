"""A range of distributions, such as `gamma:1..4,1`, and the sample sizes that go with it."""

import functools
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from cuinference.arguments import LARGEST, finite, whole
from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.kinds import Floats
from cuinference.ranges import parse_number
from validation.coverage.certify.laws import LAWS
from validation.coverage.families import FAMILIES, parse_sizes
from validation.coverage.sources import Source

Point: TypeAlias = tuple[float, ...]
Sizes: TypeAlias = int | str | Iterable[int | tuple[int, int]]

MOST_N = 10**6
# Each rises with the first chance and falls with the second.
CONTRASTS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "difference": lambda p1, p2: p1 - p2,
    "ratio": lambda p1, p2: p1 / p2,
    "odds-ratio": lambda p1, p2: p1 * (1 - p2) / (p2 * (1 - p1)),
}
_LEAST_CHANCE_IN_A_RATIO = 1e-9
_LARGEST_MEAN = 1e15
_LARGEST_COUNT = 1e9  # Far beyond it, NumPy's draws stray from their laws.
_LEAST_SPREAD = 1e-9  # Of the size of the scores. Far below it, rounding would pass for coverage.


@dataclass(frozen=True)
class Range:
    """A box of a family's parameters, ends included. `estimand` is a name, or a fixed truth."""

    text: str
    family: str
    names: tuple[str, ...]
    low: Point
    high: Point
    estimand: str | float

    @property
    def samples(self) -> int:
        return len(self.names) if self.family == "bernoulli" else 1

    @property
    def free(self) -> list[int]:
        """Which parameters have a range."""
        return [axis for axis, low in enumerate(self.low) if low < self.high[axis]]

    def source(self, point: Point) -> Source:
        return _source(self.family, *point)

    def grid(self, points: int) -> list[Point]:
        """About so many evenly spaced points, the corners among them."""
        steps = round(points ** (1 / len(self.free)))
        axes = np.linspace(self.low, self.high, steps).T
        return list(itertools.product(*(np.unique(axis).tolist() for axis in axes)))


@functools.lru_cache(maxsize=256)  # SciPy takes milliseconds to build one.
def _source(family: str, *point: float) -> Source:
    return FAMILIES[family][1](*point)


def corners(low: Point, high: Point) -> list[Point]:
    return sorted(set(itertools.product(*zip(low, high, strict=True))))


def read_range(text: object, estimand: str | float) -> Range:
    family, _, given = text.partition(":") if isinstance(text, str) else ("", "", "")
    if family not in LAWS:
        raise InputError(
            "A certificate is for a range of an exponential family, such as bernoulli:0..1 or "
            f"gamma:1..4,1, not {text!r:.80}. The families: {', '.join(LAWS)}."
        )
    if "/" in given or ".." not in given:
        raise InputError(
            f"{text} is no range. Write a parameter as START..STOP, with no /COUNT, as in "
            "bernoulli:0..1 or gamma:1..4,1."
        )
    parts = given.replace(":", ",").split(",")
    two = family == "bernoulli" and len(parts) == 2
    names = ("p1", "p2") if two else FAMILIES[family][0]
    if len(parts) != len(names):
        raise InputError(f"Write {family}:{','.join(names).upper()}, not {text!r}.")
    ends = [
        sorted(parse_number(name, end) for end in part.split("..", 1))
        for name, part in zip(names, parts, strict=True)
    ]
    low, high = tuple(end[0] for end in ends), tuple(end[-1] for end in ends)
    if low == high or max(map(abs, low + high)) > LARGEST:
        raise InputError(f"The ends of a range must differ, and be at most {LARGEST:g}: {text}.")
    if family == "binomial" and low[0] < high[0]:
        raise InputError(f"Fix the number of trials, as in binomial:10,0..1, not {text}.")
    estimand = "difference" if two and estimand == "mean" else estimand
    found = Range(f"{family}:{given}", family, names, low, high, estimand)
    _check_corners(found)
    _check_estimand(found)
    return found


@np.errstate(all="ignore")
def _check_corners(span: Range) -> None:
    """Refuse what is no distribution, and scores that floats cannot do justice to."""
    law = LAWS[span.family]
    if law.discrete and span.family != "bernoulli" and max(span.high) > _LARGEST_COUNT:
        raise InputError(f"{span.text} goes beyond {_LARGEST_COUNT:g}. Use the normal family.")
    for corner in corners(span.low, span.high):
        for point in np.reshape(corner, (span.samples, -1)).tolist():
            source = span.source(point)
            size = abs(source.truth)
            if not size <= _LARGEST_MEAN:
                raise InputError(f"The mean of {source.name} is past ±{_LARGEST_MEAN:g}. Rescale.")
            if law.discrete or source.ground_law is None:
                continue
            if source.ground_law().std() < _LEAST_SPREAD * max(size, law.bounded):
                raise InputError(
                    f"The scores of {source.name} differ too little to tell a miss from rounding. "
                    "Shift or narrow the range."
                )


def _check_estimand(span: Range) -> None:
    known = CONTRASTS if span.samples == 2 else LAWS[span.family].truths
    if span.family != "bernoulli" and not isinstance(span.estimand, str):
        finite("estimand", span.estimand)
    elif not isinstance(span.estimand, str) or span.estimand not in known:
        raise InputError(
            f"On {span.text} a certificate can be for the {listed(known).replace(' and ', ' or ')}"
            f", not for {span.estimand!r}."
        )
    least = _LEAST_CHANCE_IN_A_RATIO
    if span.estimand == "ratio" and min(span.low) < least:
        raise InputError(f"A ratio needs chances of at least {least:g}. Try 0.01..1.")
    if span.estimand == "odds-ratio" and not least <= min(span.low) <= max(span.high) <= 1 - least:
        raise InputError(f"An odds ratio needs chances {least:g} from 0 and 1. Try 0.01..0.99.")


def read_sizes(n: Sizes, span: Range) -> list[tuple[int, ...]]:
    """A size for each sample. Two are written `10:15` or (10, 15), and one number serves both."""
    given: list[Any] = []
    if isinstance(n, str):
        for part in n.split(","):
            given += itertools.product(*map(parse_sizes, part.split(":", 1)))
    elif isinstance(n, tuple) and len(n) == span.samples == 2 and all(map(np.isscalar, n)):
        given = [n]
    else:
        given = list(n) if isinstance(n, Iterable) else [n]
    sizes = [tuple(whole("n", m, most=MOST_N) for m in np.ravel(each).tolist()) for each in given]
    if not sizes or any(len(each) not in (1, span.samples) for each in sizes):
        raise InputError(
            f"On {span.text}, n is one or more sample sizes, not {n!r:.80}. A pair such as 10:15 "
            "is for two samples, as on bernoulli:0..1,0..1."
        )
    return list(dict.fromkeys(each * (span.samples // len(each)) for each in sizes))
