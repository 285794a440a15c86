"""Theorem 5.3 and Lemma B.3 as numbers, with every lower-order term and for any delta.

The two proofs are one argument. With probability 1 - 2 delta the radii of an arm and of the best
arm hold, and then the arm is dropped once it has (32 V / gap^2 + c B / gap) L ground scores. Here
L bounds the radius's logarithm over the whole run, and V, B and c depend on the index.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cuinference.coupled.instance import CoupledInstance
from cuinference.intervals.estimators import optimal_variance


@dataclass(frozen=True)
class ArmTerms:
    """What the bounds need to know of an arm. `variance` is V* or the ground variance."""

    gap: float
    ground_fraction: float
    variance: float


@dataclass(frozen=True)
class Theorem:
    """The constants, for each unit of `log_bound(horizon, delta)`."""

    log_bound: Callable[[float, float], float]
    variance_constant: float
    range_constant: float
    root_constant: float
    free_range_constant: float
    absorbed_pulls: float  # The extra pulls that `free_range_constant` already pays for.


def _coupled_log_bound(horizon: float, delta: float) -> float:
    """Bounds L_t at fewer than `horizon` pulls. It is 4 log(2T) when delta = 1 / T."""
    return math.log(16) + 3 * math.log(horizon) - math.log(delta)


def _ground_log_bound(horizon: float, delta: float) -> float:
    return math.log(20) + 2 * math.log(horizon) - math.log(delta)


COUPLED = Theorem(_coupled_log_bound, 128 / 4, 128 / 4, 23 / 2, 132 / 4, absorbed_pulls=4)
GROUND_ONLY = Theorem(_ground_log_bound, 32, 16, 2 * math.sqrt(32), 16, absorbed_pulls=0)


@dataclass(frozen=True)
class RegretBounds:
    """A theorem on an instance. `reach` is (1 + gamma) b, or b without coarse scores."""

    theorem: Theorem
    arms: Sequence[ArmTerms]
    span: float
    reach: float

    @property
    def complexity(self) -> float:
        """C_alpha, or C'_alpha."""
        return sum(arm.variance / arm.ground_fraction for arm in self.arms)

    def pulls(self, arm: ArmTerms, horizon: float, delta: float) -> float:
        """Bounds the expected pulls of an arm that is not the best: bound (14) or (16)."""
        theorem = self.theorem
        by_variance = theorem.variance_constant * arm.variance / arm.gap
        labels = (by_variance + theorem.range_constant * self.reach) / arm.gap
        threshold = labels * theorem.log_bound(horizon, delta) / arm.ground_fraction
        return threshold + extra_pulls(horizon, delta)

    def gap_dependent(self, horizon: float, delta: float) -> float:
        worse = (arm for arm in self.arms if arm.gap > 0)
        return math.fsum(arm.gap * self.pulls(arm, horizon, delta) for arm in worse)

    def root_term(self, horizon: float, delta: float) -> float:
        log_bound = self.theorem.log_bound(horizon, delta)
        return self.theorem.root_constant * math.sqrt(self.complexity * horizon * log_bound)

    def gap_free(self, horizon: float, delta: float) -> float:
        theorem = self.theorem
        scarcity = sum(1 / arm.ground_fraction for arm in self.arms)
        by_range = theorem.free_range_constant * self.reach * scarcity
        unpaid = extra_pulls(horizon, delta) - theorem.absorbed_pulls
        return (
            self.root_term(horizon, delta)
            + by_range * theorem.log_bound(horizon, delta)
            + unpaid * self.span * (len(self.arms) - 1)
        )

    def gaussian_constant(self) -> float:
        """Σ 2V / (αΔ): the least regret for each unit of log T, were the scores Gaussian."""
        worse = (arm for arm in self.arms if arm.gap > 0)
        return math.fsum(2 * arm.variance / arm.ground_fraction / arm.gap for arm in worse)


def extra_pulls(horizon: float, delta: float) -> float:
    """Two for rounding, and the whole run should either of two arms' radii fail."""
    return 2 + 2 * delta * horizon


@functools.lru_cache(maxsize=1)
def regret_bounds(instance: CoupledInstance) -> tuple[RegretBounds, RegretBounds]:
    """Theorem 5.3 and Lemma B.3 on an instance, as functions of the horizon and delta."""
    coupled, alone = [], []
    for arm, gap in zip(instance.arms, instance.gaps, strict=True):
        fraction = float(arm.ground_fraction)
        reduced = float(optimal_variance(arm.moments, fraction))
        coupled.append(ArmTerms(float(gap), fraction, reduced))
        alone.append(ArmTerms(float(gap), fraction, arm.moments.ground_variance))
    span = instance.span
    return (
        RegretBounds(COUPLED, coupled, span, (1 + instance.sd_ratio_bound) * span),
        RegretBounds(GROUND_ONLY, alone, span, span),
    )
