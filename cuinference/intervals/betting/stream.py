"""The anytime bet: a fixed mixture of stakes, whose wealth is tracked at the current low end.

Theorem 2 of docs/proofs/intervals.md covers this file. A saved `ConfidenceSequence` holds these
arrays, so a change to their layout or to CUSHIONS needs a new format version.
"""

import math

import numpy as np

from cuinference.compiled import formula
from cuinference.intervals.betting.fit import (
    FIT_SIZE,
    LABELS,
    fitted_line,
    learn_label,
    learn_score,
    predict,
)
from cuinference.kinds import Floats

# Against the mean m, the bet with cushion a stakes 1 / (m + a). The best cushion grows like the
# root of the number of labels, so these serve up to about 1e12 of them.
_POWERS = np.arange(-10.0, 19.0)
CUSHIONS = 2.0**_POWERS
WEIGHTS = 1 / (1 + (_POWERS / 1.5) ** 2)
WEIGHTS /= WEIGHTS.sum()

# A stream is one array: a fit, four numbers, δ times each bet's weighted wealth at the low end,
# and a stack of the coarse-only scores that wait for a label.
BOUND, COARSE_ONLY, FRESH, WAITING, WEALTH = range(FIT_SIZE, FIT_SIZE + 5)
STACK = WEALTH + len(CUSHIONS)

MOST_ROWS_A_LABEL = 64
_USUAL_ROWS_A_LABEL = 9
CUSHION_AT_RISK = 0.9
_RUIN = 1e-280  # Smaller wealth is written off, since subnormal numbers are slow.


def new_stream(miss: float, capacity: int) -> Floats:
    """A stream with no rows yet, in which `capacity` coarse-only scores can wait."""
    stream = np.zeros(STACK + capacity)
    stream[WEALTH:STACK] = miss * WEIGHTS
    return stream


@formula
def observe(stream: Floats, ground: float, coarse: float) -> float:
    """Take one row, with NaN for a score that it lacks, and return the low end."""
    if not math.isnan(ground):
        correction, reach = _spend_waiting_rows(stream, coarse)
        learn_label(stream, ground, coarse)
        _raise_bound(stream, _settle(stream, ground, correction, reach))
    elif not math.isnan(coarse):
        stream[COARSE_ONLY] += 1
        stream[FRESH] += 1
        top = STACK + int(stream[WAITING])
        if top < len(stream):
            stream[top] = coarse
            stream[WAITING] += 1
    return float(stream[BOUND])


@formula
def _spend_waiting_rows(stream: Floats, coarse: float) -> tuple[float, float]:
    """A label's correction, which has mean zero, and a bound on its size known beforehand."""
    # Spend at the rate of supply, but make a stock that came all at once last.
    supply = max(stream[COARSE_ONLY] // max(stream[LABELS], 1.0), 1.0)
    limit = min(max(stream[FRESH], float(_USUAL_ROWS_A_LABEL)), float(MOST_ROWS_A_LABEL))
    rows = int(min(stream[WAITING], supply, limit))
    line = fitted_line(stream, float(rows))
    top = STACK + int(stream[WAITING])
    total = 0.0
    for position in range(top - rows, top):
        total += predict(line, stream[position])
        learn_score(stream, stream[position])
    stream[WAITING] -= rows
    stream[FRESH] = 0
    if rows == 0 or math.isnan(coarse):
        return 0.0, 0.0
    return total / rows - predict(line, coarse), line[2] + line[3]


@formula
def payoff(ground: float, correction: float, reach: float, cushion: float, mean: float) -> float:
    """The factor on one bet's wealth. The correction is cut to what the cushion can absorb."""
    at_risk = CUSHION_AT_RISK * cushion
    return (ground + correction * at_risk / max(reach, at_risk) + cushion) / (mean + cushion)


@formula
def _settle(stream: Floats, ground: float, correction: float, reach: float) -> float:
    total = 0.0
    for bet in range(len(CUSHIONS)):
        factor = payoff(ground, correction, reach, CUSHIONS[bet], stream[BOUND])
        wealth = stream[WEALTH + bet] * factor
        stream[WEALTH + bet] = wealth if wealth > _RUIN else 0.0
        total += stream[WEALTH + bet]
    return total


@formula
def _raise_bound(stream: Floats, total: float) -> None:
    """Newton's method on the logarithm of wealth, which is convex: no step passes the root."""
    for _ in range(20):
        if total < 1.001:
            return
        slope = 0.0
        for bet in range(len(CUSHIONS)):
            slope += stream[WEALTH + bet] / (stream[BOUND] + CUSHIONS[bet])
        step = total * math.log(total) / (stream[LABELS] * slope)
        total = 0.0
        for bet in range(len(CUSHIONS)):
            if stream[WEALTH + bet] > 0:
                dearer = math.log1p(step / (stream[BOUND] + CUSHIONS[bet]))
                stream[WEALTH + bet] *= math.exp(-stream[LABELS] * dearer)
                total += stream[WEALTH + bet]
        stream[BOUND] += step
