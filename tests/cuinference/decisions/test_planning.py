import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from cuinference.decisions.by_arm import arm_intervals
from cuinference.decisions.comparison import compare
from cuinference.decisions.decision_plan import Chance
from cuinference.decisions.order import checkpoints
from cuinference.decisions.planning import plan
from cuinference.errors import InputError


@pytest.mark.parametrize("half_width", [0.1, 0.001])
def test_hoeffdings_count_is_its_closed_form(scores, half_width):
    result = plan(scores([0.5], 1000, 100), half_width=half_width, method="hoeffding")
    assert result.labels == pytest.approx(math.log(40) / (2 * half_width**2), rel=0.02)
    assert "not worth using" in result.verdict


@pytest.mark.parametrize("method", ["betting", "betting-anytime", "clt"])
def test_the_planned_labels_reach_the_half_width_of_that_method(scores, method):
    result = plan(scores([0.6], 2000, 400), half_width=0.05, method=method)
    tables = (scores([0.6], 2000, result.labels, seed=seed) for seed in range(1, 11))
    arms = [arm_intervals(table, method=method).arms[0] for table in tables]
    assert np.mean([arm.high - arm.low for arm in arms]) / 2 == pytest.approx(0.05, rel=0.1)
    assert result.labels < 0.7 * result.arms[0].labels_without_judge
    assert result.arms[0].more_labels == max(result.labels - 400, 0)


def test_a_plan_for_anytime_differences_names_a_checkpoint_that_reaches_it(scores):
    means = [0.1, 0.68, 0.7]
    result = plan(scores(means, 3000, 400), half_width=0.05, differences=True, anytime=True)
    assert [{*arm.name.split(" − ")} for arm in result.arms] == [{"b", "c"}]
    assert result.labels in checkpoints(3000)
    full = scores(means, 3000, seed=1)
    frame = full.assign(ground=full.ground.where(full.index % 3000 < result.labels))
    pair = compare(frame, order=full["item"][:3000]).pairs[0]
    assert 0.8 * 0.05 < (pair.high - pair.low) / 2 < 1.1 * 0.05


def test_a_judge_is_worth_using_only_if_good_and_cheap(scores):
    good, useless = scores([0.5], 2000, 200), scores([0.5], 2000, 200, noise=100)
    assert "not worth using" in plan(useless, half_width=0.05).verdict
    assert "not worth using" in plan(good, half_width=0.05, ground_cost=1, coarse_cost=0.6).verdict
    (arm,) = plan(good, half_width=0.02, ground_cost=1, coarse_cost=0.01).arms
    explained = 0.25 / (0.25 + 0.3**2)
    assert arm.judge_worth_using
    assert arm.cheapest.ground_fraction == pytest.approx(
        0.1 * math.sqrt(1 / explained - 1), rel=0.2
    )
    assert arm.cheapest.cost == pytest.approx(arm.cheapest.labels + 0.01 * arm.cheapest.items)
    assert arm.cheapest.cost < 0.6 * arm.cheapest.cost_without_judge


def test_the_standard_error_matches_the_spread_between_pilots(scores):
    pilots = (scores([0.8], 1500, 150, seed=seed) for seed in range(25))
    arms = [plan(pilot, half_width=0.03, method="clt").arms[0] for pilot in pilots]
    stated = np.mean([arm.labels_standard_error for arm in arms])
    assert np.std([arm.labels for arm in arms]) == pytest.approx(stated, rel=0.5)


def test_a_pilot_with_no_variation_does_not_promise_a_free_result():
    result = plan({"ground": [1] * 30}, half_width=0.01, method="clt")
    assert result.labels == pytest.approx(1.96**2 * (1 / 31) * (30 / 31) / 0.01**2, rel=0.05)
    assert "too few items" in result.verdict


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (5, {}, "at least 10 labels"),
        (50, {"half_width": 0}, "above 0"),
        (50, {"half_width": 1e-9, "method": "clt"}, "Ask for a wider one"),
        (50, {"ground_cost": 1}, "both costs"),
        (50, {"ground_cost": 1, "coarse_cost": -1}, "coarse_cost"),
    ],
)
def test_refusals(scores, labels, options, message):
    with pytest.raises(InputError, match=message):
        plan(scores([0.5], 100, labels), **options)


