"""From counts of hits to exact error bars and a verdict. See docs/proofs/intervals.md."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv

from cuinference.arguments import finite, positive, probability, whole
from cuinference.errors import InputError

Verdict: TypeAlias = Literal["covers", "undercovers", "inconclusive"]

ERROR_RATE = 0.001
BAR_LEVEL = 0.95
# A share of the allowed miss rate, so that `covers` means as much at 1 - 1e-5 as at 0.95.
RELATIVE_TOLERANCE = 0.2


@dataclass(frozen=True)
class Assessment:
    """One cell: its counts, its Clopper-Pearson error bar and its verdict."""

    hits: int
    runs: int
    nominal: float
    tolerance: float
    coverage: float
    coverage_low: float
    coverage_high: float
    verdict: Verdict


def assess(
    hits: int,
    runs: int,
    nominal: float,
    *,
    cells: int = 1,
    looks: int = 1,
    tolerance: float | None = None,
    error_rate: float = ERROR_RATE,
) -> Assessment:
    """Assess one of `cells` cells, at one of `looks` run counts that were fixed in advance.

    Over all cells and looks together, each of these has probability at most `error_rate`:
    `undercovers` where coverage is at least `nominal`, and `covers` where it is at most
    `nominal - tolerance`. The tolerance defaults to a fifth of `1 - nominal`.
    """
    runs = whole("runs", runs)
    hits = whole("hits", hits, least=0, most=runs)
    if finite("nominal", nominal) > 1:
        raise InputError(f"nominal is a probability of covering, at most 1, not {nominal:g}.")
    allowed = min(1 - nominal, 1.0)
    margin = resolve_tolerance(nominal, tolerance)
    tests = whole("cells", cells) * whole("looks", looks)
    share = probability("error_rate", error_rate) / tests
    misses = runs - hits

    verdict: Verdict = "inconclusive"
    if chance_of_at_least(misses, runs, allowed) <= share:
        verdict = "undercovers"
    elif allowed == 1 or chance_of_at_least(hits, runs, max(1 - allowed - margin, 0)) <= share:
        verdict = "covers"
    low, high = error_bar(hits, runs, looks)
    return Assessment(hits, runs, float(nominal), margin, hits / runs, low, high, verdict)


def assess_grid(
    hits: ArrayLike,
    runs: ArrayLike,
    nominal: ArrayLike,
    *,
    tolerance: float | None = None,
    error_rate: float = ERROR_RATE,
) -> tuple[Assessment, ...]:
    """Assess every cell of a grid, corrected for their number. The arguments broadcast."""
    grid = np.broadcast(hits, runs, nominal)
    return tuple(
        assess(*cell, cells=grid.size, tolerance=tolerance, error_rate=error_rate) for cell in grid
    )


def miss_rate(misses: int, runs: int, allowed: float) -> tuple[bool, str]:
    """Whether so many misses in independent runs can pass for the allowed rate, and the figures."""
    judged = assess(runs - misses, runs, 1 - allowed)
    bar = (
        f"{BAR_LEVEL:.0%} interval {1 - judged.coverage_high:.3g} to {1 - judged.coverage_low:.3g}"
    )
    detail = (
        f"Miss rate {misses / runs:.3g} in {runs:,} runs ({bar}), where {allowed:.3g} is allowed."
    )
    return judged.verdict != "undercovers", detail


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    """A grid undercovers if any cell does, and covers only if every cell does."""
    seen = set(verdicts)
    if "undercovers" in seen:
        return "undercovers"
    return "covers" if seen == {"covers"} else "inconclusive"


def resolve_tolerance(nominal: float, tolerance: float | None = None) -> float:
    if tolerance is None:
        return RELATIVE_TOLERANCE * min(1 - nominal, 1.0)
    return positive("tolerance", tolerance)


def explain(tolerance: float | None = None, error_rate: float = ERROR_RATE) -> str:
    """What the verdicts mean, as a note to print under a table of them."""
    margin = "a fifth of the allowed miss rate" if tolerance is None else f"{tolerance:.6g}"
    return (
        "'undercovers': coverage is below the nominal level. 'covers': it is short by less than "
        f"{margin}, if at all. Each claim is wrong anywhere in the table with probability at most "
        f"{error_rate:g}. Error bars are exact (Clopper-Pearson), {BAR_LEVEL:.0%} for each row."
    )


def error_bar(hits: int, runs: int, looks: int) -> tuple[float, float]:
    """It holds at all of so many looks at once, and so at the one where sampling stopped."""
    return clopper_pearson(hits, runs, 1 - (1 - BAR_LEVEL) / looks)


def clopper_pearson(hits: int, runs: int, level: float = BAR_LEVEL) -> tuple[float, float]:
    """statsmodels has this too, but would add a second of imports to every check."""
    tail = (1 - level) / 2
    low = float(betaincinv(hits, runs - hits + 1, tail)) if hits else 0.0
    high = 1 - float(betaincinv(runs - hits, hits + 1, tail)) if hits < runs else 1.0
    return low, high


def chance_of_at_least(count: int, runs: int, rate: float) -> float:
    """The upper tail of the binomial distribution."""
    return float(betainc(count, runs - count + 1, rate)) if count else 1.0
