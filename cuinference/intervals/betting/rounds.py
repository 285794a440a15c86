"""The fixed-n bet: stakes aimed at reaching 1/δ by the last label, and the search for the low end.

A round is a few labels with their share of the coarse-only rows. Theorem 1 of
docs/proofs/intervals.md covers this file.
"""

import math

import numpy as np

from cuinference.compiled import formula, kernel
from cuinference.intervals.betting.fit import (
    LABELS,
    fitted_line,
    learn_label,
    learn_score,
    predict,
    residual_squares,
)
from cuinference.kinds import Floats

# The columns of a plan, which has a row a round. In the proof's terms: the round's end, k times
# the average prediction, R, (k + 1) D, and p.
STOP, HEDGE, RISE, FALL, PACE = range(5)

_LARGEST_ROUND = 16
_HOPELESS = 30.0  # A bet that has lost this much, in logarithms, is abandoned.
_RESOLUTION = 2.0**-10  # The search stops at this share of the distance from the mean.
_MOST_HALVINGS = 40


@formula
def reserve(pace: float, shortfall: float, mean: float, rise: float, fall: float) -> float:
    """One over the stake. The last two terms keep wealth non-negative and rejection monotone."""
    return max(pace / math.sqrt(shortfall), mean + rise, fall)


@formula
def round_factor(
    residuals: Floats, start: int, stop: int, hedge: float, stake: float, mean: float
) -> float:
    """A bracket for the coarse-only rows, and one for each label."""
    factor = 1 + stake * hedge
    for label in range(start, stop):
        factor *= max(1 + stake * (residuals[label] - mean), 0.0)
    return factor


@formula
def rejects(residuals: Floats, plan: Floats, mean: float, target: float) -> bool:
    """Whether the logarithm of wealth reaches the target in the bet against this mean."""
    shortfall = target
    start = 0
    for row in range(len(plan)):
        stake = 1 / reserve(plan[row, PACE], shortfall, mean, plan[row, RISE], plan[row, FALL])
        stop = int(plan[row, STOP])
        factor = round_factor(residuals, start, stop, plan[row, HEDGE], stake, mean)
        start = stop
        if not factor > 0:
            return False
        shortfall -= math.log(factor)
        if shortfall <= 0:
            return True
        if shortfall > target + _HOPELESS:
            return False
    return False


@formula
def _round_size(done: int, labels: int, pool: int, room: float) -> int:
    """One label, or several: for speed in a long sample, or to share a scarce coarse-only row."""
    left = labels - done
    size = 1 + (int(room) if 0 <= room < left / 512 else left // 512)
    if pool:
        size = max(size, min(labels // pool, 1 + left // 32))
    return min(size, 1 + done // 8, _LARGEST_ROUND)


@formula
def _aim(
    fit: Floats, slope: float, rise: float, rows_per_label: float, labels: int, target: float
) -> tuple[float, float, float]:
    """The trust in the prediction, the variance to bet by and the slack: all tuned heuristics."""
    seen = fit[LABELS]
    mean = (seen * fit[LABELS + 1] + 2) / (seen + 4)
    prior_squares = 5 * mean * (1 - mean) / (1 + seen / 20) + 0.3 * mean * mean
    # A large prediction lowers the cap on the stake, which matters when stakes must be large.
    stake_squared = 2 * target / labels * (seen + 5) / (fit[LABELS + 2] + prior_squares)
    trust = 1 / (1 + 1.8 * rise * (rise + mean) * stake_squared)
    variance = (residual_squares(fit, trust * slope, rows_per_label) + prior_squares) / (seen + 5)
    # The variance that counts is the one at the low end, where some mass has moved to zero.
    low = mean * mean / (mean + 2.8 * math.sqrt(2 * target * variance / labels))
    variance = variance * math.sqrt(low / mean) + 0.7 * (mean - low) * low
    # Staking everything would let one rare label ruin the bet against a wide span of means.
    return trust, variance, 0.03 * mean * (1 - (seen + 1) / labels)


@formula
def plan_rounds(
    ground: Floats, coarse: Floats, pool: Floats, target: float, fit: Floats
) -> tuple[Floats, Floats]:
    """The residuals and the plan: all that does not depend on the candidate mean."""
    labels = len(ground)
    residuals = np.empty(labels)
    plan = np.empty((labels, 5))
    start = row = 0
    room = 0.0
    while start < labels:
        size = _round_size(start, labels, len(pool), room)
        stop = start + size
        first, last = len(pool) * start // labels, len(pool) * stop // labels
        line = fitted_line(fit, (last - first) / size)
        slope, _, fall, rise = line
        trust, variance, slack = _aim(fit, slope, rise, (last - first) / size, labels, target)
        average = 0.0
        for other in range(first, last):
            average += predict(line, pool[other])
            learn_score(fit, pool[other])
        average /= max(last - first, 1)
        for label in range(start, stop):
            predicted = average if math.isnan(coarse[label]) else predict(line, coarse[label])
            residuals[label] = ground[label] - trust * predicted
            learn_label(fit, ground[label], coarse[label])
        plan[row, STOP] = stop
        plan[row, HEDGE] = size * trust * average
        plan[row, RISE] = trust * rise + slack
        plan[row, FALL] = (size + 1) * trust * fall
        plan[row, PACE] = math.sqrt(variance * (labels - start - 1) / 2)
        # Keep the next round small enough that the hedge's cap is unlikely to bind.
        room = plan[row, PACE] / (3 * math.sqrt(target) * fall) if fall else math.inf
        start, row = stop, row + 1
    return residuals, plan[:row]


@kernel
def low_end(ground: Floats, coarse: Floats, pool: Floats, miss: float, fit: Floats) -> float:
    """A rejected mean near the greatest one, or 0. The empty `fit` is filled from every row."""
    target = max(-math.log(miss), 1e-12)  # A miss probability can round to 1.
    residuals, plan = plan_rounds(ground, coarse, pool, target, fit)
    low, high = 0.0, 1.0
    for _ in range(_MOST_HALVINGS):
        middle = (low + high) / 2
        if rejects(residuals, plan, middle, target):
            low = middle
        else:
            high = middle
        if high - low < _RESOLUTION * (abs(fit[LABELS + 1] - low) + 1 / len(ground)):
            break
    return low
