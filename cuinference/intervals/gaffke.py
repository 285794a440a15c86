"""`gaffke`: a finite-sample interval from the labels alone, whatever their order and with no seed.

Add a 0 to scores on [0, 1], and average them with weights drawn uniformly from the simplex. The
low end is a quantile of that average. docs/proofs/intervals.md gives the theorem, and why each
approximation here errs outward. Loops stand for array expressions, which are slow to compile.
"""

import cmath
import math

import numpy as np

from cuinference.compiled import formula, kernel
from cuinference.intervals.betting.scale import both_ways, in_units
from cuinference.intervals.sample import GROUND_ALONE, Ends, Request, Sample
from cuinference.kinds import Floats

_LONGEST_RACE = 4096  # Steps. Beyond this the contour is faster.
_DEPTH = 25.0  # The contour's errors are aimed at e to minus this.
_TERMS = 30  # Of the series for log(1 + z), where |z| ≤ 1/2.
_MOST_NODES = 1_000_000
_ROUNDING = 1e-8  # The share of the miss probability that is kept back for rounding.
_LEAST_END = 1e-10


def gaffke_ends(sample: Sample, request: Request) -> Ends:
    labels, counts = np.unique(sample.ground[~np.isnan(sample.ground)], return_counts=True)
    sides, weights = both_ways(labels, request), counts.astype(float)
    bounds = np.zeros(2)
    for side, miss in enumerate((request.miss_low, request.miss_high)):
        if miss:
            bounds[side] = low_end(np.append(sides[side], 0.0), np.append(weights, 1.0), miss)
    low, high = map(float, in_units(bounds, request))
    centre = request.low + (request.high - request.low) * np.average(sides[0], weights=weights)
    notes = (GROUND_ALONE,) if sample.n_coarse_only else ()
    return Ends(centre, min(low, centre), max(high, centre), notes)


@formula
def race(gaps: Floats, counts: Floats) -> float:
    """P(Σ gap · E ≤ 0), with an exponential E for each of the `counts` copies of a gap.

    Two queues of exponential delays race, and the positive one must finish first. This is the
    B-spline recurrence, and all its terms are positive.
    """
    delays = np.array(
        [-gaps[r] for r in range(len(gaps)) if gaps[r] < 0 for _ in range(int(counts[r]))]
    )
    wins = np.ones(len(delays) + 1)
    wins[-1] = 0
    for row in range(len(gaps)):
        for _ in range(int(counts[row]) if gaps[row] > 0 else 0):
            for place in range(len(delays) - 1, -1, -1):
                share = 1 / (gaps[row] + delays[place])
                ahead, behind = delays[place] * share, gaps[row] * share
                wins[place] = ahead * wins[place] + behind * wins[place + 1]
    return float(wins[0])


@formula
def _saddle(gaps: Floats, counts: Floats) -> tuple[float, float]:
    """About the c in (0, 1) with the least E exp(−cS) / c, and S's variance when tilted by it."""
    low, high, tilt = 0.0, 1.0, 0.0
    for _ in range(100):
        mean = variance = 0.0
        for row in range(len(gaps)):
            tilted = gaps[row] / (1 + tilt * gaps[row])
            mean += counts[row] * tilted
            variance += counts[row] * tilted * tilted
        if (1 + tilt * mean) ** 2 < 0.05 * (1 + tilt * tilt * variance):
            break
        low, high = (tilt, high) if 1 + tilt * mean > 0 else (low, tilt)
        centre = (mean + tilt * variance) / (2 * variance)  # Solve as if S were normal.
        guess = centre + math.sqrt(centre * centre + 1 / variance)
        tilt = guess if low < guess < high else (low + high) / 2
    return tilt, variance


@formula
def _reach(tilted: Floats, counts: Floats, variance: float) -> float:
    """A height on the contour by which the transform has all but vanished."""
    height = 1.1 * math.sqrt(2 * _DEPTH / variance)
    for _ in range(60):
        fall = 0.0
        for row in range(len(tilted)):
            square = (height * tilted[row]) ** 2
            fall += counts[row] * square / (1 + square) / 2
        if fall > _DEPTH:
            break
        height *= max(math.sqrt(_DEPTH / fall), 1.1)
    return height


