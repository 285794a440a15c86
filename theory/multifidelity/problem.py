"""What a cost bound is a function of."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from cuinference.arguments import finite, positive, probability
from cuinference.errors import InputError
from cuinference.kinds import Floats
from cuinference.multifidelity.instance import MultiFidelityInstance
from cuinference.multifidelity.thresholds import MFE_FACTOR
from theory.bound import NotApplicableError, Problem, Quantities
from theory.multifidelity.upper import effective_gaps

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

    @classmethod
    def checked(
        cls, instance: MultiFidelityInstance, delta: float | None, epsilon: float | None
    ) -> Self:
        return cls(
            instance,
            probability("delta", DEFAULT_DELTA if delta is None else delta),
            None if epsilon is None else positive("epsilon", epsilon),
        )

    def parameters(self) -> Sequence[str]:
        fidelities = range(self.instance.n_fidelities)
        costs, biases = ([f"{name}[{m}]" for m in fidelities] for name in ("costs", "bias_bounds"))
        return "delta", "epsilon", *costs, *biases[:-1]

    def varied(self, name: str, value: float) -> Self:
        if name == "delta":
            return replace(self, delta=probability(name, value), quick=True)
        if name == "epsilon":  # 0 asks for the best arm itself.
            return replace(self, epsilon=positive(name, value) if value else None, quick=True)
        field, fidelity, _ = re.split(r"[\[\]]", name)
        values = getattr(self.instance, field).copy()
        values[int(fidelity)] = finite(name, value)
        try:
            return replace(self, instance=replace(self.instance, **{field: values}), quick=True)
        except InputError:
            raise NotApplicableError(self._fault(field, int(fidelity))) from None

    def _fault(self, field: str, m: int) -> str:
        """What the model asks of one entry, in words that hold for every value that fails."""
        instance, name = self.instance, f"{field}[{m}]"
        if field == "costs":
            low, high = [0, *instance.costs.tolist(), math.inf][m : m + 3 : 2]
            asked = f"above {low:.6g}" + f" and below {high:.6g}" * (high < math.inf)
            return f"Costs must rise with the fidelity, so {name} must be {asked}."
        high, low = [math.inf, *instance.bias_bounds.tolist()][m : m + 3 : 2]
        bias = abs(instance.means[:, m] - instance.true_means).max()
        asked = f"at least the largest true bias there, {bias:.6g}"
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
            "effective_gap": self.effective_gaps(),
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
            "top_cost": instance.costs[-1],
        }
        both = {"bias": instance.means - instance.true_means[:, None]}
        return Quantities(
            {**values, **by_arm, **by_fidelity, **both},
            frozenset(by_arm | both),
            frozenset(by_fidelity | both),
        )

    def effective_gaps(self) -> Floats:
        try:
            return effective_gaps(self.instance, self.epsilon)
        except InputError as error:
            raise NotApplicableError(str(error)) from None
