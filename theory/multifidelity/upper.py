"""Theorems 2 to 5 with explicit constants. Each bound holds surely outside Lemma 2's event.

An algorithm whose margin is w loses 2w of every gap: that is the paper's 4ξ, or its 2γ.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from cuinference.arguments import positive
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Floats, Integers
from cuinference.multifidelity.algorithms import Algorithm, EliminationAlgorithm, find_elimination
from cuinference.multifidelity.instance import MultiFidelityInstance
from cuinference.multifidelity.radii import crossing_time_bound
from cuinference.multifidelity.schedule import Schedule, make_schedule
from cuinference.multifidelity.thresholds import MFE_FACTOR
from theory.multifidelity.assumptions import Condition, check_assumption

LEMMA_4_CONSTANT = 128
OVERHEAD_FACTOR = 2


@dataclass(frozen=True)
class CostBound:
    """`phases` is m_i, from 0. `widths` and `pulls` have a row an arm and a column a fidelity.

    An arm's pulls at a fidelity end once 4B has fallen to its width there, which is infinite at
    a fidelity that the arm never sees.
    """

    phases: Integers
    widths: Floats
    pulls: Floats
    arm_costs: Floats
    pair_delta: float

    @property
    def total(self) -> float:
        return float(self.arm_costs.sum())


def effective_gaps(instance: MultiFidelityInstance, epsilon: float | None = None) -> Floats:
    """The gaps, at least ε. The best arm is pulled as long as the runner-up, and takes its gap."""
    instance.require_unique_best(epsilon)
    least = 0.0 if epsilon is None else positive("epsilon", epsilon)
    return np.asarray(np.maximum(instance.gaps, max(least, np.partition(instance.gaps, 1)[1])))


def cost_bound(
    instance: MultiFidelityInstance,
    algorithm: str | Algorithm = "iise",
    *,
    delta: float,
    epsilon: float | None = None,
    switch_thresholds: ArrayLike | None = None,
    mfe_factor: float = MFE_FACTOR,
    lemma_4: bool = False,
) -> CostBound:
    """The most that a search costs, with probability 1 − δ: Theorems 2, 4 and 5, and the best arm.

    Rounds are exact crossing times, or with `lemma_4` the paper's bound on them. With a user's
    radius they are that radius's, and the bound holds if it is valid, as declared.
    """
    chosen = find_elimination(algorithm)
    if chosen.guarantee == "none":
        raise InputError(f"No cost bound applies to {chosen.name}. {chosen.caveat}")
    if lemma_4 and chosen.own_radius is not None:
        raise InputError(f"Lemma 4 is about our radius, not {chosen.name}'s. Leave lemma_4 out.")
    gaps = effective_gaps(instance, epsilon)
    schedule = make_schedule(
        instance,
        instance.n_arms,
        algorithm,
        delta=delta,
        thresholds=switch_thresholds,
        mfe_factor=mfe_factor,
    )
    radius = schedule.radius
    loose = partial(crossing_time_bound, delta=radius.delta, variance=radius.variance)
    rounds = loose if lemma_4 else radius.crossing_time
    phases, widths, seen = _widths(gaps, schedule, instance.n_fidelities)
    distinct, places = np.unique(widths[seen], return_inverse=True)
    pulls = np.zeros(widths.shape)
    pulls[seen] = rounds(distinct)[places]
    return CostBound(phases, widths, pulls, pulls @ instance.costs, radius.delta)


def _widths(gaps: Floats, schedule: Schedule, fidelities: int) -> tuple[Integers, Floats, Booleans]:
    """`CostBound`'s phases and widths, and which fidelities each arm sees."""
    phases, widths = np.full(len(gaps), -1), np.full((len(gaps), fidelities), np.inf)
    seen = np.zeros(widths.shape, dtype=bool)
    for phase in schedule.phases:
        active, room = phases < 0, gaps - 2 * phase.margin
        phases[active & (room >= phase.threshold)] = phase.fidelity
        widths[active, phase.fidelity] = np.maximum(room[active], phase.threshold)
        seen[:, phase.fidelity] = active
    return phases, widths, seen


def lost_gaps(instance: MultiFidelityInstance, algorithm: str | Algorithm) -> Floats:
    """How much of a gap each fidelity's bias can hide: 4ξ for IISE, and 2γ for IISE-γ."""
    return 2 * _tuned(algorithm).margins(instance)


def _tuned(algorithm: str | Algorithm) -> EliminationAlgorithm:
    chosen = find_elimination(algorithm)
    if chosen.assumption is None:
        raise InputError(
            f"This needs our radius and Equation 8's thresholds, and {chosen.name} lacks them. "
            "Use cost_bound, or choose iise."
        )
    return chosen


def hardness(
    instance: MultiFidelityInstance,
    algorithm: str | Algorithm = "iise",
    epsilon: float | None = None,
) -> Floats:
    """H_i = min λ_m / (Δ_i − 4ξ_m)², over the fidelities at which that gap is positive."""
    room = effective_gaps(instance, epsilon)[:, None] - lost_gaps(instance, algorithm)
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray((instance.costs / np.maximum(room, 0) ** 2).min(axis=1))


def assumption_of(instance: MultiFidelityInstance, algorithm: str | Algorithm) -> Condition:
    """The assumption that Theorem 3 needs for this algorithm."""
    chosen = _tuned(algorithm)
    biases = instance.spreads if chosen.uses_spreads else instance.bias_bounds
    return check_assumption(instance.costs, biases, str(chosen.assumption))


def theorem_3_bound(
    instance: MultiFidelityInstance,
    algorithm: str | Algorithm = "iise",
    *,
    delta: float,
    epsilon: float | None = None,
) -> float:
    """Σ 384σ² H_i ℓ_i and a round of each phase: Theorem 3, and the second halves of 4 and 5."""
    if not (assumption := assumption_of(instance, algorithm)).holds:
        raise InputError(
            f"This bound needs {assumption.name}. {assumption.reason} "
            "Drop a fidelity, or use cost_bound, which needs no assumption."
        )
    schedule = make_schedule(instance, instance.n_arms, algorithm, delta=delta)
    phases, widths, _ = _widths(effective_gaps(instance, epsilon), schedule, instance.n_fidelities)
    scale = LEMMA_4_CONSTANT * instance.variance
    logs = np.maximum(np.log(scale / schedule.radius.delta) - 2 * np.log(widths.min(axis=1)), 0)
    leading = (1 + OVERHEAD_FACTOR) * scale * hardness(instance, algorithm, epsilon) * logs
    return float((leading + np.cumsum(instance.costs)[phases]).sum())


def noise_free_pulls(
    instance: MultiFidelityInstance,
    algorithm: str | Algorithm = "iise",
    *,
    delta: float,
    epsilon: float | None = None,
    mfe_factor: float = MFE_FACTOR,
) -> Floats:
    """The pulls of a run in which every reward equals its mean: a forecast, and not a bound."""
    instance.require_unique_best(epsilon)
    schedule = make_schedule(
        instance, instance.n_arms, algorithm, delta=delta, epsilon=epsilon, mfe_factor=mfe_factor
    )
    pulls, active = np.zeros(instance.means.shape), np.arange(instance.n_arms)
    for phase in schedule.phases:
        means = instance.means[active, phase.fidelity]
        room = means.max() - means - phase.margin
        leaves = schedule.radius.crossing_time(2 * room)
        end = min(phase.rounds, np.sort(leaves)[-2])
        pulls[active, phase.fidelity] = np.minimum(leaves, end)
        active = active[leaves > end]
        if len(active) < 2:
            break
    return pulls
