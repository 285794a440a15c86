"""What an index knows of each arm: how a pull changes that, and which values it can take.

A saved `Policy` holds these arrays, so a change to their layout needs a new format version.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from cuinference.compiled import formula
from cuinference.coupled import bets as fixed
from cuinference.intervals.betting import fit, stream
from cuinference.intervals.betting.index import new_index_state, update_index
from cuinference.intervals.moments import CoupledMoments, add_row
from cuinference.kinds import Floats, Integers

LARGEST_COARSE = 1e100
_ROUNDING = 1 + 1e-6


class Setting(NamedTuple):
    """What an algorithm is told before it starts. Ground scores lie in [low, high]."""

    arms: int
    horizon: int
    low: float
    high: float
    delta: float
    sd_ratio_bound: float


class State(NamedTuple):
    """A row an arm."""

    counts: Integers  # pulls, ground pulls, and the ground fraction's numerator and denominator
    moments: Floats
    coefficients: Floats  # base, root, linear
    bets: Floats  # Its layout is the memory's.


def initial_state(memory: "Memory", setting: Setting, fractions: Sequence[Fraction]) -> State:
    return State(
        np.array([[0, 0, f.numerator, f.denominator] for f in fractions], dtype=np.int64),
        np.zeros((len(fractions), len(CoupledMoments._fields))),
        np.array([[setting.high, 0.0, 0.0]] * len(fractions)),
        np.array([memory.new_bets(float(f), setting.delta) for f in fractions]),
    )


def require(holds: object, what: str) -> None:
    """Compiled code trusts the state, so a saved one is checked first."""
    if not holds:
        raise ValueError(f"it holds impossible {what}")


@formula
def _count(counts: Integers, arm: int, ground: float) -> None:
    counts[arm, 0] += 1
    counts[arm, 1] += not math.isnan(ground)


@formula
def learn_moments(
    setting: Setting, state: State, arm: int, ground: float, coarse: float
) -> CoupledMoments:
    _count(state.counts, arm, ground)
    # Dropping the row of a failed judge would select rows by their scores. A constant does not.
    coarse = setting.low if math.isnan(coarse) else coarse
    s = state.moments
    before = CoupledMoments(
        s[arm, 0], s[arm, 1], s[arm, 2], s[arm, 3], s[arm, 4],
        s[arm, 5], s[arm, 6], s[arm, 7], s[arm, 8],
    )  # fmt: skip
    # A row changes one part of the moments. Keeping only that spares the arithmetic of the other.
    if math.isnan(ground):
        m = CoupledMoments(*(before[:6] + add_row(before, math.nan, coarse)[6:]))
        s[arm, 6], s[arm, 7], s[arm, 8] = m[6:]
    else:
        m = CoupledMoments(*(add_row(before, ground, coarse)[:6] + before[6:]))
        s[arm, 0], s[arm, 1], s[arm, 2], s[arm, 3], s[arm, 4], s[arm, 5] = m[:6]
    return m


def _recall_moments(setting: Setting, state: State, arm: int) -> CoupledMoments:
    pulls, n_ground = state.counts[arm, :2].tolist()
    m = CoupledMoments(*state.moments[arm].tolist())
    require((m.n_ground, m.n_coarse_only) == (n_ground, pulls - n_ground), "counts")
    largest = max(abs(setting.low), abs(setting.high))
    slack, reach = 1e-9 * largest, _ROUNDING * max(LARGEST_COARSE, largest)
    variances = m.ground_variance, m.paired_coarse_variance, m.coarse_variance
    require(min(variances) >= 0, "variances")
    ground_sd, paired_sd, lone_sd = map(math.sqrt, variances)
    room = (setting.high + slack - m.ground_mean) * (m.ground_mean + slack - setting.low)
    require(
        (m.ground_variance <= _ROUNDING * room if n_ground else not any(m))
        and (m.n_coarse_only or not any(m[6:]))
        and max(abs(m.paired_coarse_mean), abs(m.coarse_mean), paired_sd, lone_sd) <= reach
        and abs(m.covariance) <= _ROUNDING * (ground_sd + 1e-150) * (paired_sd + 1e-150),
        "moments",
    )
    return m


@formula
def _learn_bet(setting: Setting, state: State, arm: int, ground: float, coarse: float) -> float:
    _count(state.counts, arm, ground)
    span = setting.high - setting.low
    return update_index(state.bets[arm], (ground - setting.low) / span, coarse)


def _recall_bet(setting: Setting, state: State, arm: int) -> float:
    (pulls, n_ground), bet = state.counts[arm, :2].tolist(), state.bets[arm]
    counts, means, squares = bet[: fit.CROSS].reshape(4, 3).T
    labels, pairs, paired_scores, scores = counts
    alone, fresh, waiting = bet[[stream.COARSE_ONLY, stream.FRESH, stream.WAITING]]
    require(
        all(n >= 0 and n % 1 == 0 for n in (*counts, alone, fresh, waiting))
        and paired_scores == pairs <= labels == n_ground
        and pairs <= scores <= pairs + alone - waiting
        and fresh <= alone <= pulls - n_ground
        and waiting <= len(bet) - stream.STACK,
        "counts",
    )
    coarse = [*means[2:], bet[fit.LEAST], bet[fit.GREATEST], *bet[stream.STACK :]]
    require(
        (abs(means[:2] - 0.5) <= _ROUNDING / 2).all()
        and (squares >= 0).all()
        and (squares[:2] <= counts[:2]).all()
        and abs(bet[fit.CROSS]) <= pairs * 2 * LARGEST_COARSE
        and bet[fit.LEAST] <= bet[fit.GREATEST]
        and np.abs(coarse).max() <= _ROUNDING * LARGEST_COARSE,
        "moments",
    )
    wealth = bet[stream.WEALTH : stream.STACK]
    require(bet[stream.BOUND] >= 0 and ((wealth >= 0) & (wealth < 2)).all(), "wealth")
    return update_index(bet, math.nan, math.nan)  # A row with no score changes nothing.


@formula
def _learn_floor(setting: Setting, state: State, arm: int, ground: float, coarse: float) -> float:
    _count(state.counts, arm, ground)
    low, high = setting.low, setting.high
    # Clipping, and a constant for a failed judge, treat paired and coarse-only rows alike.
    score = (min(coarse, high) - low) / (high - low) if coarse > low else 0.0
    loss = (high - ground) / (high - low)
    return fixed.bet_on(state.bets[arm], loss, score, state.counts[arm, 1], setting.delta)


def _recall_floor(setting: Setting, state: State, arm: int) -> float:
    (pulls, n_ground, top, bottom), bets = state.counts[arm].tolist(), state.bets[arm]
    floor, waiting, total = bets[: fixed.WEALTH].tolist()
    last_label = math.ceil(Fraction((n_ground - 1) * bottom, top)) + 1 if pulls else 0
    require(waiting == pulls - last_label and 0 <= total <= waiting, "counts")
    wealth = bets[fixed.WEALTH :]
    require(0 <= floor <= 2 and wealth.min() >= 0 and wealth.sum() < 2, "wealth")
    return float(floor)


class Memory(NamedTuple):
    """One way to sum an arm's pulls up, in the part of the state called `part`.

    `learn` takes a pull, with NaN for a score that it lacks, and gives the new summary. `recall`
    gives the summary of a saved state, or raises `ValueError` if no pulls could have led to it.
    `new_bets` gives an arm's first bets, from its ground fraction and δ.
    """

    part: str
    learn: Callable[[Setting, State, int, float, float], Any]
    recall: Callable[[Setting, State, int], Any]
    new_bets: Callable[[float, float], Floats] = new_index_state


MOMENTS = Memory("moments", learn_moments, _recall_moments)
BET = Memory("bets", _learn_bet, _recall_bet)
FLOOR = Memory("bets", _learn_floor, _recall_floor, lambda _, delta: fixed.new_bets(delta))
