"""How near the lower bounds come to measured costs, as δ, the gaps, biases and costs vary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from cuinference.arguments import whole
from cuinference.display import Cell, Measured, Result, Summary, number
from cuinference.multifidelity.algorithms import SE
from cuinference.multifidelity.instance import MultiFidelityInstance
from cuinference.multifidelity.radii import MAX_ROUNDS
from cuinference.multifidelity.settings import Settings
from theory.multifidelity.lower import kl_factor, theorem_1_complexity, theorem_1_factor
from theory.multifidelity.problem import DEFAULT_DELTA
from theory.multifidelity.tight import tight_complexity
from theory.multifidelity.upper import cost_bound
from validation.engine import Engine
from validation.multifidelity.study import (
    MAX_RUNS,
    AlgorithmCost,
    measure_costs,
    suitable_algorithms,
)

MOST_ARMS = 8
DELTAS = (1e-1, 1e-2, 1e-4, 1e-8, 1e-16, 1e-32)
FACTORS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0)
COST_POWERS = (0.5, 1.0, 1.5, 2.0)
SWEEPS = {
    "delta": "δ",
    "gaps": "Gaps, as a multiple of the instance's",
    "biases": "Biases and their bounds, as a multiple",
    "costs": "Top fidelity's cost ÷ cheapest's",
}
# The two-arm family that shows where Theorem 1 is loose.
BIAS_SHARES = (0.01, 0.1, 0.2, 0.3, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0, 1.1)
COST_RATIOS = (1e1, 1e2, 1e4)


@dataclass(frozen=True)
class TightnessPoint:
    """One variant of the instance. The complexities are L and C*, and the lower bounds costs."""

    sweep: str
    value: float
    complexity_theorem_1: float
    complexity_tight: float
    cost_lower_theorem_1: float
    cost_lower_tight: float
    results: tuple[AlgorithmCost, ...]

    @property
    def looseness(self) -> float:
        return self.complexity_tight / self.complexity_theorem_1

    @property
    def cheapest_bound(self) -> AlgorithmCost | None:
        """The cheapest algorithm among those that the lower bounds bind."""
        bound = (result for result in self.results if not result.definition.uses_spreads)
        return min(bound, key=lambda result: result.mean_cost, default=None)


@dataclass(frozen=True)
class Looseness:
    """C*/L for two unbiased arms, against the cheap fidelity's bias bound over their gap."""

    cost_ratio: float
    bias_shares: tuple[float, ...]
    ratios: tuple[float, ...]


@dataclass(frozen=True)
class Tightness(Result):
    n_arms: int
    delta: float
    runs: int
    seed: int
    points: tuple[TightnessPoint, ...]
    two_arms: tuple[Looseness, ...]
    notes: tuple[str, ...]

    def summary(self) -> Summary:
        rows: list[Sequence[Cell]] = []
        for point in self.points:
            best, least = point.cheapest_bound, point.cost_lower_tight
            excess = None
            if best and least:
                excess = Measured(best.mean_cost / least, best.standard_error / least)
            bounds = point.cost_lower_theorem_1, least, point.looseness
            rows.append(
                (point.sweep, point.value, *bounds, best.algorithm if best else None, excess)
            )
        columns = ("Varied", "Value", "Theorem 1", "Tight bound", "C* ÷ L", "Cheapest")
        return Summary("Lower bounds and costs", (*columns, "Its cost ÷ tight"), rows, self.notes)

    def findings(self) -> list[str]:
        ratios = [point.looseness for point in self.points]
        worst = self.points[int(np.argmax(ratios))]
        widest = self.two_arms[-1]
        small = max(r for s, r in zip(widest.bias_shares, widest.ratios, strict=True) if s <= 0.2)
        return [
            f"On the best {self.n_arms} arms, as the gaps, biases and costs vary, C* is "
            f"{number(min(ratios), 3)} to "
            f"{number(max(ratios), 3)} times Theorem 1's L, and furthest from it in the sweep of "
            f"the {worst.sweep}. For two arms it is within {number(small, 2)} times L while the "
            "bias bound is at most a fifth of the gap. From half the gap up to the whole of it, "
            "the ratio grows without limit with the top fidelity's cost: it reaches "
            f"{number(max(widest.ratios), 3)} at a cost ratio of {widest.cost_ratio:,.0f}."
        ]


