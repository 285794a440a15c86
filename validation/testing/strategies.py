"""Hypothesis strategies for distributions, samples and instances."""

import dataclasses
import functools
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from cuinference.arguments import ordered_pair, whole
from cuinference.coupled.arms import FiniteArm
from cuinference.coupled.instance import CoupledInstance
from cuinference.kinds import Floats
from cuinference.multifidelity.instance import MultiFidelityInstance
from validation.coverage.sources import Source, Support, from_support

Range = tuple[float, float]

# Scores lie on a binary grid, so that shifting and scaling them is exact and ties are common.
_STEPS = 1024


def _scores(value_range: Range, binary: bool = False) -> st.SearchStrategy[float]:
    return _scores_between(*ordered_pair("value_range", value_range), bool(binary))


@functools.lru_cache  # Hypothesis validates each new strategy, which costs more than a draw.
def _scores_between(low: float, high: float, binary: bool) -> st.SearchStrategy[float]:
    ends = st.sampled_from([low, high])
    inside = st.integers(0, _STEPS).map(lambda step: min(low + (high - low) * step / _STEPS, high))
    return ends if binary else ends | inside


@st.composite
def bounded_distributions(
    draw: st.DrawFn, value_range: Range = (0, 1), *, max_outcomes: int = 5, coupled: bool = False
) -> Source:
    """Distributions on a few outcomes, to pass as `on`. The mean is in `.truth`."""
    outcome = st.tuples(*[_scores(value_range)] * (1 + coupled))
    most = whole("max_outcomes", max_outcomes)
    weights = draw(st.dictionaries(outcome, st.integers(1, 1000), min_size=1, max_size=most))
    source = from_support(Support.of(list(weights), list(weights.values())))
    return dataclasses.replace(source, value_range=ordered_pair("value_range", value_range))


def samples(
    value_range: Range = (0, 1), *, min_size: int = 1, max_size: int = 50, binary: bool = False
) -> st.SearchStrategy[Floats]:
    """Arrays of scores in the range or, if `binary`, at its ends."""
    scores = st.lists(_scores(value_range, binary), min_size=min_size, max_size=max_size)
    return scores.map(lambda drawn: np.array(drawn, dtype=float))


@st.composite
def coupled_samples(
    draw: st.DrawFn,
    value_range: Range = (0, 1),
    *,
    min_size: int = 1,
    max_size: int = 50,
    min_coarse_only: int = 0,
    binary: bool = False,
) -> tuple[Floats, Floats]:
    """(ground, coarse), with NaN in ground on coarse-only rows. The sizes count labels.

    The judge may be unrelated to the labels, agree with them, or be their mirror image.
    """
    labels = draw(samples(value_range, min_size=min_size, max_size=max_size, binary=binary))
    unrelated = samples(value_range, min_size=len(labels), max_size=len(labels))
    mirrored = np.clip(sum(value_range) - labels, *value_range)
    paired = draw(unrelated | st.just(labels) | st.just(mirrored))
    rest = draw(samples(value_range, min_size=min_coarse_only, max_size=min_coarse_only + max_size))
    order = draw(st.permutations(range(len(labels) + len(rest))))
    return np.r_[labels, np.full(len(rest), np.nan)][order], np.r_[paired, rest][order]


@st.composite
def coupled_instances(
    draw: st.DrawFn, value_range: Range = (0, 1), *, max_arms: int = 4, max_outcomes: int = 4
) -> CoupledInstance:
    """Instances of finite arms, each with its own ground fraction. Ties and constants occur."""
    fractions = st.sampled_from([Fraction(1, 10), Fraction(1, 3), Fraction(29, 100), Fraction(1)])
    arms = []
    for index in range(draw(st.integers(2, whole("max_arms", max_arms, least=2)))):
        law = draw(bounded_distributions(value_range, max_outcomes=max_outcomes, coupled=True))
        assert law.support is not None
        outcomes, weights = law.support.outcomes, law.support.probabilities
        arms.append(FiniteArm(f"arm {index}", outcomes, weights, ground_fraction=draw(fractions)))
    return CoupledInstance(arms, value_range)


@st.composite
def multifidelity_instances(
    draw: st.DrawFn, *, max_arms: int = 5, max_fidelities: int = 4
) -> MultiFidelityInstance:
    """Instances with one best arm, gaps of at least 1/16, and any biases within their bounds."""

    def rising(size: int, least: int, most: int) -> Floats:
        numbers = st.sets(st.integers(least, most), min_size=size, max_size=size)
        return np.array(sorted(draw(numbers)), dtype=float)

    arms = draw(st.integers(2, whole("max_arms", max_arms, least=2)))
    fidelities = draw(st.integers(1, whole("max_fidelities", max_fidelities, most=32)))
    gaps = [0, *draw(st.lists(st.integers(1, 16), min_size=arms - 1, max_size=arms - 1))]
    true_means = 1 - np.array(draw(st.permutations(gaps))) / 16
    bias_bounds = np.r_[rising(fidelities - 1, 1, 64)[::-1] / 64, 0]
    cells = arms * fidelities
    shares = draw(samples((-1, 1), min_size=cells, max_size=cells)).reshape(arms, fidelities)
    return MultiFidelityInstance(
        costs=rising(fidelities, 1, 1000),
        bias_bounds=bias_bounds,
        variance=draw(st.sampled_from([1, 0.25, 0.01])),
        means=true_means[:, None] + shares * bias_bounds,
    )