@formula
def contour(gaps: Floats, counts: Floats) -> float:
    """An upper bound on what `race` gives, within about 1e-10 of it. The least gap must be −1.

    It inverts the Laplace transform by the trapezoid rule, which can only overshoot, and adds a
    bound on the nodes left out. One series serves all the small gaps at every node.
    """
    tilt, variance = _saddle(gaps, counts)
    tilted, log_size = np.empty(len(gaps)), 0.0
    for row in range(len(gaps)):
        tilted[row] = gaps[row] / (1 + tilt * gaps[row])
        log_size -= counts[row] * math.log1p(tilt * gaps[row])
    further = min((1 - tilt) / 2, math.sqrt(_DEPTH / variance))
    period = max(_DEPTH + max(-log_size, 0.0), 1 + tilt * (_DEPTH / further + further * variance))
    step, reach = 2 * math.pi * tilt / period, _reach(tilted, counts, variance)
    reach = max(reach, step)
    sums, large = np.zeros(_TERMS), [r for r in range(len(gaps)) if abs(tilted[r]) * reach > 0.5]
    for row in range(len(tilted)):
        scaled, power = tilted[row] * reach, counts[row]
        for term in range(_TERMS if abs(scaled) <= 0.5 else 0):
            power *= scaled
            sums[term] += power
    for term in range(_TERMS):
        sums[term] /= term + 1
    total, last, rest = step / (2 * tilt), 1.0, math.inf
    for node in range(1, int(min(reach / step, _MOST_NODES)) + 1):
        height, series, product = node * step, 0j, 1 + 0j
        for term in range(_TERMS - 1, -1, -1):
            series = (series + sums[term]) * complex(0, -height / reach)
        for place in large:
            factor = complex(1, height * tilted[place])
            if counts[place] == 1:
                product *= factor
            else:
                series -= counts[place] * cmath.log(factor)
        value = cmath.exp(series) / product
        total += step * (value / complex(tilt, height)).real
        if node > 1 and abs(value) < last:
            rest = abs(value) * math.log(node / (node - 1)) / math.log(last / abs(value))
        last = abs(value)
        if rest < math.exp(-_DEPTH):
            break
    return math.exp(log_size) * (total + rest) / math.pi


@formula
def chance_below(scores: Floats, counts: Floats, mean: float) -> float:
    """At least the chance that the random average is at most `mean`."""
    gaps, above, size = np.empty(len(scores)), 0.0, 0.0
    for row in range(len(scores)):
        gaps[row] = scores[row] / mean - 1
        above += counts[row] * (gaps[row] > 0)
        size += counts[row]
    return race(gaps, counts) if above * (size - above) <= _LONGEST_RACE else contour(gaps, counts)


@kernel
def low_end(scores: Floats, counts: Floats, miss: float) -> float:
    """Nearly the greatest mean that was seen to have at most the chance `miss`, or else 0.

    `scores` include the added 0. The search is by secants, on axes that make the curve straight.
    """
    size = total = squares = top = 0.0
    for row in range(len(scores)):
        size, total = size + counts[row], total + counts[row] * scores[row]
        top = max(top, scores[row])
    centre = total / size
    if centre < _LEAST_END:
        return 0.0
    for row in range(len(scores)):
        squares += counts[row] * (scores[row] - centre) ** 2
    spread = math.sqrt(squares) / size
    allowed = miss * (1 - _ROUNDING)
    target = math.sqrt(-2 * math.log(allowed * (1 - _ROUNDING)))
    low, high, found = math.log(_LEAST_END), math.log(top), 0.0
    last, last_depth = math.log(centre), math.sqrt(2 * math.log(2))
    place = last - (target - last_depth + 0.4) * spread / centre
    for turn in range(1, 200):
        if not low < place < high or turn % 8 == 0:
            place = (low + high) / 2
        chance = chance_below(scores, counts, math.exp(place))
        if chance <= allowed:
            low, found = place, math.exp(place)
        else:
            high = place
        if allowed * (1 - 2 * _ROUNDING) <= chance <= allowed or high - low < 1e-12:
            break
        depth = math.sqrt(-2 * math.log(min(max(chance, 1e-300), 1.0)))
        move = (target - depth) * (place - last) / (depth - last_depth or math.nan)
        last, last_depth, place = place, depth, place + move
    return found