def tightness_study(
    instance: MultiFidelityInstance,
    *,
    delta: float = DEFAULT_DELTA,
    runs: int = 20,
    seed: int = 0,
    engine: Engine | None = None,
) -> Tightness:
    """Lower bounds, measured costs and upper bounds on variants of the instance's best arms.

    The rewards are Gaussian with the stated variance, as the lower bounds assume.
    """
    instance.require_unique_best()
    runs = whole("runs", runs, least=2, most=MAX_RUNS)
    best_arms = np.argsort(instance.gaps, kind="stable")[:MOST_ARMS]
    centre = replace(instance, means=instance.means[best_arms], noise_sd=None, noise_limit=None)
    variants = [
        (sweep, value, variant, _searches(variant, value if sweep == "delta" else delta))
        for sweep, value, variant in _variants(centre)
    ]
    cells = [(variant, settings) for _, _, variant, searches in variants for settings in searches]
    costs = iter(measure_costs(cells, runs, seed, engine or Engine()))
    complexities = {v: _complexities(v) for v in dict.fromkeys(v for _, _, v, _ in variants)}
    points = []
    for sweep, value, variant, searches in variants:
        (loose, tight), level = complexities[variant], value if sweep == "delta" else delta
        lower = loose * theorem_1_factor(level), tight * kl_factor(level)
        results = tuple(next(costs) for _ in searches)
        points.append(TightnessPoint(sweep, value, loose, tight, *lower, results))
    notes = [
        f"Gaussian rewards, exact identification and δ = {delta:g} unless it varies. Means of "
        f"{runs} runs ± one standard error, seed {seed}. Points share their random streams.",
        "IISE-γ is promised the bias spreads as well, so neither lower bound binds it, and it is "
        "never counted as the cheapest. An algorithm is left out where it is too slow to simulate.",
    ]
    if instance.n_arms > MOST_ARMS:
        notes.append(f"The study keeps the best {MOST_ARMS} of the {instance.n_arms:,} arms.")
    return Tightness(centre.n_arms, delta, runs, seed, tuple(points), _two_arms(), tuple(notes))


def _variants(centre: MultiFidelityInstance) -> Iterator[tuple[str, float, MultiFidelityInstance]]:
    yield from (("delta", delta, centre) for delta in DELTAS)
    changes = [("gaps", factor, factor, 1.0, 1.0) for factor in FACTORS]
    if centre.n_fidelities > 1:
        ratio = float(centre.costs[-1] / centre.costs[0])
        changes += [("biases", factor, 1.0, factor, 1.0) for factor in FACTORS]
        powers = [power for power in COST_POWERS if power * np.log10(ratio) < 30]
        changes += [("costs", ratio**power, 1.0, 1.0, power) for power in powers]
    for sweep, value, *scales in changes:
        yield sweep, value, centre if scales == [1, 1, 1] else _scaled(centre, *scales)


def _scaled(
    instance: MultiFidelityInstance, gaps: float, biases: float, cost_power: float
) -> MultiFidelityInstance:
    offsets = instance.means - instance.true_means[:, None]
    spreads = instance.bias_spreads
    # The instance may sit a rounding error beyond its bounds, which a variant must not magnify.
    bounds = np.maximum(instance.bias_bounds, abs(offsets).max(axis=0))
    spreads = None if spreads is None else biases * np.maximum(spreads, np.ptp(offsets, axis=0))
    return replace(
        instance,
        means=biases * offsets - gaps * instance.gaps[:, None],
        bias_bounds=biases * bounds,
        bias_spreads=spreads,
        costs=instance.costs[0] * (instance.costs / instance.costs[0]) ** cost_power,
    )


def _searches(instance: MultiFidelityInstance, delta: float) -> list[Settings]:
    """The algorithms that suit a variant and are sure to end within the simulator's rounds."""
    searches = [Settings(a, delta) for a in suitable_algorithms(instance, Settings(SE, delta))]
    return [
        settings
        for settings in searches
        if not settings.eliminates
        or cost_bound(instance, settings.algorithm, delta=delta).pulls.max() < MAX_ROUNDS
    ]


def _complexities(instance: MultiFidelityInstance) -> tuple[float, float]:
    return theorem_1_complexity(instance), tight_complexity(instance).value


@cache
def _two_arms() -> tuple[Looseness, ...]:
    def ratio(cost_ratio: float, share: float) -> float:
        loose, tight = _complexities(
            MultiFidelityInstance(
                means=np.array([[1.0, 1.0], [0.0, 0.0]]),
                costs=np.array([1.0, cost_ratio]),
                bias_bounds=np.array([share, 0.0]),
                variance=1.0,
            )
        )
        return tight / loose

    return tuple(
        Looseness(cost, BIAS_SHARES, tuple(ratio(cost, share) for share in BIAS_SHARES))
        for cost in COST_RATIOS
    )
