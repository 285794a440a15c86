import json
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuinference import inequalities
from cuinference.coupled.arms import FiniteArm, MomentsArm
from cuinference.coupled.examples import synthetic_instance
from cuinference.coupled.feedback import ground_count
from cuinference.coupled.instance import CoupledInstance
from cuinference.errors import InputError
from cuinference.storage import to_json
from theory.coupled.bounds import coupled_bounds
from theory.coupled.regret import regret_bounds

CORNERS = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])
REGRETS = [
    "regret_gap_dependent",
    "regret_gap_free",
    "regret_gap_dependent_ground_only",
    "regret_gap_free_ground_only",
]


def three_arms(scale=1, shift=0, sd_ratio_bound=1):
    rows = [(0.6, 0.5, 0.1), (0.5, 0.4, 0.2), (0.3, 0.25, 0.25)]
    arms = [
        FiniteArm(
            f"arm {index}",
            CORNERS * scale + shift,
            [both, mean - both, 0.5 - both, 0.5 - mean + both],
            ground_fraction=fraction,
        )
        for index, (mean, both, fraction) in enumerate(rows, start=1)
    ]
    return CoupledInstance(arms, (shift, shift + scale), sd_ratio_bound)


@pytest.mark.parametrize(
    ("horizon", "gap_form", "root", "lower_order"),
    [
        (10**4, 37_143.640, 11_603.486, 49_675.894),
        (10**6, 54_414.870, 140_445.560, 72_775.427),
        (10**8, 71_686.100, 1_612_011.863, 95_874.961),
    ],
)
def test_reference_values_on_three_arms(horizon, gap_form, root, lower_order):
    found = coupled_bounds(three_arms(), horizon=horizon)
    assert [arm.reduced_variance for arm in found.arms] == pytest.approx([0.096, 0.178, 0.180])
    assert found.bounds["c_alpha"] == pytest.approx(2.57)
    assert found.bounds["c_alpha_ground_only"] == pytest.approx(4.49)
    assert found.saving == pytest.approx(1 - 2.57 / 4.49)
    assert found.bounds["regret_gap_dependent"] == pytest.approx(gap_form, abs=1e-3)
    assert found.bounds["regret_gap_free"] == pytest.approx(root + lower_order, abs=1e-3)
    assert found.bounds["regret_trivial"] == pytest.approx(0.3 * horizon)
    assert found.vacuous["regret_gap_dependent"] == (gap_form > 0.3 * horizon)
    by_arm = sum(arm.gap * arm.pulls for arm in found.arms if arm.gap)
    assert by_arm == pytest.approx(gap_form, abs=1e-3)


@pytest.mark.parametrize(
    ("correlation", "fraction", "gap_form", "root"),
    [
        (0.8, 0.05, 2_819_839, 308_444),
        (0.8, 0.1, 1_444_587, 226_980),
        (0.8, 0.2, 756_960, 172_368),
        (0.8, 0.5, 344_384, 128_939),
        (0, 0.1, 2_068_547, 350_190),
        (0.4, 0.1, 1_914_147, 324_091),
        (0.95, 0.1, 1_185_649, 148_300),
    ],
)
def test_reference_values_on_the_synthetic_instance(correlation, fraction, gap_form, root):
    """The references come from one draw of 100,000 rows an arm, whose gaps differ a little."""
    instance = synthetic_instance(correlation, fraction)
    coupled, _ = regret_bounds(instance)
    assert coupled.gap_dependent(1e5, 1e-5) == pytest.approx(gap_form, rel=0.05)
    assert coupled.root_term(1e5, 1e-5) == pytest.approx(root, rel=0.01)
    lower_order = coupled.gap_free(1e5, 1e-5) - coupled.root_term(1e5, 1e-5)
    assert lower_order == pytest.approx(1_365_032 * 0.1 / fraction, rel=1e-6)


def test_lemma_b3_keeps_its_additive_term_on_constant_arms():
    arms = [FiniteArm("a", [[0.6, 0.6]]), FiniteArm("b", [[0.5, 0.5]])]
    found = coupled_bounds(CoupledInstance(arms, (0, 1), 1), horizon=10**5).bounds
    assert found["c_alpha_ground_only"] == 0
    log = math.log(20 * 1e15)
    assert found["regret_gap_dependent_ground_only"] == pytest.approx(160 * log + 0.4)
    assert found["regret_gap_free_ground_only"] == pytest.approx(320 * log + 4)


