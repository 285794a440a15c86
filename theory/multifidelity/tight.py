"""The tight lower bound C*, and how an ideal algorithm would share out its cost.

C* is the least cost Σ λ n of pull counts n that, for each rival a of the best arm and each θ,
rule out the two arms meeting at the true mean θ:

    Σ_m n[best, m] (floor[m] − θ)₊² + Σ_m n[a, m] (θ − ceiling[a, m])₊² ≥ 2σ².

A floor is a mean less its bias bound, and a ceiling a mean plus its bias bound. In the dual
programme each rival has one price y and one meeting point θ(y) = min_k ceiling[k] + √(λ_k / y):

    C* = 2σ² max Σ_a y_a   subject to   Σ_a y_a (floor[m] − θ_a)₊² ≤ λ_m for each m.

Only M constraints couple the rivals. So the search runs, by cutting planes, over the best arm's
M costs, and each rival answers with a bisection. Feasible prices bound C* from below and the
Lagrangian bounds it from above, so the result carries its own error.
"""

import math
from dataclasses import dataclass

import numpy as np

from cuinference.errors import InputError
from cuinference.kinds import Floats, Integers
from cuinference.multifidelity.instance import MultiFidelityInstance
from theory.multifidelity.newton import least_cost

RELATIVE_GAP = 1e-12
MOST_CUTS = 400
BISECTIONS = 54
MOST_MEANS = 200_000


@dataclass(frozen=True)
class TightComplexity:
    """`value` ≤ C* ≤ `upper`, up to rounding. `cost_shares` has a row an arm, and sums to 1."""

    value: float
    upper: float
    cost_shares: Floats

    @property
    def fidelities(self) -> Integers:
        """The fidelity, from 0, that takes most of each arm's share."""
        return np.asarray(self.cost_shares.argmax(axis=1))


def tight_complexity(instance: MultiFidelityInstance) -> TightComplexity:
    """C*, such that E[cost] ≥ C* kl(δ, 1 − δ) on Gaussian rewards. Infinite if the best tie."""
    if instance.means.size > MOST_MEANS:
        raise InputError(
            f"C* takes at most {MOST_MEANS:,} means (arms times fidelities), not "
            f"{instance.means.size:,}. Drop the worst arms, which leaves it a lower bound."
        )
    return _solve(instance.means, instance.bias_bounds, instance.costs, instance.variance)


def top_fidelity_complexity(instance: MultiFidelityInstance) -> float:
    """C* for an algorithm that uses the top fidelity alone."""
    means, costs = instance.means[:, -1:], instance.costs[-1:]
    return _solve(means, np.zeros(1), costs, instance.variance).value


def quick_complexity(means: Floats, bias_bounds: Floats, costs: Floats, variance: float) -> float:
    """C* from below, to nine digits in place of twelve, in a small part of the time."""
    best = int(np.argmax(means[:, -1]))
    centred = means - means[best, -1]
    ceilings = np.delete(centred, best, axis=0) + bias_bounds
    if found := least_cost(centred[best] - bias_bounds, ceilings, costs):
        return 2 * variance * found
    return _solve(means, bias_bounds, costs, variance).value


@dataclass(frozen=True)
class _Dual:
    """The dual programme with 2σ² = 1, in the square roots of the prices."""

    floors: Floats
    ceilings: Floats
    root_costs: Floats

    def duels(self) -> Floats:
        """The root of C* for each rival alone against the best arm, which has a closed form."""
        roots = np.full(len(self.ceilings), np.inf)
        for floor, root_cost in zip(self.floors, self.root_costs, strict=True):
            with np.errstate(divide="ignore"):
                pairs = (root_cost + self.root_costs) / np.maximum(floor - self.ceilings, 0)
            roots = np.minimum(roots, pairs.min(axis=1))
        return roots

    def meet(self, roots: Floats) -> tuple[Integers, Floats, Floats]:
        """Each rival's fidelity, its ceiling there, and √y (floor − θ)₊ for every floor."""
        fidelity = (roots[:, None] * self.ceilings + self.root_costs).argmin(axis=1)
        ceiling = self.ceilings[np.arange(len(roots)), fidelity][:, None]
        reach = roots[:, None] * (self.floors - ceiling) - self.root_costs[fidelity][:, None]
        return fidelity, ceiling, np.maximum(reach, 0)

    def loads(self, roots: Floats) -> Floats:
        """The left side of each constraint over its right side, a row a rival."""
        return np.asarray((self.meet(roots)[2] / self.root_costs) ** 2)

    def answer(self, spent: Floats, caps: Floats) -> tuple[Floats, Floats]:
        """A bracket on the price that maximises each rival's concave term of the Lagrangian."""
        pulls = spent / self.root_costs**2
        low, high = np.zeros_like(caps), caps
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            _, ceiling, reach = self.meet(middle)
            rising = middle > (reach * (self.floors - ceiling)) @ pulls
            low, high = np.where(rising, middle, low), np.where(rising, high, middle)
        return low, high

    def rival_costs(self, spent: Floats, caps: Floats) -> Floats:
        """What each rival spends at each fidelity. Where two fidelities tie it may need both."""
        low, high = self.answer(spent, caps)
        first, first_ceiling, reach = self.meet(low * (1 - 1e-12))
        second, second_ceiling, _ = self.meet(high * (1 + 1e-12))
        total = np.maximum(low**2 - self.loads(low) @ spent, 0)
        # The mix that makes θ the point where the two arms are hardest to tell apart.
        pull_down = reach @ (spent / self.root_costs**2)
        rate, other_rate = 1 / self.root_costs[first], 1 / self.root_costs[second]
        mixed = first_ceiling[:, 0] != second_ceiling[:, 0]
        part = total.copy()
        part[mixed] = (pull_down - total * other_rate)[mixed] / (rate - other_rate)[mixed]
        part = np.clip(part, 0, total)
        costs = np.zeros_like(self.ceilings)
        rivals = np.arange(len(costs))
        costs[rivals, first] += part
        costs[rivals, second] += total - part
        return costs


