"""The rounds and the labels, and what they show. A missing label counts as the worst for a bet."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cuinference.audit.evidence.goal import Goal
from cuinference.audit.evidence.rounds import Proposal, Round, draw
from cuinference.audit.evidence.wealth import Bets
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Floats, Integers

GIVEN, UNDRAWN = -2, -1  # In place of the round that drew a cell.
_ITEMS_AT_ONCE = 512


class Account(NamedTuple):
    """One round, by pair."""

    winnings: Floats  # The sum over its items of log(1 + stake * weighted residual).
    lead: Floats  # The least lead on its cells.
    worst: Floats  # The same, had none of them been labelled.
    complete: Booleans  # Whether every label that can come has come.


@dataclass(frozen=True)
class Evidence:
    """What a ledger shows, as it stands."""

    goal: Goal
    bets: Bets
    certain: Floats  # Least leads from the labels and the range: at the start, then by round.
    complete: Booleans  # By round and pair: whether the labels up to that round are all in.
    spent: Booleans  # By pair: whether no label is left to get.

    @cached_property
    def shown(self) -> Booleans:
        goal = self.goal
        shown: Booleans = goal.pairs & (self.certain[-1] > goal.margins)
        shown[goal.pairs] |= self.bets.of(goal.pairs).refute(goal.margins[goal.pairs], goal.error)
        return shown

    @cached_property
    def unsettled(self) -> Booleans:
        return self.goal.unsettled(self.shown, self.spent)

    def lower_bounds(self, pairs: Booleans, error: float, rounds: int | None = None) -> Floats:
        """Bounds on leads from the first `rounds`. Only these pairs get the help of their bets."""
        bounds = np.array(self.certain[-1 if rounds is None else rounds])
        bounds[pairs] = self.bets.of(pairs, rounds).lower_bounds(bounds[pairs], error)
        return bounds


class Ledger:
    """`given` holds the scores known beforehand, by arm and item, and NaN elsewhere.

    `same` names, for each cell, the first arm with the identical output on that item.
    """

    def __init__(self, goal: Goal, given: Floats, same: Integers | None = None) -> None:
        self.goal = goal
        self.scores = np.vstack([given, np.zeros(goal.items)])
        self.same = None if same is None else np.vstack([same, np.full(goal.items, goal.arms)])
        self.lost = np.zeros(self.scores.shape, dtype=bool)  # Cells that nobody can label.
        unknown = np.isnan(self.scores)
        self.drawn_in = np.where(unknown, np.int32(UNDRAWN), np.int32(GIVEN))
        self.rounds: list[Round] = []
        self._given_lead = _differences(np.nansum(self.scores, axis=1))
        self._worst = -unshared(unknown, self.same).T
        self._accounts: dict[int, Account] = {}
        self._evidence: Evidence | None = None

    def draw(self, proposal: Proposal, keys: Floats) -> None:
        proposal = proposal.finite()
        deposited = sum((past.deposits for past in self.rounds), np.zeros_like(proposal.deposits))
        deposits = self.goal.affordable(proposal.deposits.clip(0), deposited)
        if not self.rounds:
            deposits += self.goal.opening_deposits
        affordable = replace(proposal, deposits=deposits)
        self._append(draw(affordable, self.drawn_in == UNDRAWN, self.same, keys))

    def restore(self, rounds: Iterable[Round]) -> None:
        """Take stored rounds, unless they plainly break the proof's conditions."""
        deposited = np.zeros_like(self.goal.margins)
        for drawn in rounds:
            opening = self.goal.opening_deposits * (not self.rounds)
            allowed = self.goal.affordable(drawn.deposits, deposited) + opening
            sound = (
                drawn.is_sound(self.goal.arms + 1)
                and (self.drawn_in[drawn.arms, drawn.items] == UNDRAWN).all()
                and (drawn.deposits <= allowed + 1e-12).all()
            )
            if not sound:
                raise InputError(f"Round {len(self.rounds) + 1} is not one that an audit can draw.")
            deposited += drawn.deposits
            self._append(drawn)

    def _append(self, drawn: Round) -> None:
        self.drawn_in[drawn.arms, drawn.items] = len(self.rounds)
        self.rounds.append(drawn)
        self._evidence = None

    def record(self, arms: Integers, items: Integers, scores: Floats) -> None:
        """Set or replace the scores of drawn cells. NaN says that nobody can label one."""
        for index in np.unique(self.drawn_in[arms, items]).tolist():
            self._accounts.pop(index, None)
        if self.same is not None:
            arms, source = np.nonzero(self.same[:, items] == self.same[arms, items])
            items, scores = items[source], scores[source]
        self.scores[arms, items] = scores
        self.lost[arms, items] = np.isnan(scores)
        self._evidence = None

    @property
    def evidence(self) -> Evidence:
        self._evidence = self._evidence or self._weigh()
        return self._evidence

    def _weigh(self) -> Evidence:
        for index, drawn in enumerate(self.rounds):
            if index not in self._accounts:
                self._accounts[index] = self.account(drawn)
        size = self.goal.arms + 1
        shape = (len(self.rounds), size, size)
        accounts = [self._accounts[index] for index in range(len(self.rounds))]
        winnings, leads, worst, complete = (
            np.array([each[part] for each in accounts], float).reshape(shape) for part in range(4)
        )
        stakes = np.reshape([drawn.stakes for drawn in self.rounds], shape)
        deposits = np.reshape([drawn.deposits for drawn in self.rounds], shape)
        predicted = np.reshape([drawn.predicted for drawn in self.rounds], shape[:2])
        expected = self._given_lead + (leads.cumsum(axis=0) - leads) + _differences(predicted)
        certain = np.concatenate([[self._given_lead + self._worst], leads - worst]).cumsum(axis=0)
        spent = np.zeros((size, size), dtype=bool)
        if self.lost.any():  # Otherwise a pair with no label left is decided by `certain`.
            left = unshared(np.isnan(self.scores) & ~self.lost, self.same)
            spent = left + left.T == 0
        bets = Bets(winnings + stakes * expected, stakes, deposits)
        return Evidence(self.goal, bets, certain, np.logical_and.accumulate(complete > 0), spent)

    def account(self, drawn: Round) -> Account:
        items, columns = np.unique(drawn.items, return_inverse=True)
        scores = self.scores[:, items]
        same = None if self.same is None else self.same[:, items]
        weights, predictions = np.zeros((2, *scores.shape))
        weights[drawn.arms, columns] = 1 / drawn.chances
        predictions[drawn.arms, columns] = drawn.predictions
        chosen = weights > 0
        missing = chosen & np.isnan(scores)
        least = np.where(chosen & ~missing, scores, 0)
        low, high = (least - predictions) * weights, (least + missing - predictions) * weights
        winnings = np.zeros_like(drawn.stakes)
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            part = slice(start, start + _ITEMS_AT_ONCE)
            residuals = low[:, None, part] - high[:, part]
            if same is not None:
                residuals[same[:, None, part] == same[:, part]] = 0
            winnings += np.log1p(drawn.stakes[..., None] * residuals).sum(axis=2)
        awaited = unshared(missing & ~self.lost[:, items], same)
        return Account(
            winnings,
            _differences(least.sum(axis=1)) - unshared(missing, same).T,
            -unshared(chosen, same).T,
            awaited + awaited.T == 0,
        )


def unshared(cells: Booleans, same: Integers | None) -> Floats:
    """By pair [a, b]: how many of these cells of a hold an output that is not b's too."""
    if same is None:
        return np.array(cells.sum(axis=1)[:, None] * (1 - np.eye(len(cells))))
    small = same.astype(np.int16)
    counts = [((small != own) & row).sum(axis=1) for own, row in zip(small, cells, strict=True)]
    return np.array(counts, dtype=float)


def _differences(totals: Floats) -> Floats:
    return totals[..., :, None] - totals[..., None, :]
