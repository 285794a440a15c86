"""Bounds scale with the scores, or the instance is refused."""

import numpy as np
import pytest

from cuinference import (
    ClippedGaussianArm,
    CoupledInstance,
    FiniteArm,
    InputError,
    MomentsArm,
    Policy,
    simulate,
)
from theory import instance_bounds

OUTCOMES = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])


def scaled(scale, coarse=1.0, value_range=None, sd_ratio_bound=None):
    covariance = np.array([[0.3, 0.2], [0.2, 0.3]]) * scale * scale
    arms = [
        FiniteArm("a", OUTCOMES * [scale, scale * coarse], [60, 10, 5, 25]),
        ClippedGaussianArm("b", [0.3 * scale, 0.4 * scale], covariance, (0, scale)),
    ]
    return CoupledInstance(arms, value_range or (0, scale), sd_ratio_bound)


@pytest.mark.parametrize("scale", [1e-139, 1e-80, 1e-9, 1e49])
def test_bounds_and_decisions_do_not_depend_on_the_unit(scale):
    unit, found = instance_bounds(scaled(1.0)), instance_bounds(scaled(scale))
    assert found.vacuous == unit.vacuous
    assert found.informative_from == pytest.approx(unit.informative_from, rel=1e-6)
    for name, value in ((k, v) for k, v in unit.bounds.items() if k not in unit.reasons):
        in_units = found.bounds[name] / scale ** (2 if name.startswith("c_alpha") else 1)
        assert in_units == pytest.approx(value, rel=1e-7)
    pulls = [simulate(scaled(s), "cuucb-tuned", horizon=3000).pulls[-1] for s in (1.0, scale)]
    assert np.array_equal(*pulls)


@pytest.mark.parametrize("ends", [(0, 1e-170), (0, 1e200), (-1e308, 1e308), (1e15, 1e15 + 1)])
def test_a_range_that_floats_cannot_serve_is_refused(ends):
    with pytest.raises(InputError, match=r"Rescale|Subtract"):
        CoupledInstance([FiniteArm("a", [[max(ends[0], 0), 0]])], ends)
    with pytest.raises(InputError, match=r"Rescale|Subtract"):
        Policy(2, "ucb-v-proved", value_range=ends)


@pytest.mark.parametrize("top", [1e20, 1e150])
def test_a_vast_range_hides_no_gap(top):
    unit, vast = instance_bounds(scaled(1.0)), instance_bounds(scaled(1.0, value_range=(0, top)))
    assert vast.bounds["regret_trivial"] == unit.bounds["regret_trivial"]
    assert all(vast.vacuous.values())


def test_a_minute_coarse_scale_breaks_assumption_4_2_and_nothing_else():
    assert scaled(1.0, coarse=1e-158).sd_ratio_bound == pytest.approx(0.96077e158, rel=1e-4)
    [failure] = instance_bounds(scaled(1.0, coarse=1e-158, sd_ratio_bound=2)).failed_assumptions
    assert (failure.assumption, failure.arm) == ("4.2", "a")


def test_a_minute_delta_leaves_an_index_at_its_cap():
    policy = Policy(1, "ucb-v-proved", value_range=(0, 1), delta=1e-320)
    policy.tell(ground=0, coarse=0)
    assert Policy.from_json(policy.to_json()).indices == {"arm 1": 1}


def test_an_impossible_covariance_is_refused_at_a_small_scale():
    with pytest.raises(InputError, match="correlation"):
        MomentsArm("a", [0, 0], np.array([[1, 2], [2, 1]]) * 1e-200)
