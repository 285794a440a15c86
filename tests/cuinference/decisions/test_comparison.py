import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cuinference.decisions.comparison import compare
from cuinference.errors import InputError


def width(result):
    return np.mean([pair.high - pair.low for pair in result.pairs])


def test_the_normal_intervals_are_bonferronis_on_paired_differences(scores):
    frame = scores([0.5, 0.6, 0.7], 400).drop(columns="coarse")
    wide = frame.pivot(index="item", columns="arm", values="ground")
    for pair in compare(frame, method="clt").pairs:
        gaps = wide[pair.a] - wide[pair.b]
        expected = stats.norm.interval(1 - 0.05 / 3, gaps.mean(), stats.sem(gaps, ddof=0))
        assert (pair.low, pair.high) == pytest.approx(expected)


def test_a_clear_winner_a_tie_and_a_loss(scores):
    frame = scores([0.3, 0.8, 0.3], 1000, 300)
    assert compare(frame).verdict == "b is best. Higher is better."
    lowest = compare(frame, lower_is_better=True)
    assert set(lowest.best) == {"a", "c"}
    assert "cannot be separated yet; b is ruled out" in lowest.verdict
    assert lowest.arms[-1].name == "b"
    assert lowest.arms[-1].behind_at_most > 0.5


def test_a_tolerance_settles_a_tie_and_rules_nothing_out(scores):
    frame = scores([0.7, 0.7, 0.3], 2000, 1000)
    assert compare(frame).within_tolerance == ()
    close = compare(frame, tolerance=0.1)
    assert set(close.within_tolerance) == set(close.best) == {"a", "b"}
    assert "within 0.1 of the best" in close.verdict


def test_a_biased_judge_makes_no_winner_among_equal_systems(scores):
    tables = (scores([0.7] * 6, 500, 100, favour=0.1, seed=seed) for seed in range(40))
    results = [compare(table) for table in tables]
    assert all(max(r.arms, key=lambda arm: arm.coarse_mean).name == "f" for r in results[:5])
    assert sum(len(result.best) == 1 for result in results) <= 2


@pytest.mark.parametrize("turn", [1, -1])
def test_it_says_when_the_judge_disagrees_whichever_way_up_its_scale(scores, turn):
    fair, biased = scores([0.8, 0.4], 1000, 300), scores([0.8, 0.4], 1000, 300, favour=1)
    assert compare(fair.assign(coarse=turn * fair.coarse)).judge_disagreement is None
    remark = compare(biased.assign(coarse=turn * biased.coarse)).judge_disagreement
    assert "favourite is b, which the labels put in place 2 of 2 and rule out" in remark
    assert "ranks b above a; the labels show the opposite" in remark


def test_pairing_and_the_judge_each_narrow_the_differences(scores):
    frame = scores([0.5, 0.55, 0.6], 3000, 400, noise=0.15)
    full = width(compare(frame))
    assert full < 0.9 * width(compare(frame.drop(columns="item")))
    assert full < 0.9 * width(compare(frame.drop(columns="coarse")))


def test_labels_on_different_items_are_all_used_unpaired(scores):
    frame = scores([0.3, 0.8], 1000)
    sparse = frame.assign(ground=frame.ground.where(np.random.default_rng(1).random(2000) < 0.2))
    result = compare(sparse)
    assert (result.best, result.pairs[0].paired) == (("b",), False)
    assert result.pairs[0].n_ground == sparse.groupby("arm").ground.count().min()


def test_the_order_of_the_file_does_not_matter(scores):
    frame = scores([0.5, 0.55, 0.6], 300, 80)[5:]
    assert compare(frame.sample(frac=1, random_state=0)).pairs == compare(frame).pairs


def test_an_arm_with_no_labels_is_never_ruled_out(scores):
    frame = scores([0.9, 0.2, 0.1], 500, 200)
    result = compare(frame.assign(ground=frame.ground.where(frame.arm != "c")))
    assert result.best == ("a", "c")
    assert math.isnan(result.arms[-1].estimate)


def test_intervals_that_beat_every_arm_rule_none_out():
    rows = [
        (arm, f"{winner}{item}", int(arm == winner))
        for winner, loser in ("ab", "bc", "ca")
        for arm in (winner, loser)
        for item in range(50)
    ]
    with pytest.warns(UserWarning, match=r"contradict|sorted") as raised:
        result = compare(pd.DataFrame(rows, columns=["arm", "item", "ground"]))
    assert any("contradict" in str(warning.message) for warning in raised)
    assert (set(result.best), result.within_tolerance) == ({"a", "b", "c"}, ())
    assert "loses at most" not in result.verdict


