"""The regret bound of cuucb-bounded. Its claim ties the formulas to their derivation."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from cuinference.coupled.arms import FiniteArm, MomentsArm, PlainArm
from cuinference.coupled.examples import evouna_instance, xstest_instance
from cuinference.coupled.instance import CoupledInstance
from cuinference.intervals.estimators import optimal_variance
from theory.coupled.bounded import pull_caps, pulls_bounded, regret_bounded, shared_horizon
from theory.coupled.bounds import coupled_bounds

EVOUNA = evouna_instance()


def coins(*means):
    return CoupledInstance([PlainArm.bernoulli(str(n), p) for n, p in enumerate(means)], (0, 1))


def with_outcomes(instance, change, value_range=(0, 1)):
    arms = [replace(arm, outcomes=change(arm.outcomes)) for arm in instance.arms]
    return CoupledInstance(arms, value_range)


@pytest.mark.parametrize(("instance", "most"), [(EVOUNA, 2500), (xstest_instance(), 2600)])
def test_it_is_informative_on_real_tables(instance, most):
    assert 0 < regret_bounded(instance, 1e5, 1e-5) <= most


@pytest.mark.parametrize("seed", range(5))
def test_the_rounds_are_shared_as_a_linear_programme_shares_them(seed):
    rng = np.random.default_rng(seed)
    gaps, caps = np.r_[0, rng.random(5)], np.r_[math.inf, 10 ** rng.uniform(1, 3, 4), math.inf]
    limits = [(0, cap) for cap in caps]
    worst = linprog(-gaps, A_eq=np.ones((1, 6)), b_eq=[900], bounds=limits)
    assert shared_horizon(gaps, caps, 1000, 0.1) == pytest.approx(100 * gaps.max() - worst.fun)


def test_on_coins_the_cap_approaches_lai_and_robbins():
    divergence = 0.8 * math.log(0.8 / 0.9) + 0.2 * math.log(0.2 / 0.1)
    least = math.log(1e250) / divergence
    assert least < pull_caps(coins(0.9, 0.8), 1e-250)[1] < 1.15 * least


@pytest.mark.parametrize("gap", [1e-3, 7e-4, 3e-4])
@pytest.mark.parametrize("covariance", [0.2, -0.16, 0])
def test_for_small_gaps_the_cap_approaches_the_gaussian_rate(gap, covariance):
    matrix = [[0.24, covariance], [covariance, 0.24]]
    arms = [MomentsArm(str(mean), [mean, 0.5], matrix) for mean in (0.5, 0.5 - gap)]
    least = 2 * optimal_variance(arms[1].moments, 0.1) * math.log(1e250) / (0.1 * gap**2)
    assert least < pull_caps(CoupledInstance(arms, (0, 1)), 1e-250)[1] < 1.2 * least


def test_it_follows_the_units_of_the_scores():
    moved = with_outcomes(EVOUNA, lambda scores: 40 * scores - 7, (-7, 33))
    assert regret_bounded(moved, 1e5, 1e-5) == pytest.approx(40 * regret_bounded(EVOUNA, 1e5, 1e-5))


@pytest.mark.parametrize("factor", [1.01, 1e100])
def test_coarse_scores_out_of_range_get_no_credit(factor):
    constant, outside = (with_outcomes(EVOUNA, lambda s, k=k: s * [1, k]) for k in (0, factor))
    assert pull_caps(outside, 1e-5) == pytest.approx(pull_caps(constant, 1e-5))
    assert regret_bounded(outside, 1e6, 1e-6) > regret_bounded(EVOUNA, 1e6, 1e-6)


def test_moments_alone_hide_scores_out_of_range_so_a_note_says_what_is_assumed():
    best = PlainArm("best", [0.3])
    judged = FiniteArm("worse", [[1, 1.5], [0, 0.5]], [1, 3])
    summary = MomentsArm("worse", [0.25, 0.75], np.full((2, 2), 0.1875))
    assert summary.moments == judged.moments
    whole, bare = (
        coupled_bounds(CoupledInstance([best, arm], (0, 1), 1)) for arm in (judged, summary)
    )
    assert bare.bounds["regret_bounded"] < whole.bounds["regret_bounded"]
    [note] = set(bare.notes) - set(whole.notes)
    assert "'worse'" in note
    assert "stay in the value range" in note


@pytest.mark.parametrize(
    ("instance", "horizon", "delta"),
    [
        (coins(0.5), 1e5, 0.1),
        (coins(0.5, 0.5), 1e5, 0.1),
        (coins(1, 1 - 1e-12), 1e18, 1e-18),
        (coins(0.9, 0.3, 0.1), 10, 1e-18),
        (EVOUNA, 1e5, 1e-300),
    ],
)
def test_where_it_says_nothing_it_is_the_trivial_bound(instance, horizon, delta):
    assert regret_bounded(instance, horizon, delta) == horizon * instance.gaps.max()
    assert pulls_bounded(instance, horizon, delta) == [
        horizon if g else None for g in instance.gaps
    ]


def test_the_pulls_pay_for_the_runs_that_fail():
    arms = [FiniteArm(str(g), [[g, 0]], ground_fraction=Fraction(1)) for g in (1, 0)]
    best, worse = pulls_bounded(CoupledInstance(arms, (0, 1)), 1000, 0.25)
    assert best is None
    assert 252 < worse < 255