def _solve(means: Floats, bias_bounds: Floats, costs: Floats, variance: float) -> TightComplexity:
    best = int(np.argmax(means[:, -1]))
    centred = means - means[best, -1]
    rivals = np.delete(centred, best, axis=0)
    if rivals[:, -1].max() == 0:
        return TightComplexity(math.inf, math.inf, np.full(means.shape, np.nan))
    floors, ceilings = centred[best] - bias_bounds, rivals + bias_bounds
    if len(rivals) == 1:
        return _two_arms(floors, ceilings[0], np.sqrt(costs), variance, best)
    # Costs are counted in hardest duels, which puts the answer between 1 and the number of rivals.
    duels = _Dual(floors, ceilings, np.sqrt(costs)).duels()
    unit = float(duels.max())
    dual = _Dual(floors * unit, ceilings * unit, np.sqrt(costs))
    caps = 2 * duels / unit  # No feasible price comes near its cap.
    lower, upper, spent = _cutting_planes(dual, caps)
    shares = np.insert(dual.rival_costs(spent, caps), best, spent, axis=0)
    scale = 2 * variance * unit * unit
    return TightComplexity(scale * lower, scale * max(lower, upper), shares / shares.sum())


def _two_arms(
    floors: Floats, ceilings: Floats, roots: Floats, variance: float, best: int
) -> TightComplexity:
    """One duel: each arm keeps to one fidelity, and spends in proportion to √λ there."""
    speeds = (floors[:, None] - ceilings) / (roots[:, None] + roots)
    own, other = np.unravel_index(speeds.argmax(), speeds.shape)
    shares = np.zeros((2, len(roots)))
    shares[best, own], shares[1 - best, other] = roots[own], roots[other]
    value = 2 * variance / float(speeds.max()) / float(speeds.max())
    return TightComplexity(value, value, shares / shares.sum())


def _cutting_planes(dual: _Dual, caps: Floats) -> tuple[float, float, Floats]:
    """Bounds on the optimum, and the best arm's costs at the upper one."""
    from scipy.optimize import linprog

    size = len(dual.floors)
    prices, heights, slopes = [np.zeros_like(caps)], [0.0], [np.ones(size)]
    lower, upper = 0.0, math.inf
    spent = incumbent = np.zeros(size)
    for _ in range(MOST_CUTS):
        roots = dual.answer(spent, caps)[0]
        prices.append(roots**2)
        heights.append(float(roots @ roots))
        slopes.append(1 - dual.loads(roots).sum(axis=0))
        if (value := heights[-1] + float(slopes[-1] @ spent)) < upper:
            upper, incumbent = value, spent
        # Centred on the incumbent and magnified, so that the solver's tolerance shrinks too.
        gap = max(upper - lower, RELATIVE_GAP * upper)
        slack = (upper - np.array(heights) - np.array(slopes) @ incumbent) / gap
        master = linprog(
            np.r_[np.zeros(size), 1],
            A_ub=np.c_[slopes, -np.ones(len(slopes))],
            b_ub=slack,
            bounds=[*((-cost / gap, None) for cost in incumbent), (None, None)],
        )
        if not master.success:
            break
        blend = np.maximum(-master.ineqlin.marginals, 0) @ np.array(prices)
        # Loads are convex and vanish at 0, so dividing by the largest makes the blend feasible.
        overload = max(1.0, float(dual.loads(np.sqrt(blend)).sum(axis=0).max()))
        lower = max(lower, float(blend.sum()) / overload)
        following = np.maximum(incumbent + gap * master.x[:size], 0)
        if upper - lower <= RELATIVE_GAP * upper or np.array_equal(following, spent):
            break
        spent = following
    return lower, upper, incumbent
