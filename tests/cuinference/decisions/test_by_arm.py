import math

import numpy as np
import pandas as pd
import pytest

from cuinference.decisions.by_arm import arm_intervals
from cuinference.errors import InputError, PremiseWarning
from cuinference.intervals.mean import mean_interval
from cuinference.tables.read import read_table


@pytest.mark.parametrize("method", ["betting", "betting-anytime", "hoeffding", "clt"])
@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_each_arm_gets_the_interval_of_its_rows(scores, method, alternative):
    frame = scores([0.4, 0.7], 300, 60)
    options = {"method": method, "alternative": alternative, "confidence_level": 0.9, "rng": 3}
    for arm in arm_intervals(frame, **options).arms:
        rows = frame[frame.arm == arm.name]
        alone = mean_interval(rows.ground, rows.coarse, items=rows["item"], **options)
        assert (arm.low, arm.high, arm.n_ground, arm.n_coarse_only) == (
            alone.low,
            alone.high,
            60,
            240,
        )


def test_repeated_rows_give_the_unrepeated_width_and_a_note(scores):
    frame = scores([0.4, 0.7], 200, 50)
    repeated = arm_intervals(pd.concat([frame] * 5))
    assert repeated.arms == arm_intervals(frame).arms
    assert any("1,600 rows repeated" in note for note in repeated.notes)


def test_labels_only_where_the_judge_failed_draw_a_warning(scores):
    frame = scores([0.8], 200)
    with pytest.warns(PremiseWarning, match="no guarantee"):
        result = arm_intervals(frame.assign(ground=frame.ground.where(frame.coarse < 0.5)))
    assert result.notes[0].startswith("Warning")


@pytest.mark.filterwarnings("error")
def test_random_labels_draw_no_warning(scores):
    for seed in range(20):
        assert "Warning" not in str(arm_intervals(scores([0.8, 0.5], 200, 30, seed=seed)).notes)


def test_a_sorted_file_gets_an_interval_around_its_mean_and_a_warning():
    with pytest.warns(PremiseWarning, match="sorted"):
        (arm,) = arm_intervals({"ground": [0] * 50 + [1] * 50}, method="betting").arms
    assert arm.low < 0.5 < arm.high


def test_an_unknown_range_is_asked_for():
    grades = {"item": list("abcdefgh"), "ground": [4, 5, 3, 4, 5, 4, 4, 5]}
    with pytest.raises(InputError, match="--range LOW HIGH"):
        arm_intervals(grades)
    with pytest.raises(InputError, match="score 5 on item 'b', outside the range 1 to 4"):
        arm_intervals(grades, value_range=(1, 4))
    (arm,) = arm_intervals(grades, value_range=(1, 5)).arms
    assert 1 <= arm.low < 4.25 < arm.high <= 5


def test_an_arm_with_no_labels_gets_the_whole_range(scores):
    frame = scores([0.4, 0.7], 100, 30)
    result = arm_intervals(frame.assign(ground=frame.ground.where(frame.arm == "a")))
    empty = result.arms[1]
    assert (empty.low, empty.high, empty.n_ground, empty.n_coarse_only) == (0, 1, 0, 100)
    assert math.isnan(empty.estimate)
    with pytest.raises(InputError, match="no ground score"):
        arm_intervals(frame.assign(ground=np.nan))


def test_a_label_with_no_coarse_score_is_used(scores):
    frame = scores([0.5], 600, 200)
    unjudged = frame.ground.notna() & (frame.index % 4 > 0)
    (kept,) = arm_intervals(frame.assign(coarse=frame.coarse.mask(unjudged))).arms
    (dropped,) = arm_intervals(frame[~unjudged]).arms
    assert kept.n_ground == 200
    assert kept.high - kept.low < dropped.high - dropped.low


