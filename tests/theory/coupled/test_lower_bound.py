"""The claim's checks compare rivals with SciPy and a linear program. These are the edge cases."""

import math

import pytest

from cuinference import CoupledInstance, FiniteArm, PlainArm, load_instance
from theory.coupled.lower_bound import least_pulls, nearest_rival, regret_constant


def bernoulli_kl(p, q):
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


def test_a_perfect_judge_is_worth_a_label_on_every_pull_at_a_small_gap():
    arm = FiniteArm("a", [[1, 1], [0, 0]], [0.5, 0.5], ground_fraction=0.1)
    assert nearest_rival(arm, 0.51, 1).divergence == pytest.approx(bernoulli_kl(0.5, 0.51))


def test_at_a_large_gap_the_rival_is_one_that_the_judge_gets_wrong():
    arm = FiniteArm("a", [[1, 1], [0, 0]], [0.5, 0.5], ground_fraction=0.1)
    rival = nearest_rival(arm, 0.8, 1)
    assert rival.added[0] > 0.2
    assert 0.1 * bernoulli_kl(0.5, 0.8) < rival.divergence < 0.5 * bernoulli_kl(0.5, 0.8)


def test_a_constant_arm_may_hide_a_rare_top_score():
    arms = [PlainArm("best", [3]), PlainArm("worse", [2], ground_fraction=0.25)]
    pulls = least_pulls(CoupledInstance(arms, (1, 5)))
    assert pulls == pytest.approx([0, 1 / (0.25 * math.log(3 / 2))])


@pytest.mark.parametrize("fraction", [1, 0.1, 1e-9])
@pytest.mark.parametrize(("gap", "high"), [(3e-15, 1), (1e-13, 1), (1e-6, 1e9), (1e-3, 1e9)])
def test_rounding_can_only_weaken_the_bound(fraction, gap, high):
    arms = [PlainArm("best", [0.5 + gap]), PlainArm("worse", [0.5], ground_fraction=fraction)]
    share = (0.5 + gap - 0.5) / (high - 0.5)
    least = -fraction * math.log1p(-share)
    divergence = 1 / least_pulls(CoupledInstance(arms, (0, high)))[1]
    assert least <= divergence <= least + fraction * 1e-13


def test_a_small_gap_is_not_taken_for_one_that_needs_the_top_score():
    arm = FiniteArm("a", [[0.1, 0], [0, 0]], [1e-4, 1 - 1e-4], ground_fraction=1)
    expected = pytest.approx(bernoulli_kl(1e-4, 1e-4 + 1e-7), rel=1e-4, abs=0)
    assert nearest_rival(arm, 1e-5 + 1e-8, 1).divergence == expected


def test_no_law_beats_an_arm_that_always_has_the_top_score():
    arms = [PlainArm.bernoulli("best", 1), PlainArm.bernoulli("worse", 0.9)]
    assert regret_constant(CoupledInstance(arms, (0, 1))) == 0


def test_the_constant_is_in_the_units_of_the_ground_scores():
    def constant(low, high, coarse):
        outcomes = [[high, coarse], [high, 0], [low, coarse], [low, 0]]
        arms = [FiniteArm("a", outcomes, [6, 1, 1, 2]), FiniteArm("b", outcomes, [4, 1, 1, 4])]
        return regret_constant(CoupledInstance(arms, (low, high)))

    assert constant(-80, 0, -7) == pytest.approx(80 * constant(0, 1, 1))


def test_a_continuous_law_has_no_constant():
    assert regret_constant(load_instance("synthetic")) is None
