"""C* in milliseconds, for sweeps that need it a hundred times. `tight` states the programme.

Given the best arm's pulls, each rival's least cost has a closed form. The total is convex in
those pulls, and Newton's method descends it. Its prices are feasible once scaled, so the answer
is a lower bound on C* that carries its own error, as that of the cutting planes does.
"""

from typing import NamedTuple

import numpy as np

from cuinference.kinds import Floats

RELATIVE_GAP = 1e-9
_MOST_STEPS = 80


class _Point(NamedTuple):
    """At some costs of the best arm: bounds on C*, and the derivatives of the upper one."""

    lower: float
    upper: float
    gradient: Floats
    hessian: Floats


class _Programme:
    """With 2σ² = 1. `ceilings` has a row a fidelity and a column a rival.

    A rival of price 1/u² meets the best arm at θ = min ceiling + √λ u, and the fidelity that
    attains that does so for u from `starts` to `ends`.
    """

    def __init__(self, floors: Floats, ceilings: Floats, roots: Floats) -> None:
        self.floors, self.ceilings, self.roots = floors, ceilings, roots[:, None]
        self.starts, self.ends = np.zeros(ceilings.shape), np.full(ceilings.shape, np.inf)
        for k in range(1, len(roots)):
            ties = (ceilings[:k] - ceilings[k]) / (self.roots[k] - self.roots[:k])
            self.starts[:k], self.ends[k] = np.maximum(self.starts[:k], ties), ties.min(axis=0)

    def start(self) -> Floats:
        """The least that wins every duel at one fidelity."""
        spent = np.zeros(len(self.floors))
        for m, (floor, root) in enumerate(zip(self.floors, self.roots, strict=True)):
            duels = root * (root + self.roots) / np.maximum(floor - self.ceilings, 0) ** 2
            spent[m] = duels.min(axis=0).max()
        return np.where(np.arange(len(spent)) == spent.argmin(), spent, 0)

    def at(self, spent: Floats) -> _Point | None:
        """None if the best arm has too few pulls for some rival to make up."""
        pulls = spent / self.roots[:, 0] ** 2
        # A rival's best u solves Σ pulls × room × (room − √λ u)₊ = 1. Floors enter highest first.
        squares, sums, roots = np.zeros((3, *self.ceilings.shape))
        for m in sorted(np.flatnonzero(pulls), key=lambda m: -self.floors[m]):
            room = np.maximum(self.floors[m] - self.ceilings, 0)
            squares, sums = squares + pulls[m] * room**2, sums + pulls[m] * room
            roots = np.maximum(roots, (squares - 1) / (sums * self.roots))
        choices = np.minimum(roots, self.ends)
        choices = np.where(choices >= self.starts, choices, 0)
        chosen = choices.argmax(axis=0), np.arange(choices.shape[1])
        u, root = choices[chosen], self.roots[chosen[0], 0]
        if not (u > 0).all():
            return None
        room = self.floors[:, None] - self.ceilings[chosen]
        reach = np.maximum(room - root * u, 0)
        loads = ((reach / u / self.roots) ** 2).sum(axis=1)
        prices = float((1 / u**2).sum())
        # A rival that sits where two fidelities tie keeps its price, and adds no curvature.
        bends = 2 / (u * u * u * root * (pulls @ (room * (reach > 0))))
        levers = reach * room / self.roots**2
        hessian = (levers * np.where(u == roots[chosen], bends, 0)) @ levers.T
        return _Point(
            prices / max(1, loads.max()), prices + spent @ (1 - loads), 1 - loads, hessian
        )


@np.errstate(all="ignore")
def least_cost(floors: Floats, ceilings: Floats, costs: Floats) -> float | None:
    """C* / 2σ² from below, within `RELATIVE_GAP`, or None if the search does not get so close."""
    programme = _Programme(floors, np.ascontiguousarray(ceilings.T), np.sqrt(costs))
    spent, damping = programme.start(), 1e-3
    here = programme.at(spent)
    for _ in range(_MOST_STEPS):
        if here is None or not np.isfinite([here.upper, *here.hessian.flat]).all():
            break
        if here.lower >= here.upper * (1 - RELATIVE_GAP):
            return here.lower
        following = _step(spent, here, damping)
        there = programme.at(following)
        if there and there.upper <= here.upper * (1 + 1e-13):
            spent, here, damping = following, there, max(damping / 10, 1e-10)
        else:
            damping = max(damping, 1e-3) * 6
    return None


def _step(spent: Floats, here: _Point, damping: float) -> Floats:
    """The least point of the damped quadratic model at which no cost is negative."""
    from scipy.optimize import nnls

    size = spent.sum()
    hessian = here.hessian * size
    factor = np.linalg.cholesky(hessian + damping * np.diag(1 + hessian.diagonal())).T
    target = factor @ spent / size - np.linalg.solve(factor.T, here.gradient)
    return np.asarray(size * nnls(factor, target)[0])
