"""What a cost bound is a function of."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from cuinference.arguments import finite, positive, probability
from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.multifidelity.instance import MultiFidelityInstance
from cuinference.multifidelity.thresholds import MFE_FACTOR
from theory.bound import NotApplicableError, Problem, Quantities
from theory.multifidelity.upper import effective_gaps
from theory.search import Ladder, round_up

DEFAULT_DELTA = 0.01


@dataclass(frozen=True)
class MultiFidelityProblem(Problem):
    """If `quick`, C* is found to nine digits in place of twelve, in a small part of the time."""

    instance: MultiFidelityInstance
    delta: float = DEFAULT_DELTA
    epsilon: float | None = None
    mfe_factor: float = MFE_FACTOR
    quick: bool = False

    measure = "cost"
    terms: ClassVar = {
        "fidelity": "one way to measure an arm. Cheap ones are biased, and the top one is exact.",
        "cost": "all that a search spends on pulls before it names an arm.",
        "δ": "the chance that a search may be wrong, or spend more than its upper bound.",
        "ε": "how far below the best an arm may be and still count as right.",
        "se, mfe, iise": "successive elimination at the top fidelity alone; staying long at each "
        "fidelity; and moving up once that is cheaper. iise-gamma also trusts the bias spreads.",
        "theorems and lemmas": "they are from the paper “Multi-Fidelity Best-Arm Identification”.",
    }

    @classmethod
    def checked(
        cls,
        instance: MultiFidelityInstance,
        delta: float | None,
        epsilon: float | None,
        *,
        quick: bool = False,
    ) -> Self:
        return cls(
            instance,
            probability("delta", DEFAULT_DELTA if delta is None else delta),
            None if epsilon is None else positive("epsilon", epsilon),
            quick=quick,
        )

    @property
    def most_points(self) -> int:
        return max(40_000_000 // self.instance.means.size, 1)

    def ladders(self) -> Mapping[str, Ladder | None]:
        # Far above both the gaps and the noise, one pull of each arm is enough.
        scale = max(self.instance.gaps.max(), math.sqrt(self.instance.variance))
        power = math.ceil(math.log10(scale))
        return {
            "epsilon": Ladder(float(f"1e{power - 6}"), float(f"1e{power + 2}")),
            "budget": None,
        }

    def describe(self, but: str = "") -> str:
        parts = {"delta": ("δ", self.delta), "epsilon": ("ε", self.epsilon)}
        shown = [f"{s} = {value:g}" for name, (s, value) in parts.items() if value and name != but]
        return listed(shown) or "no ε"

    def parameters(self) -> Sequence[str]:
        fidelities = range(self.instance.n_fidelities)
        costs, biases = ([f"{name}_{m}" for m in fidelities] for name in ("cost", "bias_bound"))
        return "delta", "epsilon", *costs, *biases[:-1]

    def varied(self, name: str, value: float) -> Self:
        if name == "delta":
            return replace(self, delta=probability(name, value))
        if name == "epsilon":  # 0 asks for the best arm itself.
            return replace(self, epsilon=positive(name, value) if value else None)
        entry, _, fidelity = name.rpartition("_")
        field = f"{entry}s"
        values = getattr(self.instance, field).copy()
        values[int(fidelity)] = finite(name, value)
        try:
            return replace(self, instance=replace(self.instance, **{field: values}))
        except InputError:
            raise NotApplicableError(self._fault(name, int(fidelity))) from None

    def _fault(self, name: str, m: int) -> str:
        """What the model asks of one entry, in words that hold for every value that fails."""
        instance = self.instance
        if name == f"cost_{m}":
            low, high = [0, *instance.costs.tolist(), math.inf][m : m + 3 : 2]
            asked = f"above {low:.6g}" + f" and below {high:.6g}" * (high < math.inf)
            return f"Costs must rise with the fidelity, so {name} must be {asked}."
        high, low = [math.inf, *instance.bias_bounds.tolist()][m : m + 3 : 2]
        bias = abs(instance.means[:, m] - instance.true_means).max()
        asked = f"at least the largest true bias there, {round_up(bias, 6):.6g}"
        if bias <= low:
            asked = f"above the next fidelity's, {low:.6g}"
        before = f", and below the previous fidelity's, {high:.6g}" * (high < math.inf)
        return f"{name} must be {asked}{before}."

    def settings(self) -> dict[str, Any]:
        return {"delta": self.delta, "epsilon": self.epsilon}

    def notes(self) -> tuple[str, ...]:
        note = (
            "This instance's noise is not Gaussian with the stated variance. The lower bounds "
            "describe the Gaussian instance with the same means, and do not bind runs on this one."
        )
        return () if self.instance.is_gaussian else (note,)

    def quantities(self) -> Quantities:
        instance = self.instance
        by_arm = {
            "gap": instance.gaps,
            "effective_gap": instance.gaps
            if self.is_endless
            else effective_gaps(instance, self.epsilon),
            "mean": instance.true_means,
        }
        by_fidelity = {
            "cost": instance.costs,
            "bias_bound": instance.bias_bounds,
            "bias_spread": instance.spreads,
        }
        values = {
            "delta": self.delta,
            "epsilon": self.epsilon or 0.0,
            "arms": instance.n_arms,
            "fidelities": instance.n_fidelities,
            "variance": instance.variance,
            "top_cost": float(instance.costs[-1]),
        }
        both = {"bias": instance.means - instance.true_means[:, None]}
        return Quantities(
            {**values, **by_arm, **by_fidelity, **both},
            frozenset(by_arm | both),
            frozenset(by_fidelity | both),
        )

    @property
    def is_endless(self) -> bool:
        """Whether arms tie for best, with no ε to end the search."""
        return self.epsilon is None and int((self.instance.gaps == 0).sum()) > 1
