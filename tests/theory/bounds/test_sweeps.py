import dataclasses
import json
import pickle

import numpy as np
import pytest

from cuinference import InputError, load_instance
from cuinference.storage import to_json
from theory import instance_bounds, sweep_bounds

XSTEST, THREE = load_instance("xstest"), load_instance("three-arms")


@pytest.mark.parametrize(
    ("instance", "name", "value", "direct"),
    [
        (XSTEST, "horizon", 777, lambda: instance_bounds(XSTEST, horizon=777)),
        (XSTEST, "δ", 0.02, lambda: instance_bounds(XSTEST, delta=0.02)),
        (
            XSTEST,
            "ground-fraction",
            "1/3",
            lambda: instance_bounds(XSTEST.revised(None, None, "1/3")),
        ),
        (THREE, "epsilon", 0.7, lambda: instance_bounds(THREE, epsilon=0.7)),
        (THREE, "delta", 0.2, lambda: instance_bounds(THREE, delta=0.2)),
        (THREE, "costs[1]", 7, lambda: instance_bounds(dataclasses.replace(THREE, costs=[1, 7]))),
        (
            THREE,
            "bias_bound_0",
            0.2,
            lambda: instance_bounds(dataclasses.replace(THREE, bias_bounds=[0.2, 0])),
        ),
    ],
)
def test_a_point_has_the_bounds_of_a_single_call(instance, name, value, direct):
    [point] = sweep_bounds(instance, name, str(value)).sweep
    found, expected = (np.array([*b.values()], float) for b in (point.bounds, direct().bounds))
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("horizon", "1e3..1e5/3", [1000, 10_000, 100_000]),
        ("horizon", "1000..3000/3:linear", [1000, 2000, 3000]),
        ("horizon", "2..3/9, 50", [2, 3, 50]),
        ("delta", "0.1..1e-3/3", [0.1, 0.01, 0.001]),
        ("ground_fraction", "0.1..0.3/3", [0.1, 0.2, 0.3]),
        ("ground_fraction", "0.01..1/3:log", [0.01, 0.1, 1]),
    ],
)
def test_ranges_are_spaced_as_their_parameter_suggests(name, text, values):
    assert sweep_bounds(XSTEST, name, text).to_frame()[name].tolist() == values


def test_a_point_that_breaks_the_model_says_why_and_has_no_number():
    sweep = sweep_bounds(load_instance("trap"), "bias_bound_0", [0.03, 0.05], bounds="2*arms")
    broken, sound = json.loads(to_json("bounds", sweep))["sweep"]
    assert set(broken["bounds"].values()) == {None}
    assert "largest true bias there, 0.04" in broken["reasons"]["cost_upper_iise"]
    assert (sound["bounds"]["yours"], sound["reasons"]) == (4, {})
    assert "At 1 of the 2 values an assumption fails" in sweep.brief().answer[0]
    assert sweep.to_frame()["cost_upper_se"].isna().tolist() == [True, False]
    *_, own, crosses = sweep.plot().axes[0].lines
    assert (own.get_label(), list(crosses.get_xdata())) == ("yours (unproved)", [0.03])


def test_costs_must_stay_in_order():
    sweep = sweep_bounds(THREE, "cost_0", [10, 11])
    assert "cost_0 must be above 0 and below 10" in sweep.sweep[0].reasons["cost_upper_se"]
    assert str(sweep).startswith("No theorem applies")


def test_the_table_has_each_algorithms_tightest_bound():
    sweep = sweep_bounds(XSTEST, "horizon", [10**3, 10**9])
    forms = sweep.to_frame()[["regret_gap_dependent_ground_only", "regret_gap_free_ground_only"]]
    assert forms.idxmin(axis=1).nunique() == 2
    assert sweep.curves()["ucb-v-proved"] == forms.min(axis=1).tolist()


def test_results_survive_pickling():
    for result in (sweep_bounds(THREE, "delta", [0.1], bounds="arms"), instance_bounds(XSTEST)):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


@pytest.mark.parametrize(
    ("instance", "name", "values", "options", "message"),
    [
        (XSTEST, "epsilon", [1], {}, "horizon, delta, ground_fraction"),
        (THREE, "bias_bound_1", [1], {}, "cost_0, cost_1, bias_bound_0"),
        (XSTEST, "horizon", [1, 100], {}, "at least 2"),
        (XSTEST, "horizon", [100], {"horizon": 10}, "no fixed value"),
        (XSTEST, "horizon", "2..1e9/1e9", {}, "limit of 10,000"),
        (XSTEST, "horizon", range(2, 10**9), {}, "from 1 to"),
        (XSTEST, "horizon", [], {}, "from 1 to"),
        (XSTEST, "horizon", 5, {}, "a list or text"),
        (XSTEST, "delta", "0..0.1/3", {}, "log scale"),
        (XSTEST, "delta", "0.1..0.2/3:cubic", {}, ":log or :linear"),
        (XSTEST, "ground_fraction", [0.5, 2], {}, "at most 1"),
    ],
)
def test_bad_sweeps_are_refused(instance, name, values, options, message):
    with pytest.raises(InputError, match=message):
        sweep_bounds(instance, name, values, **options)
