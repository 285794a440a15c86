"""The bets of `cuucb-bounded`. They are fixed beforehand, so their growth can be foretold.

An arm's loss is 1 − G on the unit scale. Its floor is the greatest mean loss that the bets have
ruled out. docs/proofs/bandits.md covers this file. A saved `Policy` holds these arrays, so a change
to their layout or to the bets needs a new format version.
"""

import math

import numpy as np

from cuinference.compiled import formula
from cuinference.kinds import Floats

# A bet is a cushion a, which sets its stake, and a weight λ on the coarse scores, with |λ| < a.
# The tables have a row a cushion. Any values would be valid: these are a heuristic choice.
_POWERS = np.arange(-6.0, 13.0)
CUSHIONS = 2.0**_POWERS
WEIGHTS = np.outer(np.minimum(0.75 * CUSHIONS, 1), np.array([-12, -8, -4, 0, 3, 6, 9, 12]) / 12)
SHARES = np.outer(1 / (1 + (_POWERS / 2) ** 2), [1, 1, 1, 8, 4, 4, 4, 4])
SHARES *= (1 - 1e-9) / SHARES.sum()  # The rest pays for all that is ever topped up.

# The floor rises once the total wealth reaches this, and stops before that is back to 1.
TRIGGER = 1.001
# Wealth is topped up to δ times this, since a bet that underflowed could never recover.
LEAST_WEALTH = 1e-30

# An arm's state is one array: its floor, the count and the sum of its coarse-only scores since the
# last label, and δ times each bet's share times its wealth against the floor.
FLOOR, WAITING, WAITING_SUM, WEALTH = range(4)
_COLUMNS = WEIGHTS.shape[1]


def new_bets(delta: float) -> Floats:
    return np.concatenate([np.zeros(WEALTH), delta * SHARES.ravel()])


@formula
def bet_on(bets: Floats, loss: float, coarse: float, labels: int, delta: float) -> float:
    """Take one pull, on the unit scale and with NaN for no label, and give the floor.

    `labels` counts this pull's label too.
    """
    if math.isnan(loss):
        bets[WAITING] += 1
        bets[WAITING_SUM] += coarse
    else:
        excess = coarse - bets[WAITING_SUM] / bets[WAITING] if bets[WAITING] else 0.0
        bets[WAITING] = bets[WAITING_SUM] = 0.0
        _settle(bets, loss, excess, delta * LEAST_WEALTH)
        _raise_floor(bets, labels, delta * LEAST_WEALTH)
    return float(bets[FLOOR])


@formula
def _settle(bets: Floats, loss: float, excess: float, least: float) -> None:
    for row in range(len(CUSHIONS)):
        stake = 1 / (CUSHIONS[row] + bets[FLOOR])
        for column in range(_COLUMNS):
            place = WEALTH + row * _COLUMNS + column
            factor = (CUSHIONS[row] + loss + WEIGHTS[row, column] * excess) * stake
            bets[place] = max(bets[place] * factor, least)


@formula
def _raise_floor(bets: Floats, labels: int, least: float) -> None:
    """Newton's method on the logarithm of wealth, which is convex: no step passes the root."""
    while True:
        total = slope = 0.0
        for row in range(len(CUSHIONS)):
            wealth = 0.0
            for column in range(_COLUMNS):
                wealth += bets[WEALTH + row * _COLUMNS + column]
            total += wealth
            slope += wealth / (CUSHIONS[row] + bets[FLOOR])
        if not total >= TRIGGER:
            return
        step = total * math.log(total) / (labels * slope)
        for row in range(len(CUSHIONS)):
            factor = math.exp(-labels * math.log1p(step / (CUSHIONS[row] + bets[FLOOR])))
            for column in range(_COLUMNS):
                place = WEALTH + row * _COLUMNS + column
                bets[place] = max(bets[place] * factor, least)
        bets[FLOOR] += step
