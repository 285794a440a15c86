"""The proposal for the next round, and the drawn cells that are worth a label."""

import numpy as np

from cuinference.audit.evidence.ledger import UNDRAWN, Ledger
from cuinference.audit.evidence.rounds import Proposal, stake_limits
from cuinference.audit.strategy.effort import Pool, growth, share_out
from cuinference.audit.strategy.model import Model
from cuinference.audit.strategy.outlook import Outlook
from cuinference.kinds import Booleans, Floats, Integers

ROUND_SHARE = 0.05  # Of the labels so far: large audits need few rounds.
HASTE = 2.0  # The reserve is deposited at this rate for each unit of expected log growth.
MOST_EFFORT = 1.5  # So that an arm due to be labelled in full does not crowd out the others.


def wanted_cells(ledger: Ledger, leader: int) -> Booleans:
    """The cells that bear on the leader's unsettled pairs."""
    unsettled = ledger.evidence.unsettled
    rivals = unsettled[leader]
    wanted = np.zeros(ledger.scores.shape, dtype=bool)
    wanted[rivals] = True if ledger.same is None else ledger.same[rivals] != ledger.same[leader]
    wanted[leader] = wanted.any(axis=0)
    return wanted


def propose(model: Model, ledger: Ledger, outlook: Outlook, asked: int, request: float) -> Proposal:
    """A round of about `request` labels, or more if many were `asked` for before."""
    undrawn = ledger.drawn_in == UNDRAWN
    pool = Pool.of(model, undrawn)
    efforts, labels = _efforts(pool, outlook)
    chances = _shared(np.einsum("ra,rai->ai", efforts, pool.weights), ledger.same)
    wanted = wanted_cells(ledger, outlook.endings[0].hub) & undrawn
    size = max(request, min(ROUND_SHARE * asked, labels / 2))
    chances = (chances * (size / chances[wanted].sum())).clip(max=1)
    if wanted.sum() <= size:
        chances[wanted] = 1

    gaps, variances = outlook.gaps.copy(), _variances(model, pool, chances)
    if ledger.goal.reference != ledger.goal.arms:
        gaps[-1] = gaps[:, -1] = _half_widths(model, ledger)
    stakes = gaps / (variances + 1e-9)
    capped = np.minimum(stakes, stake_limits(model.means, chances, undrawn))
    expected = (outlook.claims * growth(capped, gaps, variances)).sum(axis=0)
    pace = expected / np.maximum(outlook.claims.sum(axis=0), 1e-12)
    return Proposal(model.means, chances, stakes, outlook.claims * -np.expm1(-HASTE * pace))


def _shared(chances: Floats, same: Integers | None) -> Floats:
    """An output is drawn as often as any of its arms would have it."""
    if same is None:
        return chances
    items = np.arange(chances.shape[1])
    for first, own in zip(same, chances, strict=True):
        chances[first, items] = np.maximum(chances[first, items], own)
    return np.take_along_axis(chances, same, axis=0)


def _variances(model: Model, pool: Pool, chances: Floats) -> Floats:
    """Of the round's estimate of each lead. Errors cancel only where both arms are drawn."""
    noise = np.divide(model.variances, chances, out=np.zeros_like(chances), where=chances > 0)
    noise, rates = noise.sum(axis=1), chances.sum(axis=1) / np.maximum(pool.cells, 1) + 1e-12
    overlap = np.sqrt(np.minimum(rates[:, None] / rates, rates / rates[:, None]))
    shared = pool.correlations * overlap * np.sqrt(np.outer(noise, noise))
    return np.array(noise[:, None] + noise - 2 * shared)


def _efforts(pool: Pool, outlook: Outlook) -> tuple[Floats, float]:
    """The efforts, and the labels left, on average over the endings."""
    plans = [share_out(pool, outlook, ending) for ending in outlook.endings]
    efforts = np.array([effort for effort, _ in plans]).clip(max=MOST_EFFORT)
    chances = np.array([ending.chance for ending in outlook.endings])
    # An arm that the leader has beaten is drawn but not labelled: plan for its being needed.
    needed = efforts.sum(axis=1) > 0
    total = np.where(needed[0], chances.sum(), chances @ needed)
    mean = np.tensordot(chances, efforts, axes=1) / np.maximum(total, 1e-12)
    return mean, float(np.average([labels for _, labels in plans], weights=chances))


def _half_widths(model: Model, ledger: Ledger) -> Floats:
    """What the intervals for the means aim at: about half as wide as they could be now."""
    goal = ledger.goal
    return np.array(np.sqrt(2 * np.log(2 * goal.arms / goal.error)) * model.doubts / 2 + 1e-6)
