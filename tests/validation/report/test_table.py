import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from cuinference import plan
from cuinference.decisions.verdict import close_verdict
from cuinference.display import Code
from cuinference.tables.read import read_table
from validation.report.picture import picture
from validation.report.table import decision_report


def table(arms, labelled):
    rng = np.random.default_rng(0)
    ground = (rng.random((len(arms), 200)) < np.array([[0.9], [0.3]])[: len(arms)]).astype(float)
    coarse = ground + rng.normal(0, 0.3, ground.shape)
    ground[:, labelled:] = np.nan
    names = {"arm": np.repeat(arms, 200), "item": np.tile(range(200), len(arms))}
    return read_table(names | {"ground": ground.ravel(), "coarse": coarse.ravel()})


def titles(report):
    return [block.title for block in report.sections()[0].blocks]


@pytest.mark.parametrize(("labelled", "tolerance"), [(60, 0), (12, 0.9)])
def test_a_settled_decision_asks_for_no_more_labels(labelled, tolerance):
    report = decision_report(table(["a", "b"], labelled), tolerance=tolerance)
    assert report.findings()[0].startswith("Choose “a”")
    assert report.plan.labels > labelled
    assert not any("takes" in title for title in titles(report))
    assert report.brief().next_steps == ["This decision needs no more scores."]


def test_one_arm_gets_its_range_and_what_would_narrow_it():
    report = decision_report(table(["a"], 60))
    low, high = map(float, re.search(r"between (\S+) and (\S+)\.", report.findings()[0]).groups())
    [arm] = report.intervals.arms
    assert arm.low - 0.001 < low <= arm.low < arm.high <= high < arm.high + 0.001
    assert any("takes" in title for title in titles(report))


def test_parts_that_do_not_apply_are_left_out():
    report = decision_report(table(["a"], 200))
    assert (report.comparison, report.plan) == (None, None)
    assert "judge, may be biased" not in str(report)


def test_the_commands_in_the_next_steps_are_set_as_code():
    steps = decision_report(table(["a", "b"], 2)).brief().next_steps
    assert [step.text.split()[1] for step in steps if isinstance(step, Code)] == ["order", "plan"]
    assert "`" not in str(steps)


def test_two_labels_choose_nothing():
    assert "too few" in decision_report(table(["a", "b"], 2)).findings()[0]


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_the_picture_spans_each_shortfall(lower_is_better):
    report = decision_report(table(["a", "b"], 60), lower_is_better=lower_is_better)
    picture(report.decision).draw(figure := Figure())
    chosen, other = (line.get_xdata() for line in figure.axes[0].lines[:2])
    [pair] = report.comparison.pairs
    assert list(chosen) == [0, 0]
    assert list(other) == sorted([abs(pair.low), abs(pair.high)])
    assert other[0] < 0.9 - 0.3 < other[1]


def test_a_close_call_asks_for_no_more_labels_either():
    report = decision_report(table(["a", "b"], 60))
    close = replace(report.comparison, warnings=(close_verdict(["a"]),))
    text = " ".join(replace(report, comparison=close).findings())
    assert "close call" in text
    assert "more" not in text


def test_an_open_decision_gets_the_plan_for_that_decision():
    scores = table(["a", "b"], 14)
    report = decision_report(scores, baseline="a", tolerance=0.5)
    more = plan(scores, baseline="a", tolerance=0.5).more_labels
    assert report.comparison.verdict == "undecided"
    assert f"{more:,} more for each option" in report.brief().next_steps[0]
    assert "What it takes to settle it" in titles(report)
