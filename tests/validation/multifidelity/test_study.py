import json
from dataclasses import replace

import numpy as np
import pytest

from cuinference.errors import InputError
from cuinference.multifidelity import simulator, skip_ahead
from cuinference.multifidelity.examples import example
from cuinference.multifidelity.radii import radius
from cuinference.multifidelity.settings import Settings
from cuinference.plotting import styled_figure
from cuinference.storage import to_json
from validation import make_report, run_bandits
from validation.documents.model import Plot
from validation.engine import Engine, random_stream
from validation.multifidelity import checks

THREE_ARMS = example("three-arms")
TIED = replace(THREE_ARMS, means=[[1, 1], [1, 1], [0, 0]])


def test_a_study_reports_the_mean_and_error_of_its_runs():
    se, iise = run_bandits(THREE_ARMS, ["se", "iise"], runs=25, seed=3, skip_checks=True).results
    costs = [
        run.cost
        for chunk, size in enumerate([10, 10, 5])
        for run in simulator.simulate_runs(
            THREE_ARMS, Settings("iise", 0.01), size, random_stream(3, "iise", chunk)
        )
    ]
    assert iise.mean_cost == pytest.approx(np.mean(costs))
    assert iise.standard_error == pytest.approx(np.std(costs, ddof=1) / 5)
    assert iise.percent_of_se == pytest.approx(100 * iise.mean_cost / se.mean_cost)
    assert iise.mean_cost == pytest.approx(THREE_ARMS.costs @ iise.mean_pulls)
    assert iise.cost_upper == 115694


def test_workers_do_not_change_a_study():
    one, two = (run_bandits(THREE_ARMS, runs=30, engine=Engine(workers=n)) for n in (1, 2))
    assert one == two
    assert [r.algorithm for r in one.results] == ["se", "mfe", "iise", "iise-gamma", "mf-grad"]


def test_a_too_narrow_radius_stops_the_algorithms_that_use_it(monkeypatch):
    # The phase runs uncompiled here, so that it sees the broken radius.
    monkeypatch.setattr(skip_ahead, "radius", lambda *arguments: 0.3 * radius(*arguments))
    for module in (checks, simulator):
        monkeypatch.setattr(module, "play_phase", skip_ahead.play_phase.__wrapped__)
    monkeypatch.setattr(checks, "RADIUS_ROUNDS", 16)
    whole = make_report(THREE_ARMS, algorithms=["se", "mf-grad"], runs=2)
    report = whole.multi_fidelity
    assert [result.algorithm for result in report.study.results] == ["mf-grad"]
    assert report.tightness is None
    assert whole.findings()[0].startswith("se was stopped by a failed check: No mean ever strays")
    assert "FAILED" in str(report.study)
    skipped = run_bandits(THREE_ARMS, ["se"], runs=2, skip_checks=True)
    assert (len(skipped.results), skipped.checks) == (1, None)
    assert "skipped" in str(skipped)


def test_ties_need_an_epsilon_or_a_cap():
    with pytest.raises(InputError, match="epsilon"):
        run_bandits(TIED)
    capped = run_bandits(TIED, ["iise"], runs=10, cost_cap=1e5)
    assert (capped.results[0].capped, capped.failures) == (10, ())
    assert "cost cap" in str(capped)
    report = make_report(TIED, epsilon=0.5, runs=10).multi_fidelity
    assert (report.tightness, report.failures) == (None, ())
    assert "within 0.5 of the best" in report.brief().answer[0]


def test_two_thousand_arms_pass_the_gate_and_leave_mf_grad_out():
    study = run_bandits(example("synthetic-a"), runs=3)
    costs = {result.algorithm: result.mean_cost for result in study.results}
    assert sorted(costs, key=costs.get) == ["iise-gamma", "iise", "se", "mfe"]
    assert all(check.passed for check in study.checks)


def test_the_report_puts_every_cost_between_its_bounds():
    report = make_report(example("loose"), runs=10).multi_fidelity
    points = report.tightness.points
    for point in points:
        for result in point.results:
            assert point.cost_lower_theorem_1 <= point.cost_lower_tight < result.mean_cost
            assert result.mean_cost <= (result.cost_upper or np.inf)
    by_cost = {point.value: point.looseness for point in points if point.sweep == "costs"}
    assert by_cost == pytest.approx({10: 5, 100: 50, 1000: 500, 10_000: 5000})
    for curve in report.tightness.two_arms:
        ratios = dict(zip(curve.bias_shares, curve.ratios, strict=True))
        assert ratios[0.1] == pytest.approx(2 * 0.9**2 / 0.8**2)
        assert ratios[0.5] == pytest.approx(curve.cost_ratio / 2)
    assert json.loads(to_json("report", report))["study"]["results"][0]["algorithm"] == "se"
    plots = [b for section in report.sections() for b in section.blocks if isinstance(b, Plot)]
    assert len(plots) == 3
    for plot in plots:
        with styled_figure(plot.size) as figure:
            plot.draw(figure)
            assert all(axes.has_data() for axes in figure.axes)
