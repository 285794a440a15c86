"""The least regret, for each unit of log T, on an instance whose arms have finitely many outcomes.

Under rule (2), an average pull tells an arm's law P from another law Q by the divergence

    α KL(P, Q) + (1 − α) KL(P's coarse scores, Q's coarse scores).

A policy must gather log T of it against every Q that would make the arm the best. The nearest such
Q, the arm's rival, reweights P's outcomes and may add some with the top ground score.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from cuinference.coupled.arms import FiniteArm, PlainArm
from cuinference.coupled.instance import CoupledInstance
from cuinference.kinds import Floats, Integers

_TINY = 1e-100  # Stands for 0 in a divisor. Its square is still a float.
_EDGE = 1 - 1e-12
_ROUNDING = 1e-14  # Of a sum of probabilities.
# A rival's mean is nearer the top than is asked, by this share, so rounding leaves it no shorter.
_OVERSHOOT = 3 * _ROUNDING
_MOST_STEPS = 100


@dataclass(frozen=True)
class Rival:
    """A law with a higher ground mean than an arm's, and its divergence from that arm for a pull.

    It gives `probabilities` to the arm's `outcomes`, and `added` to the top ground score beside
    each of the arm's coarse scores, in increasing order of those.
    """

    outcomes: Floats
    probabilities: Floats
    added: Floats
    divergence: float


def regret_constant(instance: CoupledInstance) -> float | None:
    """Σ gap / divergence over the worse arms, or None if one of them has no finite law."""
    pulls = least_pulls(instance)
    return None if pulls is None else float(instance.gaps @ pulls)


def least_pulls(instance: CoupledInstance) -> Floats | None:
    """Each arm's least expected pulls for each unit of log T, and 0 for a best arm."""
    high, best = instance.value_range[1], math.nextafter(instance.means.max(), math.inf)
    pulls = np.zeros(len(instance.arms))
    for index in np.flatnonzero(instance.gaps):
        arm = instance.arms[index]
        law = arm.as_pairs if isinstance(arm, PlainArm) else arm
        if not isinstance(law, FiniteArm):
            return None
        if best < high:  # No law beats an arm that always scores the top.
            pulls[index] = 1 / (nearest_rival(law, best, high).divergence or math.inf)
    return pulls


def nearest_rival(arm: FiniteArm, mean: float, high: float) -> Rival:
    """The law of least divergence whose ground scores are at most `high`, with this higher mean."""
    from scipy.optimize import brentq

    possible = arm.probabilities > 0
    outcomes, p = arm.outcomes[possible], arm.probabilities[possible]
    # Their mean is 1 under the rival.
    shortfalls = (high - outcomes[:, 0]) / (high - mean) * (1 + _OVERSHOOT)
    _, groups = np.unique(outcomes[:, 1], return_inverse=True)
    coarse = np.bincount(groups, p).astype(float)
    problem = _Problem(p, shortfalls, groups, coarse, float(arm.ground_fraction))

    @cache
    def excess(tilt: float) -> float:
        """The Lagrange dual's slope, which falls."""
        q = problem.reweighted(tilt)
        return float(q @ (shortfalls - 1) - problem.lack(q, tilt).sum())

    if excess(0.0) <= 0:  # The gap is lost in rounding.
        return Rival(outcomes, p, np.zeros_like(problem.coarse), 0.0)
    tilt = _EDGE
    if excess(tilt) < 0:  # A small ground fraction puts the root at a kink, many halvings from 1.
        tilt = brentq(excess, 0, _EDGE, xtol=_TINY, rtol=1e-15, maxiter=1000)
    q, added = problem.completed(tilt)
    return Rival(outcomes, q, added, problem.divergence(q, added))


@dataclass(frozen=True)
class _Problem:
    """The outcomes' probabilities `p`, and those of the `coarse` scores that `groups` index.

    With a Lagrange multiplier `tilt` for the mean, the least is at q = α p / (tilt shortfall + t).
    Each coarse score has its own t ≥ 0, and only one with t = 0 gains the top ground score.
    """

    p: Floats
    shortfalls: Floats
    groups: Integers
    coarse: Floats
    fraction: float

    def reweighted(self, tilt: float) -> Floats:
        return self.fraction * self.p / (tilt * self.shortfalls + self._offsets(tilt)[self.groups])

    def lack(self, q: Floats, tilt: float) -> Floats:
        """How much of the top ground score each coarse score would gain at this tilt."""
        wanted = (1 - self.fraction) * self.coarse / (1 - tilt)
        return np.maximum(wanted - np.bincount(self.groups, q), 0)

    def completed(self, tilt: float) -> tuple[Floats, Floats]:
        """A law that reaches the mean, whatever error is left in the tilt."""
        q = self.reweighted(tilt)
        q /= max(1.0, q.sum(), q @ self.shortfalls)
        # What is left goes to the coarse scores that it helps most, in proportion to their lack.
        lack = self.lack(q, tilt)
        shares = lack / lack.sum() if lack.any() else self.coarse
        left = 1 - q.sum()
        return q, shares * (left if left > _ROUNDING else 0.0)

    def divergence(self, q: Floats, added: Floats) -> float:
        paired = _relative_entropy(self.p, q) + added.sum()
        alone = _relative_entropy(self.coarse, np.bincount(self.groups, q) + added)
        return float(self.fraction * paired + (1 - self.fraction) * alone)

    def _offsets(self, tilt: float) -> Floats:
        """Solves (1 − α) H(t) = α (1 − tilt − t), with H the harmonic mean of tilt shortfall + t.

        H is concave and rises, so Newton's steps from 0 rise to the root and never pass it.
        """
        alpha, given = self.fraction, self.p / self.coarse[self.groups]
        t = np.full_like(self.coarse, _TINY)
        for _ in range(_MOST_STEPS):
            inverse = 1 / (tilt * self.shortfalls + t[self.groups])
            harmonic = 1 / np.bincount(self.groups, given * inverse)
            slope = np.bincount(self.groups, given * inverse**2) * harmonic**2
            step = (alpha * (1 - tilt - t) - (1 - alpha) * harmonic) / (alpha + (1 - alpha) * slope)
            t += np.maximum(step, 0)
            if (step <= 1e-8 * t).all():  # The error is now about the square of that.
                break
        return t


def _relative_entropy(p: Floats, q: Floats) -> float:
    """Σ p log(p / q) + q − p. No term is negative, so a small gap's square is not lost."""
    ratio = q / p
    return float(p @ (ratio - 1 - np.log(ratio)))