@pytest.mark.parametrize("second_file", [False, True])
@pytest.mark.parametrize("share", [1, 0.05])
def test_repeats_that_follow_the_scores_draw_a_warning(share, second_file):
    """Failures are rated again, or have more rows and so are likelier to be labelled."""
    rng = np.random.default_rng(0)
    passed = rng.random(2000) < 0.5

    def notes(counts):
        items = np.repeat(np.arange(2000), counts)
        ground = np.where(rng.random(len(items)) < share, passed[items], np.nan)
        frame = pd.DataFrame({"item": items, "ground": ground})
        if second_file:
            frame = read_table(frame[["item"]].assign(coarse=0), labels=frame.dropna())
        return " ".join(arm_intervals(frame).notes)

    with pytest.warns(PremiseWarning, match="number of repeats goes with the ground score"):
        notes(np.where(passed, 1, 3))
    assert "does not depend on its scores" in notes(rng.integers(1, 4, 2000))


def test_the_method_that_reads_in_order_warns_of_a_file_sorted_by_the_judge(scores):
    frame = scores([0.5], 200, noise=3)
    assert arm_intervals(frame, method="betting-anytime").guarantee == "anytime"
    with pytest.warns(PremiseWarning, match="look sorted"):
        arm_intervals(frame.sort_values("coarse"), method="betting-anytime")


def test_labels_that_stand_in_for_the_judge_are_said_to_be_unchecked(scores):
    frame = scores([0.5], 200, 40)
    assert not any("could not score" in note for note in arm_intervals(frame).notes)
    gaps = frame.assign(coarse=frame.coarse.where(frame.ground.isna()))
    assert any("could not score" in note for note in arm_intervals(gaps).notes)


def five_rows_an_item(ground, coarse, labelled):
    """The first 200 items have a label, on the row that `labelled` gives."""
    own = (np.arange(5) == np.c_[labelled]) & np.c_[np.arange(len(coarse)) < 200]
    item, sample = np.indices(coarse.shape).reshape(2, -1)
    scores = {"ground": np.where(own, ground, np.nan).ravel(), "coarse": coarse.ravel()}
    return pd.DataFrame({"arm": "a", "item": item, "sample": sample + 1, **scores})


@pytest.mark.parametrize("repeats", [None, "sample"])
def test_the_row_that_holds_a_label_has_no_say_in_the_coarse_score(repeats):
    rng = np.random.default_rng(0)
    good = 1.0 * (rng.random(1000) < 0.5)
    coarse = np.c_[good] + rng.integers(-8, 8, (1000, 5)) / 16 + [0.25, 0, 0, 0, 0]
    ground = np.where(np.arange(1000) < 200, good, np.nan)
    merged = {"arm": ["a"] * 1000, "item": range(1000), "ground": ground, "coarse": coarse.mean(1)}
    for labelled in np.zeros(1000), coarse.argmax(axis=1), rng.integers(5, size=1000):
        table = read_table(five_rows_an_item(np.c_[good], coarse, labelled), repeats=repeats)
        assert arm_intervals(table).arms == arm_intervals(merged).arms


@pytest.mark.parametrize("repeats", [None, "sample"])
def test_a_label_on_one_of_five_distinct_answers_gains_what_its_own_row_would(repeats):
    rng = np.random.default_rng(0)
    good = 1.0 * (rng.random((1000, 5)) < 0.5)
    labelled = np.zeros(1000) if repeats else rng.integers(5, size=1000)
    frame = five_rows_an_item(good, good + rng.normal(0, 0.1, good.shape), labelled)

    def found(rows, **options):
        return arm_intervals(read_table(rows, repeats=repeats, distinct_answers=True), **options)

    plain, own = arm_intervals(read_table(frame, repeats=repeats)), found(frame)
    assert [any("--distinct-answers" in n for n in r.notes) for r in (plain, own)] == [True, False]
    alone = arm_intervals(frame[frame["sample"] == np.repeat(labelled, 5) + 1])
    wide, narrow, least = (r.arms[0].high - r.arms[0].low for r in (plain, own, alone))
    assert narrow == pytest.approx(least, rel=0 if repeats else 0.15)
    assert narrow < 0.8 * wide
    assert found(frame.sort_values(["ground", "coarse"])).arms == own.arms
    # Under repeated looks a label must not move a coarse score.
    looks = [frame.assign(ground=frame.ground.where(frame["item"] < n)) for n in (150, 160)]
    assert len({found(look, order=range(1000)).arms for look in looks}) == 1