@given(st.integers(10**7, 10**9), st.floats(1e-12, 0.9))
def test_at_the_bound_on_pulls_the_radius_is_below_half_the_gap(horizon, delta):
    found = coupled_bounds(three_arms(), horizon=horizon, delta=delta)
    for arm in found.arms[1:]:
        coupled, alone = (
            math.floor(pulls - 2 * delta * horizon) for pulls in (arm.pulls, arm.pulls_ground_only)
        )
        n = ground_count(coupled, arm.ground_fraction)
        ceiling = inequalities.coupled_anytime_ceiling(arm.reduced_variance, n, coupled, delta)
        assert ceiling < arm.gap / 2
        n = ground_count(alone, arm.ground_fraction)
        assert inequalities.ground_anytime_ceiling(arm.ground_variance, n, delta) < arm.gap / 2


@pytest.mark.parametrize("delta", [None, 1e-9, 0.05])
@pytest.mark.parametrize("name", REGRETS)
def test_the_first_informative_horizon_is_exact(name, delta):
    instance = three_arms()
    start = coupled_bounds(instance, horizon=100, delta=delta).informative_from[name]
    horizons = (start - 1, start, 100 * start)
    vacuous = [coupled_bounds(instance, horizon=t, delta=delta).vacuous[name] for t in horizons]
    assert vacuous == [True, False, False]


def test_a_fixed_delta_costs_regret_linear_in_the_horizon():
    found = coupled_bounds(three_arms(), horizon=10**12, delta=0.4)
    assert found.bounds["regret_gap_dependent"] == pytest.approx(2 * 0.4 * 0.4e12, rel=1e-6)
    assert found.bounds["regret_gap_free"] > found.bounds["regret_gap_dependent"]
    assert {found.informative_from[name] for name in REGRETS} == {None}
    assert "No horizon" in found.findings()[1]


def test_passing_one_over_the_horizon_is_the_default():
    assert coupled_bounds(three_arms(), horizon=300, delta=1 / 300) == coupled_bounds(
        three_arms(), horizon=300
    )


@given(st.floats(0.01, 100), st.floats(-100, 100))
def test_bounds_follow_the_units_of_the_scores(scale, shift):
    plain, moved = coupled_bounds(three_arms()), coupled_bounds(three_arms(scale, shift))
    for name in [*REGRETS, "regret_trivial"]:
        assert moved.bounds[name] == pytest.approx(scale * plain.bounds[name], rel=1e-6)


def test_a_failed_assumption_is_named_with_its_arm_and_withholds_the_theorem():
    found = coupled_bounds(three_arms(sd_ratio_bound=0.99))
    assert [(f.assumption, f.arm) for f in found.failed_assumptions] == [("4.2", "arm 2")]
    assert found.bounds["regret_gap_dependent"] is found.bounds["regret_gap_free"] is None
    assert found.arms[1].pulls is None
    assert found.bounds["regret_gap_free_ground_only"] > 0
    assert "Assumption 4.2 fails for arm 'arm 2'" in str(found)
    assert "does not apply" in found.findings()[1]


@pytest.mark.parametrize(
    "arm",
    [FiniteArm("wide", [[0, -2], [1, 1]]), MomentsArm("wide", [0.5, 0.5], [[0.1, 0], [0, 0.3]])],
)
def test_coarse_scores_outside_the_range_break_assumption_4_1(arm):
    found = coupled_bounds(CoupledInstance([arm], (0, 1)))
    assert [(f.assumption, f.arm) for f in found.failed_assumptions] == [("4.1", "wide")]


def test_a_constant_coarse_score_saves_nothing_and_is_named():
    arms = [FiniteArm("flat", [[0, 1], [1, 1]]), FiniteArm("other", [[0, 0]])]
    found = coupled_bounds(CoupledInstance(arms, (0, 1)))
    assert (found.saving, found.failed_assumptions) == (0, ())
    assert "Assumption 4.2 fails for arm 'flat'" in found.notes[0]


def test_tied_arms_have_no_regret_and_the_result_is_strict_json():
    arms = [FiniteArm(name, CORNERS) for name in "ab"]
    found = coupled_bounds(CoupledInstance(arms, (0, 1)))
    assert "regret is zero" in found.findings()[0]
    assert json.loads(to_json("bounds", found))["bounds"]["regret_gap_dependent"] == 0


@pytest.mark.parametrize("wrong", [{"horizon": 1}, {"horizon": 1e30}, {"delta": 0}, {"delta": 1}])
def test_impossible_parameters_are_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        coupled_bounds(three_arms(), **wrong)


def test_bounds_load_no_sympy():
    code = "import sys, theory.coupled.bounds; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_assumption_that_fails_for_many_arms_is_said_once():
    arms = [FiniteArm(name, [[0, 2], [1, top]]) for name, top in (("a", 2.5), ("b", 2.25))]
    found = coupled_bounds(CoupledInstance(arms, (0, 1), 1))
    in_range, spread = (note for note in found.summary().notes if "Assumption" in note)
    assert "4.1 fails for 2 arms: 'a' and 'b'" in in_range
    assert "only on the labels' scale" in in_range
    assert "Raise that to 4 or more" in spread
    assert len(found.to_dict()["failed_assumptions"]) == 4
