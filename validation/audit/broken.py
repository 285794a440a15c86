"""Ledgers that each break one condition of the proof, to show that the checks would notice."""

from dataclasses import replace

import numpy as np

from cuinference.audit.evidence.ledger import UNDRAWN, Account, Ledger
from cuinference.audit.evidence.rounds import Proposal, Round
from cuinference.audit.strategy.model import regress
from cuinference.kinds import Floats, Integers

_RUIN = -50.0  # The log of what is left of a bet that has lost more than it had.


class NoThresholdForArms(Ledger):
    """Every bet starts with the whole error rate, as if it were the only one."""

    def draw(self, proposal: Proposal, keys: Floats) -> None:
        super().draw(proposal, keys)
        deposits = np.full_like(proposal.deposits, len(self.rounds) == 1)
        self.rounds[-1] = replace(self.rounds[-1], deposits=deposits)


class Blinkered(Ledger):
    """A bet is staked though some open cell of its arms cannot be drawn."""

    def draw(self, proposal: Proposal, keys: Floats) -> None:
        super().draw(proposal, keys)
        drawn = self.rounds[-1]
        self.rounds[-1] = replace(drawn, stakes=drawn.stakes.clip(0.2))


class _Forgiven(Ledger):
    """A bet that loses more than it has is left with nothing, and its debt is forgotten."""

    def account(self, drawn: Round) -> Account:
        with np.errstate(invalid="ignore", divide="ignore"):
            account = super().account(drawn)
        return account._replace(winnings=np.nan_to_num(account.winnings, nan=_RUIN, neginf=_RUIN))


class Uncapped(_Forgiven):
    """The stakes are those proposed."""

    def draw(self, proposal: Proposal, keys: Floats) -> None:
        super().draw(proposal, keys)
        drawn = self.rounds[-1]
        self.rounds[-1] = replace(drawn, stakes=proposal.stakes * (drawn.stakes > 0))


class Refitted(_Forgiven):
    """Each new label changes the predictions of the rounds already drawn."""

    features: Floats | None = None

    def record(self, arms: Integers, items: Integers, scores: Floats) -> None:
        super().record(arms, items, scores)
        features = (
            np.zeros((0, *self.scores[:-1].shape)) if self.features is None else self.features
        )
        means = np.pad(regress(features, self).predict(features)[0], ((0, 1), (0, 0)))
        for index, drawn in enumerate(self.rounds):
            open_ = (self.drawn_in == UNDRAWN) | (self.drawn_in >= index)
            self.rounds[index] = replace(
                drawn,
                predictions=means[drawn.arms, drawn.items],
                predicted=(means * open_).sum(axis=1),
            )
        self._accounts.clear()


class Trusting(Ledger):
    """A label that has not come back counts as its prediction."""

    def account(self, drawn: Round) -> Account:
        kept, cells = self.scores.copy(), (drawn.arms, drawn.items)
        self.scores[cells] = np.where(np.isnan(kept[cells]), drawn.predictions, kept[cells])
        account = super().account(drawn)
        self.scores = kept
        return account
