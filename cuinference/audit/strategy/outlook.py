"""Guess how the audit will end: which leads it will have to show, and by how much they hold."""

from dataclasses import dataclass

import numpy as np

from cuinference.audit.evidence.ledger import Evidence, Ledger
from cuinference.audit.strategy.model import Model
from cuinference.kinds import Booleans, Floats

FUTURES = 200  # Imagined values of the arms' totals.
UNLIKELY = 0.03  # An ending with a smaller chance than this is not planned for.
DOUBT = 0.8  # Their spread, in standard errors. Below 1, the audit backs one arm sooner.
BOLDNESS = 1.15  # Gaps are taken to be this much wider, which reaches the threshold sooner.
LEAST_NEED = 2.0  # Of log wealth. A bet that has nearly won may yet fall back.


@dataclass(frozen=True)
class Ending:
    """One way to finish: show these pairs, which all hold the arm `hub`."""

    chance: float
    hub: int
    pairs: Booleans


@dataclass(frozen=True)
class Outlook:
    """`endings` has the likeliest first. The arrays are by pair."""

    endings: list[Ending]
    gaps: Floats  # By how much the lead exceeds its margin, if the pair is one to be shown.
    needs: Floats  # The log wealth that it still lacks.
    claims: Floats  # Its fair share of what is yet to be deposited.


def look_ahead(model: Model, ledger: Ledger) -> Outlook:
    evidence, goal = ledger.evidence, ledger.goal
    noise = np.random.default_rng(0).standard_normal((FUTURES // 2, goal.arms + 1))
    totals = model.means.sum(axis=1) + np.vstack([noise, -noise]) * model.doubts * DOUBT
    low = totals - (model.means * ledger.lost).sum(axis=1)
    high = low + ledger.lost.sum(axis=1)
    gaps = low[:, :, None] - high[:, None, :] - goal.margins
    doubts = np.hypot(model.doubts[:, None], model.doubts) + 1e-6
    wealth = _wealth(evidence)
    if goal.reference is None:
        deposited = (evidence.bets.deposits * goal.pairs).sum(axis=(0, 1))
        reserve = (1 - deposited).clip(0) * goal.pairs
        # In each future the winner is the arm that is cheapest to prove.
        needs = _needs(wealth + reserve / 2, goal.error)
        costs = (evidence.unsettled * needs / np.maximum(gaps, doubts / 100) ** 2).sum(axis=2)
        hopeful = evidence.unsettled.any(axis=1)
        winners = np.where(hopeful, costs, np.inf).argmin(axis=1)
        matters = (winners[:, None] == np.arange(goal.arms + 1))[:, :, None] & goal.pairs
        chances = np.bincount(winners, minlength=goal.arms + 1) / FUTURES
        endings = [
            Ending(
                chances[arm], arm, evidence.unsettled & (np.arange(len(chances)) == arm)[:, None]
            )
            for arm in np.argsort(-chances, kind="stable").tolist()
            if chances[arm] >= min(UNLIKELY, chances.max())
        ]
        shares = (chances[:, None] + 1 / FUTURES) * goal.pairs
        claims = reserve * shares / np.maximum(shares.sum(axis=0), 1e-9)
    else:
        matters, claims = gaps > 0, np.zeros_like(wealth)
        endings = _endings_of_tests(goal.reference, gaps, evidence.unsettled)
    # One imagined future more, in which the pair barely holds, serves where no other has it.
    likely = ((gaps.clip(0) * matters).sum(axis=0) + doubts / 2) / (matters.sum(axis=0) + 1)
    rough = np.maximum(gaps.mean(axis=0), doubts)
    likely = np.where(matters.any(axis=0), likely, rough) * BOLDNESS
    return Outlook(endings, likely, _needs(wealth + claims, goal.error), claims)


def _endings_of_tests(reference: int, gaps: Floats, unsettled: Booleans) -> list[Ending]:
    """Each arm passes or fails as it seems to; or those that are in doubt go the other way."""
    mean = gaps.mean(axis=0)
    likely = unsettled & ((mean > mean.T) | ((mean == mean.T) & np.tri(len(mean), dtype=bool)))
    upsets = (gaps > 0).mean(axis=0).T * likely
    doubtful = upsets >= UNLIKELY
    if not doubtful.any():
        return [Ending(1.0, reference, likely)]
    chance = float(upsets[doubtful].mean())
    return [
        Ending(1 - chance, reference, likely),
        Ending(chance, reference, (likely & ~doubtful) | doubtful.T),
    ]


def _wealth(evidence: Evidence) -> Floats:
    """As of the last round that has all its labels."""
    margins = evidence.goal.margins
    if not len(evidence.complete):
        return np.array(evidence.goal.opening_deposits)
    last = (evidence.complete.sum(axis=0) - 1)[None]
    logs = np.take_along_axis(evidence.bets.log_wealth(margins), last.clip(0), axis=0)[0]
    wealth: Floats = np.exp(logs.clip(max=50))
    return np.where(last[0] < 0, evidence.bets.deposits.sum(axis=0), wealth)


def _needs(wealth: Floats, error: float) -> Floats:
    return np.array(np.maximum(-np.log(error * np.maximum(wealth, 1e-9)), LEAST_NEED))
