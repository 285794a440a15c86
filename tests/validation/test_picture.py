import pytest
from matplotlib.figure import Figure

from cuinference import CoupledInstance, MomentsArm, load_instance
from theory import instance_bounds
from validation.options import RunOptions
from validation.picture import measured_picture, with_caption

QUICK = RunOptions(runs=3, skip_checks=True)


def drawn(bounds):
    picture, failures = measured_picture(bounds, QUICK)
    assert not failures
    figure = Figure()
    picture.draw(figure)
    return picture, figure.axes[0]


def test_regret_is_drawn_between_each_bound_and_the_trivial_one():
    bounds = instance_bounds(load_instance("xstest"), horizon=2000, bounds="sqrt(horizon)")
    picture, axes = drawn(bounds)
    lines = {line.get_label(): line.get_xydata() for line in axes.lines}
    horizon = lines["trivial"][-1, 0]
    last = instance_bounds(load_instance("xstest"), horizon=round(horizon)).bounds
    assert lines["trivial"][-1, 1] == pytest.approx(last["regret_trivial"])
    assert lines["lower rate"][-1, 1] == pytest.approx(last["regret_lower_rate"])
    assert lines["cuucb-bounded"][-1, 1] == pytest.approx(last["regret_bounded"])
    assert [ys[-1, 1] for name, ys in lines.items() if "unproved" in name] == [
        pytest.approx(horizon**0.5)
    ]
    points = {each.get_label(): each.lines[0].get_xydata()[0] for each in axes.containers}
    at, regret = points["cuucb-bounded, measured"]
    assert (at, len(points)) == (2000, 3)
    assert 0 < regret < bounds.bounds["regret_bounded"]
    assert "3 runs, with two standard errors; seed 0" in picture.caption


def test_bare_moments_have_no_lower_rate_and_nothing_measured():
    arms = [MomentsArm(str(mean), [mean, mean], [[0.1, 0.05], [0.05, 0.1]]) for mean in (0.4, 0.6)]
    picture, axes = drawn(instance_bounds(CoupledInstance(arms, (0, 1))))
    assert not axes.containers
    assert "lower rate" not in [line.get_label() for line in axes.lines]
    assert "Nothing was measured" in with_caption(picture).get_supxlabel().replace("\n", " ")


def test_costs_are_crossed_by_the_lower_bounds_and_the_trivial_one():
    bounds = instance_bounds(load_instance("synthetic-a"))
    _, axes = drawn(bounds)
    crossing = [line.get_xdata()[0] for line in axes.lines if line.get_label()[0] != "_"]
    names = "cost_lower_theorem_1", "cost_lower_tight", "cost_upper_se"
    assert crossing == [bounds.bounds[name] for name in names]