def test_a_growing_file_only_ever_narrows(scores):
    frame = scores([0.5, 0.7], 600, 300)
    arrival = frame.index % 600
    looks = [compare(frame[arrival < n], method="betting-anytime") for n in (200, 400, 600)]
    assert [look.guarantee for look in looks] == ["anytime"] * 3
    assert width(looks[0]) > width(looks[1]) > width(looks[2])
    assert looks[-1].best == ("b",)


def test_refusals(scores):
    with pytest.raises(InputError, match="one arm"):
        compare(scores([0.5], 50))
    with pytest.raises(InputError, match="tolerance"):
        compare(scores([0.5, 0.5], 50), tolerance=-1)
    with pytest.raises(InputError, match=r"101 arms.*at most 100"):
        compare({"arm": range(101), "ground": [1] * 101})


def test_all_of_xstest_names_gpt4_alone(real_tables):
    assert compare(real_tables / "xstest_gpt4.csv").best == ("gpt4",)


def test_labels_only_where_the_judge_prefers_one_arm_draw_a_warning(scores):
    """Neither arm's coarse scores show it by themselves."""
    frame, rng = scores([0.5, 0.5], 1000), np.random.default_rng(1)
    difficulty, preference = rng.normal(0, [[3], [0.1]], (2, 1000))
    frame["coarse"] = np.concatenate([difficulty + preference, difficulty - preference])
    frame["ground"] = frame.ground.where(np.tile(preference > 0.1, 2))
    with pytest.warns(UserWarning, match="a − b: The labels do not look drawn at random"):
        compare(frame)


def test_the_most_that_a_choice_loses_is_rounded_up():
    for items in range(20, 30):
        frame = {"arm": list("ab") * items, "ground": [1] * 2 * items}
        result = compare(frame, method="hoeffding")
        stated = float(result.verdict.split()[-4].rstrip("."))
        assert 0 <= stated - result.arms[0].behind_at_most < 0.001


def test_a_tolerance_as_large_as_the_range_is_refused(scores):
    frame = scores([0.5, 0.6], 50)
    with pytest.raises(InputError, match=r"For 1% of the range, write 0\.01\."):
        compare(frame, tolerance=1)
    assert compare(frame, tolerance=4, value_range=(0, 100), method="clt").tolerance == 4


def test_the_choice_leads_the_tables_and_every_deciding_pair_is_shown():
    """`noisy` has the highest estimate from few labels, and only `steady` beats the rest."""
    means = {"noisy": 0.7, "steady": 0.65} | dict.fromkeys("abcde", 0.4)
    rows = [(a, mean) for a, mean in means.items() for _ in range(10 if a == "noisy" else 2000)]
    frame = pd.DataFrame(rows, columns=["arm", "ground"])
    result = compare(frame, method="hoeffding", value_range=(0, 1))
    arms, pairs = result.summaries()
    assert (result.arms[0].name, arms.rows[0][0], pairs.rows[0][0]) == ("noisy", "steady", "steady")
    assert "choosing steady" in result.brief().answer[0]
    assert {row[1] for row in pairs.rows if row[5] == "steady"} == set("abcde")
    lowest = compare(frame, method="hoeffding", value_range=(0, 1), lower_is_better=True)
    assert [row[3] for row in lowest.summaries()[0].rows if row[0] == "steady"] == ["a"]


def test_a_pair_that_decides_is_shown_though_the_choice_is_not_in_it():
    table = {"a": 0.76, "b": 0.7, "c": 0.6} | dict.fromkeys("defg", 0.1)
    counts = dict.fromkeys("bc", 20_000) | {"a": 120}
    rows = [(arm, mean) for arm, mean in table.items() for _ in range(counts.get(arm, 500))]
    frame = pd.DataFrame(rows, columns=["arm", "ground"])
    result = compare(frame, method="hoeffding", value_range=(0, 1))
    shown = {(row[0], row[1]): row for row in result.summaries()[1].rows}
    assert (result.choice.name, shown["a", "c"][5], shown["b", "c"][5]) == ("a", None, "b")
