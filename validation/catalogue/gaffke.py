"""The claim behind `gaffke`, the default on labels alone. See docs/proofs/intervals.md."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from cuinference.intervals.mean import Interval, mean_interval
from theory.proof import Claim, Effort, Outcome, argued, cited, enumeration, for_all, search
from theory.proof.claim import OURS
from validation.catalogue import references

Method = Callable[..., Interval]
MISS = 0.025  # At each end.


def exact_chance(scores: Sequence[Fraction], mean: Fraction) -> Fraction:
    """That a uniformly weighted average of distinct scores is at most `mean`, in closed form."""
    return sum(
        (
            (mean - x) ** (len(scores) - 1) / math.prod(y - x for y in scores if y != x)
            for x in scores
            if x < mean
        ),
        Fraction(0),
    )


@search("In exact fractions, each shipped end leaves out at most its share, and hardly less.")
def _ends_are_quantiles(interval: Method, rng: np.random.Generator, effort: Effort) -> Outcome:
    def holds(size: int) -> bool:
        top = int(rng.choice([200, 999]))
        scores = [Fraction(int(x) + 1, 1000) for x in rng.choice(top, size, replace=False)]
        found = interval([float(x) for x in scores], value_range=(0, 1))
        below = exact_chance([*scores, Fraction(0)], Fraction(found.low))
        above = 1 - exact_chance([*scores, Fraction(1)], Fraction(found.high))
        return all(0.999 * MISS < chance <= MISS for chance in (below, above))

    return for_all([1, 2, 150, *map(int, rng.integers(3, 180, effort(20)))], holds)


@enumeration(
    "Scores of 0 and 1, every $n$ up to 100, and 150: each end's worst miss over all means."
)
def _binary_misses(interval: Method, effort: Effort) -> Outcome:
    from scipy.stats import binom

    def holds(n: int) -> bool:
        ones = np.arange(n + 1)
        found = [interval(np.arange(n) < k) for k in ones]
        lows, highs = np.array([(each.low, each.high) for each in found]).T
        # The ends rise with the count, so a miss is likeliest for a mean just outside an end.
        rising = (np.diff(lows) >= 0).all() and (np.diff(highs) >= 0).all()
        worst = max(binom.sf(ones - 1, n, lows)[1:].max(), binom.cdf(ones, n, highs)[:-1].max())
        return bool(rising and worst <= MISS)

    return for_all([*range(1, min(effort(100, least=10), 100) + 1), 150], holds)


@enumeration("Up to five scores with one mean, each from a two-point law of its own: every sample.")
def _unlike_laws_miss(interval: Method, effort: Effort) -> Outcome:
    points, miss = (0.0, 0.1, 0.3, 0.6, 1.0), 0.25  # A wide miss, which few scores can reach.
    sizes = range(1, min(effort(5, least=3), 5) + 1)
    ends = {
        sample: interval(sample, value_range=(0, 1), confidence_level=1 - 2 * miss)
        for n in sizes
        for sample in combinations_with_replacement(points, n)
    }

    def holds(case: tuple[float, tuple[tuple[float, float], ...]]) -> bool:
        mean, laws = case
        chances = [{a: (b - mean) / (b - a), b: (mean - a) / (b - a)} for a, b in laws]
        below = above = 0.0
        for sample in product(*laws):
            chance = math.prod(law[x] for law, x in zip(chances, sample, strict=True))
            below += chance * (ends[tuple(sorted(sample))].low > mean)
            above += chance * (ends[tuple(sorted(sample))].high < mean)
        return max(below, above) <= miss

    cases = (
        (mean, laws)
        for mean, n in product(np.linspace(0.01, 0.99, 40).tolist(), sizes)
        for laws in combinations_with_replacement(
            [(a, b) for a, b in product(points, points) if a < mean < b], n
        )
    )
    return for_all(cases, holds)


def _overspent(scores: Any, confidence_level: float = 0.95, **options: Any) -> Interval:
    return mean_interval(scores, confidence_level=1 - 1.1 * (1 - confidence_level), **options)


def _range_of_the_data(scores: Any, **options: Any) -> Interval:
    options["value_range"] = float(min(scores)), float(max(scores)) + 1e-6
    return mean_interval(scores, **options)


GAFFKE = Claim(
    id="gaffke",
    paper=OURS,
    title="The interval from labels alone",
    statement=r"Let $D$ be uniform on the simplex with $n+1$ parts, and $\ell$ the "
    r"$\delta$-quantile of $\sum_{i \le n} D_i G_i$ given the scores. Then "
    r"$$P(\ell > \mu) \le \delta$$ for every $n$, and so for the shipped low end, which is at "
    r"most $\ell$. The high end is the low end of $1 - G$.",
    assumptions=["The scores are independent, lie in $[0, 1]$, and each has mean $\\mu$."],
    missing="The validity of Gaffke's p-value as an axiom, and a proof that the contour integral "
    "errs on the safe side.",
    implemented_by=[
        "cuinference.intervals.gaffke.gaffke_ends",
        "cuinference.intervals.default.auto_ends",
    ],
    parts={"interval": mean_interval},
    proof=[
        cited(
            "For independent non-negative scores of mean at most $\\mu$, the chance that "
            "$\\sum_i D_i G_i \\le \\mu$ is a valid p-value.",
            "Gaffke's conjecture of 2005, whose proof is a preprint",
            references.VLASSIS,
        ),
        argued(
            "The search returns 0 or a mean at which an upper bound on that chance was at most "
            "$\\delta$. The chance rises with the mean, so a miss puts the p-value at $\\delta$ "
            "or below."
        ),
        argued(
            "The recurrence is exact. The trapezoid rule on the contour adds only positive terms "
            "to the chance, and a bound on the nodes left out is added too."
        ),
    ],
    checks=[_ends_are_quantiles, _binary_misses, _unlike_laws_miss],
    faults={
        "each end may miss a tenth more often": {"interval": _overspent},
        "the range is taken from the data": {"interval": _range_of_the_data},
    },
)

CLAIMS = (GAFFKE,)
