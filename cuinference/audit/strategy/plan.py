"""The proposal for the next round, and the drawn cells that are worth a label."""

import numpy as np

from cuinference.audit.evidence.ledger import UNDRAWN, Ledger
from cuinference.audit.evidence.rounds import MOST_AT_RISK, Proposal, stake_limits
from cuinference.audit.strategy.effort import Pool, best_stake, growth, share_out
from cuinference.audit.strategy.model import Model
from cuinference.audit.strategy.outlook import Outlook
from cuinference.kinds import Booleans, Floats

ROUND_SHARE = 0.05  # Of the labels so far: large audits need few rounds.
HASTE = 2.5  # The reserve is deposited at this rate for each unit of expected log growth.
MOST_EFFORT = 1.5


def wanted_cells(ledger: Ledger, leader: int) -> Booleans:
    """The cells that bear on the leader's unsettled pairs."""
    unsettled = ledger.evidence.unsettled
    rivals = unsettled[leader]
    wanted = np.zeros(ledger.scores.shape, dtype=bool)
    wanted[rivals] = True if ledger.same is None else ledger.same[rivals] != ledger.same[leader]
    wanted[leader] = wanted.any(axis=0)
    return wanted


def propose(model: Model, ledger: Ledger, outlook: Outlook, asked: int, request: int) -> Proposal:
    """A round of about `request` labels, or more if many were `asked` for before."""
    undrawn = ledger.drawn_in == UNDRAWN
    wanted = wanted_cells(ledger, outlook.endings[0].hub) & undrawn
    pool = Pool.of(model, undrawn)
    efforts, labels = _efforts(pool, outlook)
    chances = np.einsum("ra,rai->ai", efforts, pool.weights)
    if ledger.same is not None:  # An output is drawn as often as any of its arms would have it.
        items = np.arange(ledger.goal.items)
        for first, own in zip(ledger.same, chances, strict=True):
            chances[first, items] = np.maximum(chances[first, items], own)
        chances = np.take_along_axis(chances, ledger.same, axis=0)
    size = max(request, min(ROUND_SHARE * asked, labels / 2))
    chances = (chances * (size / chances[wanted].sum())).clip(max=1)
    if wanted.sum() <= size:
        chances[wanted] = 1

    noise = np.divide(model.variances, chances, out=np.zeros_like(chances), where=chances > 0)
    noise, rates = noise.sum(axis=1), chances.sum(axis=1) / np.maximum(pool.cells, 1) + 1e-12
    overlap = np.sqrt(np.minimum(rates[:, None] / rates, rates / rates[:, None]))
    shared = pool.correlations * overlap * np.sqrt(np.outer(noise, noise))
    variances = noise[:, None] + noise - 2 * shared
    gaps = outlook.gaps.copy()
    if ledger.goal.reference != ledger.goal.arms:
        gaps[-1] = gaps[:, -1] = _half_widths(model, ledger)
    limits = stake_limits(model.means, chances, undrawn)
    stakes = best_stake(gaps, variances, MOST_AT_RISK / np.maximum(limits, 1e-12)) * (limits > 0)
    expected = (outlook.claims * growth(stakes, gaps, variances)).sum(axis=0)
    pace = expected / np.maximum(outlook.claims.sum(axis=0), 1e-12)
    return Proposal(model.means, chances, stakes, outlook.claims * -np.expm1(-HASTE * pace))


def _efforts(pool: Pool, outlook: Outlook) -> tuple[Floats, float]:
    """The efforts, and the labels left, on average over the endings."""
    plans = [share_out(pool, outlook, ending) for ending in outlook.endings]
    efforts = np.array([effort for effort, _ in plans]).clip(max=MOST_EFFORT)
    chances = np.array([ending.chance for ending in outlook.endings])
    # An arm that the leader has beaten is drawn but not labelled: plan for its being needed.
    needed = efforts.any(axis=1)
    total = np.where(needed[0], chances.sum(), chances @ needed)
    mean = np.tensordot(chances, efforts, axes=1) / np.maximum(total, 1e-12)
    return mean, float(np.average([labels for _, labels in plans], weights=chances))


def _half_widths(model: Model, ledger: Ledger) -> Floats:
    """What the intervals for the means aim at: about half as wide as they could be now."""
    goal = ledger.goal
    return np.array(np.sqrt(2 * np.log(2 * goal.arms / goal.error)) * model.doubts / 2 + 1e-6)
