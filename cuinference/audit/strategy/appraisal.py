"""Guesses for the user: the labels left, what each judge is worth, and what the range costs."""

from dataclasses import replace

import numpy as np

from cuinference.audit.evidence.ledger import GIVEN, UNDRAWN, Ledger
from cuinference.audit.strategy.effort import Pool, share_out
from cuinference.audit.strategy.features import Features
from cuinference.audit.strategy.model import Model, regress
from cuinference.audit.strategy.outlook import Ending, Outlook, look_ahead
from cuinference.kinds import Floats

_SAMPLE = 1000  # Items that stand for all.


def labels_to_draw(model: Model, ledger: Ledger) -> float:
    outlook, pool = look_ahead(model, ledger), Pool.of(model, ledger.drawn_in == UNDRAWN)
    labels = [share_out(pool, outlook, ending)[1] for ending in outlook.endings]
    return float(np.average(labels, weights=[ending.chance for ending in outlook.endings]))


def variance_explained(features: Features, judge: int, ledger: Ledger) -> float:
    """The share of the labels' variance within an arm that this judge alone predicts."""
    own = features.values[features.judges == judge]
    means, variances = regress(own, ledger).predict(own[..., _sample(ledger)])
    explained = means.var(axis=1).mean()
    return float(explained / (explained + variances.mean()))


def range_cost(features: Features, model: Model, ledger: Ledger, leader: int) -> float:
    """The share of a whole audit's labels that guard against the worst case, not against noise."""
    goal, sample = ledger.goal, _sample(ledger)
    means, variances = regress(features.values, ledger).predict(features.values[..., sample])
    fresh = replace(model, means=_with_zero_arm(means), variances=_with_zero_arm(variances))
    pool = Pool.of(fresh, ledger.drawn_in[:, sample] != GIVEN)
    scale = goal.items / means.shape[1]
    pool = replace(
        pool, noise=pool.noise * scale, variance=pool.variance * scale, cells=pool.cells * scale
    )
    totals = model.means.sum(axis=1)
    gaps = totals[:, None] - totals - goal.margins
    if goal.reference is None:
        ending = Ending(1, leader, goal.pairs & (np.arange(goal.arms + 1) == leader)[:, None])
    else:
        ending = Ending(1, goal.reference, goal.pairs & (gaps >= 0))
    needs = np.full_like(gaps, np.log(ending.pairs.sum() / goal.error))
    outlook = Outlook([ending], gaps.clip(1e-6), needs, np.zeros_like(gaps))
    _, guarded = share_out(pool, outlook, ending)
    _, unguarded = share_out(replace(pool, worst=np.zeros_like(pool.worst)), outlook, ending)
    return max(1 - unguarded / guarded, 0)


def _sample(ledger: Ledger) -> slice:
    return slice(None, None, ledger.goal.items // _SAMPLE + 1)


def _with_zero_arm(cells: Floats) -> Floats:
    return np.pad(cells, ((0, 1), (0, 0)))
