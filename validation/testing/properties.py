"""Properties that an interval should have on every sample, each a whole Hypothesis test.

All take a procedure as `check_coverage` does, and the options in `SampleOptions`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack

import numpy as np
from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st

from cuinference.arguments import ordered_pair
from cuinference.errors import InputError
from validation.coverage.procedures import (
    LEVEL_NAMES,
    Procedure,
    as_procedure,
    contained,
    read_answer,
)
from validation.coverage.sources import Columns
from validation.testing.strategies import coupled_samples, samples

ProcedureLike = Callable[..., Any] | str

_LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99, 0.999)
# Of the range's length. Root finders do not agree with themselves to the last bit.
_ROUNDING = 1e-6


class SampleOptions(TypedDict, total=False):
    """By default: one sample at a time, of 2 to 50 scores anywhere in [0, 1]."""

    value_range: tuple[float, float]
    min_size: int
    max_size: int
    binary: bool
    vectorized: bool


@dataclass(frozen=True)
class _Case:
    procedure: Procedure
    sample: Columns
    value_range: tuple[float, float]

    @property
    def span(self) -> float:
        return self.value_range[1] - self.value_range[0]

    def ends(self, level: float = 0.95) -> tuple[float, float]:
        rng, variance = np.random.default_rng(0), self.span**2 / 4
        coupled = len(self.sample) == 2
        keywords = self.procedure.keywords(
            level,
            rng=rng,
            value_range=self.value_range,
            sd_ratio_bound=1.0,
            covariance=variance * np.array([[1, 0.5], [0.5, 1]]) if coupled else variance,
        )
        sample = [column[None] if self.procedure.vectorized else column for column in self.sample]
        with contained(rng):
            answer = self.procedure.function(*self.procedure.arguments(sample), **keywords)
        low, high, _ = read_answer(answer)
        return low.item(), high.item()


def assert_ordered_ends(procedure: ProcedureLike, **options: Unpack[SampleOptions]) -> None:
    """Fail if, on some sample, the procedure raises, or gives NaN or low above high."""

    def holds(case: _Case, _: None) -> None:
        low, high = case.ends()
        _require(low <= high, f"The ends are not in order: [{low}, {high}].")

    _for_all(procedure, options, holds, st.none())


def assert_inside_range(procedure: ProcedureLike, **options: Unpack[SampleOptions]) -> None:
    """Fail if, on some sample, an end lies outside the value range."""

    def holds(case: _Case, _: None) -> None:
        (low, high), (least, greatest) = case.ends(), case.value_range
        inside = least <= low <= greatest and least <= high <= greatest
        _require(inside, f"[{low}, {high}] leaves the range [{least:g}, {greatest:g}].")

    _for_all(procedure, options, holds, st.none())


def assert_nested_levels(procedure: ProcedureLike, **options: Unpack[SampleOptions]) -> None:
    """Fail unless the interval at a higher confidence level holds the one at a lower level."""
    if not set(as_procedure(procedure).asks_for) & set(LEVEL_NAMES):
        raise InputError(f"To vary its level, give it a parameter: {' or '.join(LEVEL_NAMES)}.")

    def holds(case: _Case, levels: set[float]) -> None:
        inner, outer = (case.ends(level) for level in sorted(levels))
        slip = _ROUNDING * case.span
        _require(
            outer[0] <= inner[0] + slip and inner[1] <= outer[1] + slip,
            f"{list(outer)} at {max(levels)} does not hold {list(inner)} at {min(levels)}.",
        )

    _for_all(procedure, options, holds, st.sets(st.sampled_from(_LEVELS), min_size=2, max_size=2))


def assert_equivariant(procedure: ProcedureLike, **options: Unpack[SampleOptions]) -> None:
    """Fail unless shifting and scaling the scores and their range does the same to the ends."""

    def holds(case: _Case, change: tuple[int, float]) -> None:
        shift, scale = change
        low, high = (shift + scale * end for end in case.value_range)
        sample = tuple(shift + scale * column for column in case.sample)
        moved = replace(case, sample=sample, value_range=(low, high))
        expected, found = [shift + scale * end for end in case.ends()], list(moved.ends())
        _require(
            all(
                math.isclose(a, b, rel_tol=0, abs_tol=_ROUNDING * moved.span)
                for a, b in zip(expected, found, strict=True)
            ),
            f"On {shift} + {scale} × the scores it gives {found}, not {expected}.",
        )

    changes = st.tuples(st.integers(-100, 100), st.sampled_from([2, 1, 0.125, 3, 100]))
    _for_all(procedure, options, holds, changes)


def _require(condition: bool, message: str) -> None:
    __tracebackhide__ = True
    if not condition:
        raise AssertionError(message)


def _for_all(
    given_procedure: ProcedureLike,
    options: SampleOptions,
    holds: Callable[[_Case, Any], None],
    variations: st.SearchStrategy[Any],
) -> None:
    shape: dict[str, Any] = {"min_size": 2, **options}
    procedure = as_procedure(given_procedure, vectorized=shape.pop("vectorized", False))
    value_range = ordered_pair("value_range", shape.pop("value_range", (0, 1)))
    kinds: list[st.SearchStrategy[Columns]] = []
    if procedure.arrays == 1:
        kinds.append(st.tuples(samples(value_range, **shape)))
    if procedure.takes_coarse:
        fewest = shape["min_size"] if procedure.arrays == 3 else 0
        kinds.append(coupled_samples(value_range, min_coarse_only=fewest, **shape))

    @settings(deadline=None, report_multiple_bugs=False, suppress_health_check=list(HealthCheck))
    @given(st.one_of(kinds), variations)
    def check(sample: Columns, variation: Any) -> None:
        arrays = (f"np.array({array.tolist()})" for array in procedure.arguments(sample))
        note(f"The sample: {', '.join(arrays).replace('nan', 'np.nan')}")
        if reading := procedure.reading():
            note(reading)
        holds(_Case(procedure, sample, value_range), variation)

    check()