@pytest.mark.parametrize(("half_width", "differences"), [(2, False), (0.5, False), (1, True)])
def test_a_half_width_that_needs_no_labels_is_refused(scores, half_width, differences):
    with pytest.raises(InputError, match=f"write {half_width / 100}"):
        plan(scores([0.5, 0.6], 50), half_width=half_width, differences=differences)


def test_a_plan_says_nothing_of_a_judge_that_is_absent(scores):
    frame = scores([0.5], 100, 50).drop(columns="coarse")
    assert "judge" not in str(plan(frame, method="hoeffding", ground_cost=1, coarse_cost=0.1))


def test_a_pool_that_is_too_small_gets_one_view_of_the_judge_and_a_new_order(scores):
    options = {"half_width": 0.02, "method": "clt", "ground_cost": 1, "coarse_cost": 0.01}
    result = plan(scores([0.5], 200, 100), anytime=True, **options)
    assert result.arms[0].judge_worth_using
    assert f"would cost {result.arms[0].cheapest.cost:,.0f}" in result.verdict.replace(".", " ")
    assert "in a table of their own" in result.brief().next_steps[0]
    assert "more than now" not in result.verdict


def test_a_plan_says_when_the_range_is_what_costs(scores):
    frame, options = scores([0.5], 100, 50), {"half_width": 0.1, "method": "hoeffding"}
    narrow = plan(frame, **options)
    assert "range" not in narrow.verdict
    assert f"about {narrow.labels} would do" in plan(frame, value_range=(0, 5), **options).verdict


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_the_chance_of_a_verdict_is_that_of_the_normal_model(scores, lower_is_better):
    frame = scores([0.5, 0.5], 100).drop(columns="coarse")
    gaps = np.diff(frame.ground.to_numpy().reshape(2, -1), axis=0)[0]
    options = {"tolerance": 0.06, "lower_is_better": lower_is_better, "method": "hoeffding"}
    result = plan(frame, baseline="a", **options)
    margin = 0.06 + gaps.mean() * (-1 if lower_is_better else 1)
    for forecast in result.chances:
        reach = math.sqrt(2 * math.log(20) / forecast.labels)
        law = stats.norm(margin, gaps.std() * math.sqrt(1 / 100 - 1 / forecast.labels))
        assert forecast.passing == pytest.approx(law.sf(reach), abs=0.04)
        assert forecast.deciding == pytest.approx(law.sf(reach) + law.cdf(-reach), abs=0.04)
    assert result.labels == min(c.labels for c in result.chances if c.deciding >= 0.8)
    assert plan(frame, baseline="a", chance=0.5, **options).labels < result.labels


def test_the_labels_planned_for_a_choice_mostly_make_it(scores):
    means, options = [0.7, 0.7, 0.4], {"tolerance": 0.05, "method": "clt"}
    result = plan(scores(means, 100).drop(columns="coarse"), **options)

    def settled(labels):
        tables = (scores(means, labels, seed=seed).drop(columns="coarse") for seed in range(1, 21))
        return sum(compare(table, **options).settled for table in tables)

    assert settled(result.labels) >= 13
    assert settled(result.labels // 4) <= 10


def test_a_plans_words_table_and_counts_agree(scores):
    frame, options = scores([0.5, 0.5], 100, 50), {"tolerance": 0.1, "method": "hoeffding"}
    result = plan(frame, anytime=True, **options)
    assert result.more_labels == result.labels > 100
    assert f"{result.labels:,} labels an arm, all on new items" in result.verdict
    chances = tuple(Chance(100, chance, None) for chance in (0.29, 0.79925, 0.8))
    [table] = replace(result, chances=chances).summaries()
    assert [row[1] for row in table.rows] == ["29%", "79%", "80%"]
    assert "--anytime" in plan(frame, **options).brief().next_steps[0]
    assert "half as wide" in plan(frame, method="hoeffding").verdict
    assert "half as wide" not in plan(frame, method="hoeffding", half_width=0.1).verdict


def test_a_pilot_that_decides_needs_no_more(cli, scores, tmp_path):
    scores([0.2, 0.9], 100, 60).to_csv(path := tmp_path / "scores.csv")
    for question in ["--tolerance", 0], ["--baseline", "b"]:
        found = cli("plan", path, *question, "--json").json
        assert (found["labels"], found["more_labels"], found["guarantee"]) == (60, 0, "none")
    assert "one of the two" in cli("plan", path, "--tolerance", 0.1, "--half-width", 0.1).err
    assert "--tolerance or --baseline" in cli("plan", path, "--chance", 0.9).err
