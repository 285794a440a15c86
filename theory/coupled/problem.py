"""What a regret bound is a function of."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from cuinference.arguments import probability, whole
from cuinference.coupled.feedback import DEFAULT_HORIZON
from cuinference.coupled.instance import CoupledInstance
from cuinference.display import listed, number
from cuinference.intervals.estimators import optimal_variance
from cuinference.intervals.moments import ArmMoments
from cuinference.kinds import Floats
from theory.bound import Problem, Quantities
from theory.coupled.assumptions import harmless_failures, taken_on_trust
from theory.search import Ladder

PAPER = "“Learning with Coupled Uncertainty”"
LONGEST_HORIZON = 10**18


@dataclass(frozen=True)
class CoupledProblem(Problem):
    """`delta` is the index's error rate for one arm: `fixed_delta`, or else 1 / horizon."""

    instance: CoupledInstance
    horizon: int = DEFAULT_HORIZON
    fixed_delta: float | None = None

    measure = "expected regret"
    terms: ClassVar = {
        "regret": "the score lost over all rounds by not always pulling the best arm.",
        "horizon": "the number of rounds.",
        "ground fraction": "the share of an arm's pulls that get the expensive, trusted score.",
        "δ": "the chance that an algorithm's confidence bound on one arm ever fails.",
        "theorems and lemmas": f"those with numbers are from the paper {PAPER}.",
    }

    @classmethod
    def checked(cls, instance: CoupledInstance, horizon: float | None, delta: float | None) -> Self:
        problem = cls(instance) if horizon is None else cls(instance).varied("horizon", horizon)
        return problem if delta is None else problem.varied("delta", delta)

    @property
    def delta(self) -> float:
        return self.fixed_delta or 1 / self.horizon

    @property
    def most_points(self) -> int:
        return 300_000 // len(self.instance.arms)

    def ladders(self) -> Mapping[str, Ladder | None]:
        # Down to a fraction that leaves about a hundred ground scores in all.
        digits = min(max(math.ceil(math.log10(self.horizon)) - 2, 3), 6)
        return {
            "horizon": Ladder(2, LONGEST_HORIZON, whole=True),
            "ground_fraction": Ladder(float(f"1e-{digits}"), 1.0),
        }

    def describe(self, but: str = "") -> str:
        fractions = {float(arm.ground_fraction) for arm in self.instance.arms}
        parts = {
            "horizon": f"{number(self.horizon)} rounds",
            "ground_fraction": f"a ground fraction of {min(fractions):.4g}"
            + f" to {max(fractions):.4g}" * (len(fractions) > 1),
            "delta": f"δ = {self.fixed_delta:.4g}" if self.fixed_delta else "δ = 1/horizon",
        }
        return listed(words for name, words in parts.items() if name != but)

    def parameters(self) -> Sequence[str]:
        return "horizon", "delta", "ground_fraction"

    def varied(self, name: str, value: float) -> Self:
        if name == "horizon":
            return replace(self, horizon=whole(name, value, least=2, most=LONGEST_HORIZON))
        if name == "delta":
            return replace(self, fixed_delta=probability(name, value))
        return replace(self, instance=self.instance.revised(ground_fraction=value))

    def settings(self) -> dict[str, Any]:
        return {"horizon": self.horizon, "delta": self.fixed_delta}

    def notes(self) -> tuple[str, ...]:
        instance = self.instance
        return *harmless_failures(instance), *taken_on_trust(instance), *instance.notes

    def quantities(self) -> Quantities:
        by_arm = _by_arm(self.instance)
        values = {
            "horizon": float(self.horizon),
            "delta": self.delta,
            "arms": len(self.instance.arms),
            "span": self.instance.span,
            "sd_ratio_bound": self.instance.sd_ratio_bound,
        }
        return Quantities({**values, **by_arm}, frozenset(by_arm))


def correlation(moments: ArmMoments) -> float | None:
    """None if either score is constant."""
    scale = math.sqrt(moments.ground_variance) * math.sqrt(moments.coarse_variance)
    return moments.covariance / scale if scale else None


@functools.lru_cache(maxsize=1)
def _by_arm(instance: CoupledInstance) -> dict[str, Floats]:
    arms = [(arm.moments, float(arm.ground_fraction)) for arm in instance.arms]
    return {
        "gap": instance.gaps,
        "mean": instance.means,
        "variance": np.array([moments.ground_variance for moments, _ in arms]),
        "reduced_variance": np.array([optimal_variance(*arm) for arm in arms]),
        "coarse_variance": np.array([moments.coarse_variance for moments, _ in arms]),
        "correlation": np.array([correlation(moments) or 0.0 for moments, _ in arms]),
        "ground_fraction": np.array([fraction for _, fraction in arms]),
    }
