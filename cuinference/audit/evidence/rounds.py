"""One round: commit to predictions, chances and stakes, and only then draw."""

from dataclasses import dataclass

import numpy as np

from cuinference.kinds import Booleans, Floats, Integers

MOST_AT_RISK = 0.92  # The share of a bet's wealth that one item may take.
LARGEST_STAKE = 1e3  # Where nothing is at risk. It keeps rounding errors small.


@dataclass(frozen=True)
class Proposal:
    """What a strategy would like. Whatever it holds, the round made from it is valid."""

    predictions: Floats  # By cell.
    chances: Floats  # By cell: the probability of being drawn in this round.
    stakes: Floats  # By pair.
    deposits: Floats  # By pair: the wealth added to its bet before the draw.

    def finite(self) -> "Proposal":
        """NaN would slip through every cap."""
        parts = self.predictions, self.chances, self.stakes, self.deposits
        return Proposal(*(np.where(np.isfinite(part), part, 0) for part in parts))


@dataclass(frozen=True)
class Round:
    """The cells drawn, and what was committed to before the draw."""

    arms: Integers
    items: Integers
    chances: Floats
    predictions: Floats
    predicted: Floats  # By arm: the total prediction for the cells that were open to this draw.
    stakes: Floats
    deposits: Floats

    def is_sound(self, rows: int) -> bool:
        """Whether it could have come from `draw`, as far as the drawn cells can show."""
        signed = self.arms, self.items, self.predictions, self.stakes, self.deposits
        if not (
            self.predicted.shape * 2 == self.stakes.shape == self.deposits.shape == (rows, rows)
            and all((part >= 0).all() for part in (*signed, 1 - self.predictions))
            and ((self.chances > 0) & (self.chances <= 1)).all()
        ):
            return False
        fall, rise = np.zeros((2, rows))
        np.maximum.at(fall, self.arms, self.predictions / self.chances)
        np.maximum.at(rise, self.arms, (1 - self.predictions) / self.chances)
        return bool((self.stakes * (fall[:, None] + rise) < 1).all())


def draw(proposal: Proposal, undrawn: Booleans, same: Integers | None, keys: Floats) -> Round:
    """Draw each undrawn cell whose chance exceeds its item's key.

    The keys must be independent, uniform on [0, 1), and unknown to whoever made the proposal.
    """
    predictions, chances = proposal.predictions, proposal.chances
    if same is not None:
        predictions = np.take_along_axis(predictions, same, axis=0)
        chances = np.take_along_axis(chances, same, axis=0)
    predictions, chances = predictions.clip(0, 1) * undrawn, chances.clip(0, 1) * undrawn
    stakes = proposal.stakes.clip(0, stake_limits(predictions, chances, undrawn))
    arms, items = np.nonzero(keys < chances)
    return Round(
        arms,
        items,
        chances[arms, items],
        predictions[arms, items],
        predictions.sum(axis=1),
        stakes,
        proposal.deposits,
    )


def stake_limits(predictions: Floats, chances: Floats, undrawn: Booleans) -> Floats:
    """The largest stakes that survive any item, drawn with the worst labels that it could have."""
    possible = chances > 0
    inverse = np.divide(1, chances, out=np.zeros_like(chances), where=possible)
    fall = (predictions * inverse).max(axis=1)
    rise = ((1 - predictions) * inverse).max(axis=1)
    limits = MOST_AT_RISK / np.maximum(fall[:, None] + rise, MOST_AT_RISK / LARGEST_STAKE)
    # A draw says nothing about an arm that has a cell out of its reach.
    reached = (possible | ~undrawn).all(axis=1)
    return np.array(limits * np.outer(reached, reached))
