"""The two claims behind `coverage --certify`. docs/proofs/intervals.md has the proofs in full."""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import bdtr, bdtrc, gammainc, gammaincinv, ndtr, ndtri

from cuinference.kinds import Floats
from theory.proof import (
    Claim,
    Effort,
    Outcome,
    argued,
    cited,
    enumeration,
    for_all,
    identity,
    monte_carlo,
    search,
    symbolic,
)
from theory.proof.claim import OURS
from validation.coverage.certify.boxes import Table, bracket_exactly, bulge
from validation.coverage.certify.bracket import Bracket
from validation.coverage.certify.calls import Intervals, prepare
from validation.coverage.certify.ranges import read_range
from validation.coverage.certify.tiles import Simulation, bracket_by_tiles
from validation.coverage.certify.tilt import Tile
from validation.coverage.procedures import as_procedure
from validation.engine import Engine


@symbolic(r"In the log-odds $\theta$, $\log(1 + e^\theta)$ has the second derivative $p(1-p)$.")
def _curvature() -> Any:
    theta = sp.Symbol("theta", real=True)
    p = sp.exp(theta) / (1 + sp.exp(theta))
    return identity(sp.log(1 + sp.exp(theta)).diff(theta, 2), p * (1 - p))


@search("A count's chance at its peak, against the corners of a box around the peak.")
def _no_count_bulges_more(
    bulge: Callable[..., Floats], rng: np.random.Generator, effort: Effort
) -> Outcome:
    def holds(n: int) -> bool:
        k = int(rng.integers(1, n))
        box = np.clip(k / n + np.array([-1, 1]) * rng.random() / n**0.5, 0, 1)
        peak, *ends = (p**k * (1 - p) ** (n - k) for p in (k / n, *box))
        factor = bulge((n,), box[:1, None], box[1:, None])[0]
        return bool(factor == math.inf or peak <= factor * max(ends) * (1 + 1e-12))

    return for_all(map(int, rng.integers(2, 200, effort(300))), holds)


@search(
    "Random tables of intervals, in exact fractions: no point covers less than the low end, among "
    "a grid and points beside every end, and the point reported covers no more than the high end."
)
def _brackets_hold(
    bracket: Callable[..., Bracket], rng: np.random.Generator, effort: Effort
) -> Outcome:
    def holds(sizes: tuple[int, ...]) -> bool:
        counts = list(itertools.product(*(range(n + 1) for n in sizes)))
        two = len(sizes) == 2
        centre = (np.array(counts) / sizes) @ [1, -1][: len(sizes)]
        low, high = centre + rng.uniform(0.1, 0.7, (2, len(counts))) * [[-1], [1]]
        span = read_range("bernoulli:0..1" + ",0..1" * two, "mean")
        found = bracket(Table(Intervals(low, high), sizes, span), 0.95)

        def coverage(*point: float) -> Fraction:
            chances = [Fraction(p) for p in point]
            truth, total = chances[0] - sum(chances[1:]), Fraction(0)
            for ks, least, most in zip(counts, low.tolist(), high.tolist(), strict=True):
                terms = zip(sizes, ks, chances, strict=True)
                if least <= truth <= most:
                    total += math.prod(
                        math.comb(n, k) * p**k * (1 - p) ** (n - k) for n, k, p in terms
                    )
            return total

        truths = np.r_[low - 1e-12, high + 1e-12, np.linspace(0, 1, 9)]
        seconds = [(p,) for p in np.linspace(0, 1, 5)] if two else [()]
        points = [(t + sum(p), *p) for t in truths for p in seconds if 0 <= t + sum(p) <= 1]
        least = min(coverage(*point) for point in [*points, found.at])
        return found.low <= least and coverage(*found.at) <= found.high < found.low + 1e-3

    return for_all([(2, 3), *((int(n),) for n in rng.integers(1, 9, effort(8, least=2)))], holds)


def _on_a_grid(table: Table, target: float) -> Bracket:
    points = np.array(table.span.grid(1000))
    truths = table.truth(points)[0][:, None]
    coverage = (table.chances(points) * ~table.intervals.miss(truths, truths)).sum(axis=1)
    least, at = float(coverage.min()), tuple(points[coverage.argmin()])
    return Bracket(least - 1e-9, least + 1e-9, at, points)


EXACT = Claim(
    id="certificate-exact",
    paper=OURS,
    title="The least coverage on counts",
    statement=r"Let each count of ones, in one sample or in each of two, have a closed interval, "
    r"and let $C(p)$ be the chance that it holds the truth. The bracket $[\ell, u]$ has "
    r"$$\ell \le \inf_p C(p) \le u$$ over the whole range, rounding included.",
    assumptions=[
        "The scores are independent, and those of a sample are 1 with one chance $p$.",
        "The interval depends on the counts alone.",
    ],
    implemented_by=["validation.coverage.certify.boxes.bracket_exactly"],
    missing="A probability that varies with the chance of a 1, convexity, and a model of "
    "rounding. The kernel has one law, and exact numbers.",
    parts={"bulge": bulge, "bracket": bracket_exactly},
    proof=[
        argued(
            "Between neighbouring ends, one set of counts misses the truth. A truth at an end is "
            "missed by a subset of the counts that miss on either side."
        ),
        _curvature,
        argued(
            r"The log of a set's chance is convex in $\theta$, less $n \log(1 + e^\theta)$. So in "
            r"a box of side $d$ it exceeds its greatest value at the corners by at most "
            r"$n d^2 \max p(1-p) / 8$."
        ),
        argued(
            "The high end is the coverage at one point. Sums have no negative term, so a relative "
            "margin of $10^{-10}$ covers their rounding."
        ),
    ],
    checks=[_no_count_bulges_more, _brackets_hold],
    faults={
        "the curvature is halved": {"bulge": lambda *box: np.sqrt(bulge(*box))},
        "a grid stands in for the range": {"bracket": _on_a_grid},
    },
)


