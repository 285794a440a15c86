"""The lower bound for an instance with finite laws, and the rival laws that it is computed from."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from cuinference.coupled.arms import FiniteArm, PlainArm
from cuinference.coupled.instance import CoupledInstance
from cuinference.intervals.estimators import optimal_variance
from cuinference.kinds import Floats
from theory.coupled.lower_bound import Rival, nearest_rival, regret_constant
from theory.proof import (
    Claim,
    Effort,
    Outcome,
    argued,
    cited,
    for_all,
    search,
)
from theory.proof.claim import OURS
from validation.catalogue import references
from validation.catalogue.coupled.lower_bound import counted

Finder: TypeAlias = Callable[[FiniteArm, float, float], Rival]
Case: TypeAlias = tuple[FiniteArm, float]


def _cases(rng: np.random.Generator, count: int) -> Iterator[Case]:
    """Arms on [0, 1] with a mean to reach. Some never score 1, and some outcomes are very rare."""
    for _ in range(count):
        ground, coarse = rng.choice([0, 0.3, 0.6, 1], 6), rng.integers(3, size=6)
        outcomes = np.column_stack([ground, coarse])[: rng.integers(1, 7)]
        outcomes[0, 0] = 0.1
        weights = rng.dirichlet(np.full(len(outcomes), rng.choice([0.3, 3]))) + 1e-6
        fraction = rng.choice([1, 0.9, 0.37, 0.1, 0.01])
        arm = FiniteArm("arm", outcomes, weights, ground_fraction=fraction)
        mean = arm.moments.ground_mean
        yield arm, mean + (1 - mean) * rng.uniform(0.02, 0.98)


def _coarse_law(coarse: Floats, probabilities: Floats) -> Floats:
    return np.array([probabilities[coarse == value].sum() for value in np.unique(coarse)])


@search("Each rival is a law that reaches the mean, and SciPy gives it the same divergence.")
def _reaches(rival: Finder, rng: np.random.Generator, effort: Effort) -> Outcome:
    from scipy.special import rel_entr

    def holds(case: Case) -> bool:
        arm, mean = case
        found, alpha, p = rival(arm, mean, 1.0), float(arm.ground_fraction), arm.probabilities
        (ground, coarse), q, added = arm.outcomes.T, found.probabilities, found.added
        alone = rel_entr(_coarse_law(coarse, p), _coarse_law(coarse, q) + added).sum()
        divergence = alpha * rel_entr(p, q).sum() + (1 - alpha) * alone
        return bool(
            min(q.min(), added.min()) >= 0
            and math.isclose(q.sum() + added.sum(), 1, rel_tol=1e-12)
            and q @ ground + added.sum() >= mean - 1e-12
            and math.isclose(found.divergence, divergence, rel_tol=1e-6, abs_tol=1e-13)
        )

    return for_all(_cases(rng, effort(300, least=30)), holds)


@search(
    "No law in the class is nearer. The divergence is convex, so it lies above its tangent plane "
    "at the rival, and a linear program finds the least of that plane over the laws that reach "
    "the mean."
)
def _nearest(rival: Finder, rng: np.random.Generator, effort: Effort) -> Outcome:
    from scipy.optimize import linprog

    def holds(case: Case) -> bool:
        arm, mean = case
        found, alpha, p = rival(arm, mean, 1.0), float(arm.ground_fraction), arm.probabilities
        (ground, coarse), q = arm.outcomes.T, found.probabilities
        alone = -(1 - alpha) * _coarse_law(coarse, p) / (_coarse_law(coarse, q) + found.added)
        paired = -alpha * p / q + alone[np.searchsorted(np.unique(coarse), coarse)]
        # Then the top ground score, beside each coarse score and beside a new one.
        slopes = np.concatenate([paired, alone, [0]])
        scores = np.pad(ground, (0, len(alone) + 1), constant_values=1)
        least = linprog(slopes, [-scores], [-mean], [np.ones_like(scores)], [1]).fun
        return bool(paired @ q + alone @ found.added - least <= 1e-4 * found.divergence)

    return for_all(_cases(rng, effort(200, least=20)), holds)


@search(
    r"With 0/1 scores and a small gap, the divergence is the Gaussian one, "
    r"$\alpha \Delta^2 / (2 V^*)$."
)
def _small_gaps(rival: Finder, rng: np.random.Generator, effort: Effort) -> Outcome:
    def holds(case: tuple[Floats, int]) -> bool:
        weights, alpha = case[0], Fraction(case[1], 100)
        outcomes = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])
        arm, gap = FiniteArm("arm", outcomes, weights, ground_fraction=alpha), 1e-8
        gaussian = float(alpha) * gap**2 / (2 * optimal_variance(arm.moments, float(alpha)))
        found = rival(arm, arm.moments.ground_mean + gap, 1.0).divergence
        return math.isclose(found, gaussian, rel_tol=1e-4)

    count = effort(50, least=5)
    cases = zip(rng.uniform(0.05, 1, (count, 4)), rng.integers(1, 101, count).tolist(), strict=True)
    return for_all(cases, holds)


@search("On 0/1 scores with no coarse ones, the constant is Lai and Robbins's over $\\alpha$.")
def _classical(
    constant: Callable[[CoupledInstance], float], rng: np.random.Generator, effort: Effort
) -> Outcome:
    from scipy.special import rel_entr

    def holds(case: tuple[Floats, float]) -> bool:
        means, alpha = case
        arms = [PlainArm.bernoulli(str(i), m, ground_fraction=alpha) for i, m in enumerate(means)]
        best, worse = means.max(), means[means < means.max()]
        divergences = rel_entr(worse, best) + rel_entr(1 - worse, 1 - best)
        expected = ((best - worse) / divergences).sum() / alpha
        return math.isclose(constant(CoupledInstance(arms, (0, 1))), expected, rel_tol=1e-6)

    count = effort(100, least=10)
    means, alphas = rng.integers(11, size=(count, 3)) / 10, rng.choice([1, 0.5, 0.1], count)
    return for_all(zip(means, alphas, strict=True), holds)


def _without_coarse_only_pulls(arm: FiniteArm, mean: float, high: float) -> Rival:
    found = nearest_rival(replace(arm, ground_fraction=Fraction(1)), mean, high)
    return replace(found, divergence=float(arm.ground_fraction) * found.divergence)


def _too_far(arm: FiniteArm, mean: float, high: float) -> Rival:
    return nearest_rival(arm, mean + (high - mean) / 100, high)


def _falling_short(arm: FiniteArm, mean: float, high: float) -> Rival:
    return nearest_rival(arm, mean - (mean - arm.moments.ground_mean) / 100, high)


FINITE_LOWER_BOUND = Claim(
    id="coupled-lower-bound-finite",
    paper=OURS,
    title="Lower bound for finite laws",
    statement=r"Let $K_i$ be the least of $\alpha_i \mathrm{KL}(P_i, Q) + (1 - \alpha_i) "
    r"\mathrm{KL}(P_i^C, Q^C)$ over the laws $Q$ of a pair whose ground mean is at least the best "
    r"arm's, where $P_i$ is the arm's law and $C$ marks the law of the coarse score. Then "
    r"$$\liminf_{T \to \infty} \frac{\mathbb{E}[\mathrm{Regret}]}{\log T} \ge "
    r"\sum_{\Delta_i > 0} \frac{\Delta_i}{K_i}.$$",
    assumptions=[
        "Each worse arm has finitely many outcomes, and pulls are labelled by rule (2). The best "
        "mean is below the top of the value range; otherwise the bound is 0.",
        "The policy's regret grows more slowly than every power of $T$ on this instance, and on "
        "each that gives one worse arm another finite law, with ground scores in the value range "
        "and coarse scores among that arm's. A policy that is told more, such as a bound on the "
        "ratio of standard deviations, need not be among these.",
    ],
    uses=["coupled-lemma-4.1"],
    missing="A change of measure between two instances, and a limit. The kernel has one law and no "
    "limits.",
    implemented_by=[
        "theory.coupled.lower_bound.nearest_rival",
        "theory.coupled.lower_bound.regret_constant",
    ],
    parts={"rival": nearest_rival, "constant": regret_constant},
    proof=[
        argued(
            r"Take any such $Q$, and move a share $\eta$ of it to the top ground score. The arm "
            r"would then be the only best one, and both divergences grow by $-\log(1 - \eta)$ at "
            "most."
        ),
        cited(
            r"Such a policy gathers divergence $(1 - o(1)) \log T$ between the instance and this "
            "change of it. By the chain rule, that is the expected sum of the divergences of what "
            "the arm's pulls show.",
            "the change-of-measure argument",
            references.LAI,
            references.BURNETAS,
        ),
        counted,
        argued(
            r"Divide by the average divergence to bound the arm's expected pulls, let $\eta$ fall "
            "to 0, multiply by the gap, and sum over arms. Any $Q$ gives a true bound, so an "
            "inexact search for the least can only weaken it."
        ),
    ],
    checks=[_reaches, _nearest, _small_gaps, _classical],
    faults={
        "coarse-only pulls taken to tell nothing": {"rival": _without_coarse_only_pulls},
        "a rival that falls short of the best mean": {"rival": _falling_short},
        "a rival that is not the nearest": {"rival": _too_far},
        "the code's constant doubled": {"constant": lambda each: 2 * (regret_constant(each) or 0)},
    },
)
