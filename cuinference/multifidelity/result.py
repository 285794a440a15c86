"""The outcome of one search for the best arm."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from cuinference.compiled import formula
from cuinference.display import Cell, Result, Summary, number
from cuinference.kinds import Floats, Guarantee, Integers

Status: TypeAlias = Literal["running", "identified", "near-optimal", "cost-cap"]
ROWS_SHOWN = 20


@formula
def total_cost(costs: Floats, pulls: Floats) -> float:
    """The cost of `pulls[m]` pulls at each fidelity. Caps and results round alike through this."""
    total = 0.0
    for m in range(len(costs)):
        total += costs[m] * pulls[m]
    return total


@dataclass(frozen=True, eq=False)
class SearchResult(Result):
    """What a search has found, and what it cost.

    `arms` are those not ruled out, and `best` is the only one, or None while there are several.
    `pulls` is indexed by arm and fidelity. An eliminated arm left after `exit_rounds[arm]` rounds
    at fidelity `exit_fidelities[arm]`; both are −1 for other arms, and MF-GRAD eliminates none.
    `caveat` says why there is no guarantee, or on what unproved claim it rests.
    """

    algorithm: str
    guarantee: Guarantee
    delta: float
    epsilon: float | None
    status: Status
    best: int | None
    arms: tuple[int, ...]
    cost: float
    pulls: Integers
    exit_fidelities: Integers
    exit_rounds: Integers
    caveat: str = ""
    uses_spreads: bool = field(default=False, repr=False)

    def summary(self) -> Summary:
        kept = set(self.arms)
        latest_first = np.lexsort((-self.exit_rounds, -self.exit_fidelities)).tolist()
        order = [*self.arms, *(arm for arm in latest_first if arm not in kept)]
        rows: list[list[Cell]] = [
            [arm, "kept" if arm in kept else self._exit(arm), *self.pulls[arm].tolist()]
            for arm in order[:ROWS_SHOWN]
        ]
        notes = [self._promise()]
        if len(order) > ROWS_SHOWN:
            notes.append(f"The {ROWS_SHOWN} arms that lasted longest are shown, of {len(order):,}.")
        return Summary(
            f"{self.algorithm}: {self._headline()}, at a cost of {number(self.cost)}",
            ["arm", "outcome", *(f"pulls at {m}" for m in range(self.pulls.shape[1]))],
            rows,
            notes,
        )

    def _exit(self, arm: int) -> str:
        if self.exit_rounds[arm] < 0:
            return "ruled out"
        return f"left at fidelity {self.exit_fidelities[arm]}"

    def _headline(self) -> str:
        count = f"{len(self.arms):,} arms"
        return {
            "running": f"still running with {count}",
            "identified": f"arm {self.best} is best",
            "near-optimal": f"{count} are within {self.epsilon} of the best",
            "cost-cap": f"the cost cap ended the search with {count} left",
        }[self.status]

    def _promise(self) -> str:
        if self.guarantee == "none":
            return f"Guarantee: none. {self.caveat}"
        close = ", and every arm kept is within ε of it" if self.status == "near-optimal" else ""
        biases = "spreads" if self.uses_spreads else "bounds"
        return (
            f"Guarantee: anytime. With probability at least 1 − {self.delta:g} the best arm is "
            f"never ruled out{close}, if the declared variance and bias {biases} hold. "
            f"{self.caveat}"
        ).rstrip()