@enumeration(
    "Tails of the sufficient statistic, which are the events that gain most from a tilt: their "
    "exact chances across a tile, for normal, gamma and 0/1 scores."
)
def _tails_obey(tile: type[Tile]) -> Outcome:
    n = 20
    tails: dict[str, Callable[..., Any]] = {
        "normal:0..0.1,1": lambda a, mean, sd: ndtr(ndtri(a) + n**0.5 * mean / sd),
        "normal:0..0.1,1..1.05": lambda a, mean, sd: ndtr((ndtri(a) + n**0.5 * mean) / sd),
        "gamma:2,1..1.1": lambda a, k, scale: gammainc(n * k, gammaincinv(n * k, a) / scale),
        "bernoulli:0..0.02": lambda a, p: bdtr(int(50 * a), n, p),
        "bernoulli:0.3..0.35": lambda a, p: bdtrc(int(n * (0.6 - a)), n, p),
    }

    def holds(case: tuple[str, float]) -> bool:
        text, rarity = case
        span = read_range(text, "mean")
        whole, points = tile(span, n, span.low, span.high), span.grid(25)
        most = whole.most(tails[text](rarity, *whole.centre))
        least, greatest = whole.truths()
        means = [math.prod(point) if span.family == "gamma" else point[0] for point in points]
        chances = [tails[text](rarity, *point) for point in points]
        return least <= min(means) <= max(means) <= greatest and max(chances) <= most

    return for_all(itertools.product(tails, (1e-4, 0.01, 0.05, 0.3)), holds)


@monte_carlo(r"A normal interval that takes the standard deviation for 1, when it is up to 1.2.")
def _known_coverage_is_bracketed(seed: int, effort: Effort) -> Outcome:
    def interval(scores: Floats) -> tuple[Floats, Floats]:
        return scores.mean(axis=1) - 1, scores.mean(axis=1) + 1

    span = read_range("normal:0,1..1.2", "mean")
    caller = prepare(as_procedure(interval, vectorized=True), span, (4,), 0.95, None)
    simulation = Simulation(0.001, effort(200_000, least=20_000), seed, Engine(workers=1))
    found, truth = bracket_by_tiles(caller, 0.95, simulation), 2 * ndtr(2 / 1.2) - 1
    detail = (
        f"The least coverage is {truth:.4f}, bracketed by {found.low:.4f} and {found.high:.4f}."
    )
    return Outcome(bool(found.low <= truth <= found.high), found.runs, detail)


class _OneScore(Tile):
    def most(self, chance: float) -> float:
        return Tile(self.span, 1, self.low, self.high).most(chance)


class _NoTilt(Tile):
    def most(self, chance: float) -> float:
        return chance


class _CentreOnly(Tile):
    def truths(self) -> tuple[float, float]:
        return Tile(self.span, self.n, self.centre, self.centre).truths()


TILT = Claim(
    id="certificate-tilt",
    paper=OURS,
    title="The least coverage in an exponential family",
    statement=r"If $A$ is the sample's log-partition function, any event and any $q > 1$ have "
    r"$$\log P_{\theta+v} \le \left(1 - \frac1q\right) \log P_\theta + "
    r"\frac{A(\theta+qv) - A(\theta)}{q} - A(\theta+v) + A(\theta).$$ So the simulated bracket "
    r"holds the least coverage over the range with probability at least $1 - \epsilon$.",
    assumptions=[
        "The scores are independent draws from one member of the family.",
        "The procedure is not told which, and carries nothing from one run to the next.",
    ],
    implemented_by=[
        "validation.coverage.certify.tilt.Tile",
        "validation.coverage.certify.tiles.bracket_by_tiles",
    ],
    missing="A change of measure, Hölder's inequality, and binomial limits given the earlier runs. "
    "The kernel has one law, and no conditioning.",
    parts={"tile": Tile},
    proof=[
        cited(
            r"The event's chance at $\theta + v$ is the mean at $\theta$ of its indicator times "
            r"the likelihood ratio, and so at most the product of their norms.",
            "Hölder's inequality",
        ),
        argued(
            r"Along a line through $\theta$ the bound grows with distance, so its ends suffice. "
            r"In a plane, $A(\theta) - A(\theta - v)$ replaces $A(\theta+v) - A(\theta)$, which is "
            "no smaller. That makes the bound convex, so the corners suffice."
        ),
        cited(
            "Given the earlier runs, a tile's counts of misses are binomial, and each of its two "
            "limits fails with at most its share of the error rate.",
            "Clopper and Pearson, The Use of Confidence or Fiducial Limits Illustrated in the Case "
            "of the Binomial",
        ),
        argued(r"The shares are fixed beforehand, and sum to at most $\epsilon$."),
    ],
    checks=[_tails_obey, _known_coverage_is_bracketed],
    faults={
        "the likelihood ratio is that of one score": {"tile": _OneScore},
        "the centre's chance stands for the tile's": {"tile": _NoTilt},
        "only the centre's truth must be held": {"tile": _CentreOnly},
    },
)

CLAIMS = (EXACT, TILT)
