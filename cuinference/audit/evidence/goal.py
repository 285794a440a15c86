"""Which leads must be shown, how the chance of error is shared among them, and what follows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cuinference.kinds import Booleans, Floats

TIE = 1e-9  # An arm may pass with this share of the range lacking, so that rounding fails no tie.


@dataclass(frozen=True)
class Goal:
    """Find an arm within `tolerance` of the best, or test each arm against a `reference` arm.

    An arm passes if its mean is at least the reference's, plus `level`, less `tolerance`.
    """

    arms: int
    items: int
    tolerance: float
    error: float
    reference: int | None = None
    level: float = 0.0

    @cached_property
    def tested(self) -> Booleans:
        """The arms that the verdict is about."""
        rows = np.arange(self.arms + 1)
        return np.array((rows < self.arms) & (rows != self.reference))

    @cached_property
    def pairs(self) -> Booleans:
        """The pairs that the verdict is about."""
        if self.reference is None:
            return np.outer(self.tested, self.tested) & ~np.eye(self.arms + 1, dtype=bool)
        return self.spokes(self.reference)

    @cached_property
    def margins(self) -> Floats:
        """A pair is *shown* once its lead is known to exceed this."""
        margin = (self.level - self.tolerance - TIE) * self.items
        margins = np.full((self.arms + 1, self.arms + 1), margin)
        if self.reference is not None:
            # To show this is to fail the other arm. The two overlap, so every lead shows one.
            margins[self.reference] = -margin - TIE / 2 * self.items
        return margins

    @cached_property
    def opening_deposits(self) -> Floats:
        """Equal shares for the bets on means, and for those against a baseline."""
        deposits = self.spokes(self.arms) / self.arms
        if self.reference is not None:
            deposits[self.pairs] = 1 / self.tested.sum()
        return deposits

    def affordable(self, wanted: Floats, deposited: Floats) -> Floats:
        """Deposits in the search for the best arm: those against any one arm add up to 1."""
        if self.reference is not None:
            return np.zeros_like(wanted)
        wanted = np.where(self.pairs, wanted, 0)
        left, asked = np.maximum(1 - (deposited * self.pairs).sum(axis=0), 0), wanted.sum(axis=0)
        return np.array(wanted * np.divide(left, asked, out=np.ones_like(left), where=asked > left))

    def passed(self, shown: Booleans) -> Booleans:
        if self.reference is None:
            return np.array(self.tested & (shown | ~self.pairs).all(axis=1))
        return np.array(self.tested & shown[:, self.reference] & ~shown[self.reference])

    def failed(self, shown: Booleans) -> Booleans:
        if self.reference is None:
            return np.zeros_like(self.tested)
        return np.array(self.tested & shown[self.reference])

    def unsettled(self, shown: Booleans, spent: Booleans) -> Booleans:
        """The pairs that more labels could help. `spent` pairs have no label left to get."""
        lacking = self.pairs & ~shown
        if self.reference is not None:
            return lacking & lacking.T & ~spent
        hopeful = ~(lacking & spent).any(axis=1) & ~self.passed(shown).any()
        return np.array(lacking & np.expand_dims(hopeful, 1))

    def spokes(self, hub: int) -> Booleans:
        """The pairs of this arm with each real arm, both ways round."""
        pairs = np.zeros((self.arms + 1, self.arms + 1), dtype=bool)
        pairs[hub, : self.arms] = pairs[: self.arms, hub] = True
        pairs[hub, hub] = False
        return pairs
