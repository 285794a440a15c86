"""Every way that the first rounds of an audit can fall, on benchmarks of a few cells."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np

from cuinference.audit.evidence.goal import Goal
from cuinference.audit.evidence.ledger import UNDRAWN, Ledger
from cuinference.audit.evidence.rounds import Proposal
from cuinference.audit.strategy.model import fit
from cuinference.audit.strategy.outlook import look_ahead
from cuinference.audit.strategy.plan import propose, wanted_cells
from cuinference.kinds import Floats

Strategy = Callable[[Ledger], Proposal | None]


def reckless(ledger: Ledger) -> Proposal:
    """Stake and deposit all that is allowed, and predict from the labels that came back first."""
    size = ledger.goal.arms + 1
    seen = np.nansum(ledger.scores) / ledger.scores.size
    predictions = np.linspace(0.7, 0.4, size)[:, None] + seen + np.zeros(ledger.goal.items)
    chances = np.full(predictions.shape, 0.4)
    chances[0, 0] = 0.7
    return Proposal(predictions, chances, np.full((size, size), 2.0), np.full((size, size), 0.3))


def partial(ledger: Ledger) -> Proposal:
    """The same, but the last item is never drawn."""
    proposal = reckless(ledger)
    proposal.chances[:, -1] = 0
    return proposal


def shipped(ledger: Ledger) -> Proposal | None:
    """The package's own strategy, in rounds of about two labels."""
    if not ledger.evidence.unsettled.any():
        return None
    model = fit(np.zeros((0, ledger.goal.arms, ledger.goal.items)), ledger)
    outlook = look_ahead(model, ledger)
    if not (wanted_cells(ledger, outlook.endings[0].hub) & (ledger.drawn_in == UNDRAWN)).any():
        return None
    return propose(model, ledger, outlook, asked=0, request=2)


@dataclass(frozen=True)
class Tiny:
    """`scores` is by arm and item. The cells in `given` are labelled from the start."""

    goal: Goal
    scores: list[list[float]]
    strategy: Strategy = field(repr=False)
    rounds: int
    same: list[list[int]] | None = None
    given: tuple[tuple[int, int], ...] = ()

    def start(self, kind: type[Ledger]) -> Ledger:
        known = np.full(np.shape(self.scores), np.nan)
        for arm, item in self.given:
            known[arm, item] = self.scores[arm][item]
        return kind(self.goal, known, None if self.same is None else np.array(self.same))

    def label(self, ledger: Ledger, least: float = 0) -> None:
        """Send back the labels of the drawn cells that score at least this."""
        scores = np.array(self.scores, dtype=float)
        arms, items = np.nonzero((ledger.drawn_in[:-1] >= 0) & (scores >= least))
        ledger.record(arms, items, scores[arms, items])

    def courses(self, ledger: Ledger) -> Iterator[tuple[float, Ledger]]:
        """Each outcome with its probability. Only the good labels have come back."""
        proposal = self.strategy(ledger) if len(ledger.rounds) < self.rounds else None
        if proposal is None:
            yield 1.0, ledger
            return
        for chance, keys in _keys(proposal.chances * (ledger.drawn_in == UNDRAWN)):
            after = deepcopy(ledger, {id(ledger.goal): ledger.goal})
            after.draw(proposal, keys)
            self.label(after, least=0.5)
            for rest, last in self.courses(after):
                yield chance * rest, last


def _keys(chances: Floats) -> Iterator[tuple[float, Floats]]:
    """A key matters only by which of its item's chances it is below."""
    spans = [list(pairwise(sorted({0, 1, *column}))) for column in chances.clip(0, 1).T.tolist()]
    for chosen in product(*spans):
        yield math.prod(high - low for low, high in chosen), np.mean(chosen, axis=1)
