"""How many labels each arm needs, to keep the total small.

An arm's *effort* t draws a cell of weight w with probability 1 - exp(-t w). Every pair shares the
hub's labels, so the hub gets more than the others.
"""

from dataclasses import dataclass

import numpy as np

from cuinference.audit.evidence.rounds import MOST_AT_RISK
from cuinference.audit.strategy.model import Model
from cuinference.audit.strategy.outlook import Ending, Outlook
from cuinference.kinds import Booleans, Floats, Numbers

OVER, UNDER = 0, 1  # An arm's role in a pair: to be shown high, or to be shown low.
CAUTION = (0.4, 1.5)  # By role: the weight of a cell's worst case, beside its standard deviation.
_EFFORTS = np.geomspace(1e-4, 12, 56)


@dataclass(frozen=True)
class Pool:
    """The undrawn cells. All but `correlations` are by role and arm, and `weights` by item too."""

    weights: Floats  # With a mean of 1.
    noise: Floats  # The variance of the estimate of the arm's total, at a small effort, times it.
    worst: Floats  # The worst error of that estimate from one cell, times the effort.
    variance: Floats  # Of the total itself.
    cells: Floats
    correlations: Floats

    @classmethod
    def of(cls, model: Model, undrawn: Booleans) -> "Pool":
        variances, cells = model.variances * undrawn, undrawn.sum(axis=1)
        weights = np.empty((2, *undrawn.shape))
        noise, worst = np.empty((2, 2, len(undrawn)))
        for role, room in enumerate([model.means, 1 - model.means]):
            weight = np.sqrt(np.hypot(model.variances, (CAUTION[role] * room) ** 2) + 1e-12)
            weight /= (((weight * undrawn).sum(axis=1) + 1e-12) / (cells + 1e-12))[:, None]
            noise[role] = (variances / weight).sum(axis=1)
            worst[role] = (room * undrawn / weight).max(axis=1)
            weights[role] = weight * undrawn
        spreads = np.sqrt(variances)
        products = spreads @ spreads.T
        sizes = np.sqrt(products.diagonal()) + 1e-12
        correlations = model.correlations * products / np.outer(sizes, sizes)
        return cls(weights, noise, worst, variances.sum(axis=1), cells, correlations)

    def labels(self, arms: Numbers, efforts: Floats) -> Floats:
        return np.array(-self.cells[arms] * np.expm1(-efforts))

    def error(self, roles: Numbers, arms: Numbers, efforts: Floats) -> Floats:
        """The variance of an estimate of the total, which vanishes as the cells run out."""
        variance = self.variance[arms] + 1e-12
        used = efforts * variance / (self.noise[roles, arms] + 1e-12)
        return np.array(variance / np.expm1(used.clip(max=50)))


def growth(stake: Numbers, gap: Numbers, variance: Numbers) -> Numbers:
    """The expected log growth of a bet, roughly. It is greatest at the stake gap / variance."""
    return stake * (gap - stake * variance / 2)


def share_out(pool: Pool, outlook: Outlook, ending: Ending) -> tuple[Floats, float]:
    """The efforts by role and arm that reach this ending most cheaply, and their labels."""
    over, under = (side[:, None] for side in np.nonzero(ending.pairs))
    hub, hub_role = ending.hub, np.where(over == ending.hub, OVER, UNDER)
    spoke, spoke_role = over + under - hub, 1 - hub_role
    gap, need = outlook.gaps[over, under], outlook.needs[over, under]
    hub_error = pool.error(hub_role, hub, _EFFORTS)
    hub_worst = pool.worst[hub_role, hub] / _EFFORTS

    # For each effort of the hub, bisect for the least effort of each spoke.
    low = np.full(hub_error.shape, np.log(_EFFORTS[0] / 10))
    high = top = np.full(hub_error.shape, np.log(_EFFORTS[-1]))
    for _ in range(8):
        middle = (low + high) / 2
        effort = np.exp(middle)
        error = pool.error(spoke_role, spoke, effort)
        overlap = np.sqrt(np.minimum(effort / _EFFORTS, _EFFORTS / effort))
        shared = pool.correlations[over, under] * overlap * np.sqrt(hub_error * error)
        variance = hub_error + error - 2 * shared
        worst = hub_worst + pool.worst[spoke_role, spoke] / effort
        stake = 1 / (np.maximum(variance / gap, worst / MOST_AT_RISK) + 1e-9)
        enough = growth(stake, gap, variance) >= need
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    spokes = np.exp(high)
    labels = pool.labels(hub, _EFFORTS) + pool.labels(spoke, spokes).sum(axis=0)
    short = (high == top).any(axis=0) & (_EFFORTS[-1] > _EFFORTS)
    best = np.where(short, np.inf, labels).argmin()
    efforts = np.zeros_like(pool.noise)
    efforts[spoke_role[:, 0], spoke[:, 0]] = spokes[:, best]
    roles = np.bincount(hub_role[:, 0], spokes[:, best], minlength=2)
    efforts[:, hub] = _EFFORTS[best] * roles / roles.sum()
    return efforts, float(labels[best])
