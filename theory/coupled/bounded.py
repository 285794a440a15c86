"""The regret bound of `cuucb-bounded`, from the arms' moments. docs/proofs/bandits.md proves it.

Against the best arm's mean, the logarithm of a bet's wealth on a worse arm is a random walk that
drifts upward. Once it passes a level, that arm is dropped, and Wald's identity says how soon.
"""

import math

import numpy as np

from cuinference.coupled.arms import Arm
from cuinference.coupled.bets import CUSHIONS, SHARES, TRIGGER, WEIGHTS
from cuinference.coupled.instance import CoupledInstance
from cuinference.intervals.betting.scale import MARGIN
from cuinference.intervals.moments import ArmMoments
from cuinference.kinds import Floats, Numbers
from theory.coupled.assumptions import failed_assumptions

_LEAST_DELTA = 1e-270  # Below this, floats cannot hold a bet's wealth to full precision.


def regret_bounded(instance: CoupledInstance, horizon: float, delta: float) -> float:
    """Bounds the expected regret of `cuucb-bounded`. It is never above horizon × largest gap."""
    return shared_horizon(instance.gaps, pull_caps(instance, delta), horizon, delta)


def pulls_bounded(instance: CoupledInstance, horizon: float, delta: float) -> list[float | None]:
    """Bounds each arm's expected pulls, with None for a best arm."""
    pulls = np.minimum(pull_caps(instance, delta) + delta * horizon, horizon)
    return [n if gap else None for n, gap in zip(pulls.tolist(), instance.gaps, strict=True)]


def shared_horizon(gaps: Floats, caps: Floats, horizon: float, delta: float) -> float:
    """The regret when the worst arms take their caps first, and the whole of a run that fails."""
    thresholds = np.append(gaps, 0.0)
    excesses = np.maximum(gaps - thresholds[:, None], 0)
    failures = delta * horizon * (gaps.max() - thresholds)
    finite = np.minimum(caps, 2 * horizon)  # Still true, and too large to pass for informative.
    return float((thresholds * horizon + excesses @ finite + failures).min())


def pull_caps(instance: CoupledInstance, delta: float) -> Floats:
    """Each arm's expected pulls while a best arm's index holds, at most. It may be infinite."""
    caps = caps_by_bet(instance, level(delta))
    clipped = {each.arm for each in failed_assumptions(instance) if each.assumption == "4.1"}
    # The moments of clipped scores are not known, and a bet of weight 0 does not need them.
    usable = np.array([(WEIGHTS == 0) | (arm.name not in clipped) for arm in instance.arms])
    return np.asarray(
        caps.min(axis=(1, 2), where=usable & (delta >= _LEAST_DELTA), initial=math.inf)
    )


def level(delta: float) -> Floats:
    """L: the logarithm of wealth at which each bet is enough to raise the floor."""
    return np.asarray(np.log(TRIGGER / SHARES) - math.log(delta))


def caps_by_bet(instance: CoupledInstance, levels: Floats) -> Floats:
    """The cap that each bet gives, by arm, cushion and weight."""
    rival = rival_loss(instance)
    return np.array([_caps_of_arm(instance, arm, rival, levels) for arm in instance.arms])


def _caps_of_arm(instance: CoupledInstance, arm: Arm, rival: float, levels: Floats) -> Floats:
    high, span, cushions = instance.value_range[1], instance.span, CUSHIONS[:, None]
    loss = (high - arm.moments.ground_mean) / span
    if loss <= rival:
        return np.full(WEIGHTS.shape, math.inf)
    rows = 1 / arm.ground_fraction - 1
    with np.errstate(over="ignore", invalid="ignore"):  # Coarse scores may be far out of range.
        first, short, long = (
            drift(cushions, WEIGHTS, loss, block_variance(arm.moments, WEIGHTS, r) / span**2, rival)
            for r in (0, math.floor(rows), math.ceil(rows))
        )
    rate = short + float(rows % 1) * (long - short)
    head_start = first - np.maximum(short - long, 0)
    climb = levels + largest_step(cushions, WEIGHTS, rival) - head_start
    labels = np.divide(climb, rate, out=np.full(rate.shape, math.inf), where=rate > 0)
    return np.asarray(2 + labels / float(arm.ground_fraction))


def rival_loss(instance: CoupledInstance) -> float:
    """The best mean loss, plus the most by which two floors can differ while their indices tie."""
    rounding = 16 * np.spacing(np.abs(instance.value_range).max())
    return float(instance.value_range[1] - instance.means.max() + rounding) / instance.span + MARGIN


def block_variance(moments: ArmMoments, weight: Numbers, rows: int) -> Numbers:
    """Of a label that is corrected by so many coarse-only rows. With none it stands as it is."""
    if not rows:
        return moments.ground_variance
    noise = weight * moments.coarse_variance * (1 + 1 / rows)
    return np.maximum(moments.ground_variance + weight * (noise - 2 * moments.covariance), 0)


def drift(
    cushion: Numbers, weight: Numbers, loss: float, variance: Numbers, rival: float
) -> Floats:
    """The least mean step of any law with these moments: that of one with two values."""
    fall = loss + np.abs(weight)
    rise, stake = variance / fall, 1 / (cushion + rival)
    down, up = (np.log1p(stake * (loss - rival + move)) for move in (-fall, rise))
    return np.asarray((rise * down + fall * up) / (rise + fall))


def largest_step(cushion: Numbers, weight: Numbers, rival: float) -> Floats:
    return np.asarray(np.log1p((1 + np.abs(weight) - rival) / (cushion + rival)))
