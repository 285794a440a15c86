"""Pass, fail or undecided, against closed forms, and from a messy file to the exit status."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cuinference import (
    InputError,
    PremiseWarning,
    arm_intervals,
    compare,
    labelling_order,
    read_table,
)
from cuinference.decisions.verdict import OTHER_SEEDS

STATUS = {"pass": 0, "fail": 1, "undecided": 3}


def constant(n=200, **means):
    rows = [(arm, item, mean) for arm, mean in means.items() for item in range(n)]
    return pd.DataFrame(rows, columns=["arm", "item", "ground"])


def hoeffding(function, table, **options):
    return function(table, method="hoeffding", value_range=(0, 1), **options)


def radius(miss, n=200):
    return math.sqrt(-math.log(miss) / (2 * n))


def test_an_undecided_headline_names_the_rows_that_the_table_leaves_undecided():
    between = 0.5 + (radius(0.05) + radius(0.05 / 3)) / 2
    result = hoeffding(arm_intervals, constant(a=0.5, b=between, c=0.9), above=0.5)
    assert [arm.verdict for arm in result.arms] == ["undecided", "undecided", "pass"]
    assert "whether a and b are above" in result.brief().answer[0]
    assert "A pass waits only for a," in " ".join(result.brief().answer)


def test_an_order_is_suggested_only_where_one_can_be_made():
    table = constant(a=0.5).assign(ground=[0.5, None] * 100)
    with_ids, without = (
        str(hoeffding(arm_intervals, frame, above=0.5))
        for frame in (table, table.drop(columns="item"))
    )
    assert "options: cuinference order TABLE" in " ".join(with_ids.split())
    assert "cuinference order" not in without
    assert "--item" in without


def test_a_pass_pays_for_one_bound_and_a_fail_for_all():
    table, alone, joint = constant(a=0.5, b=0.6, c=0.6), radius(0.05), radius(0.05 / 3)
    bars = 0.5 + np.array([-alone - 1e-6, -alone + 1e-6, joint - 1e-6, joint + 1e-6])
    expected = ["pass", "undecided", "undecided", "fail"]
    found = [hoeffding(arm_intervals, table, above=bar) for bar in bars]
    assert [result.verdict for result in found] == expected
    assert [r.arms[0].low for r in found] == pytest.approx(0.5 - np.array([alone, *[joint] * 3]))
    assert [r.bound_level for r in found] == pytest.approx([0.95, *[1 - 0.05 / 3] * 3])
    assert [arm.verdict for arm in found[1].arms] == ["undecided", "pass", "pass"]
    assert "whether a is above" in found[1].brief().answer[0]
    mirrored = table.assign(ground=1 - table.ground)
    assert [hoeffding(arm_intervals, mirrored, below=1 - bar).verdict for bar in bars] == expected


def test_a_band_passes_by_two_one_sided_bounds_and_fails_by_the_two_sided_interval():
    def verdict(above, below):
        return hoeffding(arm_intervals, constant(a=0.5), above=above, below=below).verdict

    near, far = radius(0.05), radius(0.025)
    assert verdict(0.5 - near - 1e-6, 0.5 + near + 1e-6) == "pass"
    assert verdict(0.1, 0.5 + near - 1e-6) == verdict(0.5 + far - 1e-6, 0.9) == "undecided"
    assert verdict(0.5 + far + 1e-6, 0.9) == verdict(0.1, 0.5 - far - 1e-6) == "fail"


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("lower_is_better", [False, True])
def test_only_the_pairs_with_the_baseline_are_paid_for(paired, lower_is_better):
    table = constant(old=0.8, new=0.5, same=0.8, other=0.8).drop(columns=[] if paired else "item")
    table["ground"] = 1 - table.ground if lower_is_better else table.ground
    alone, joint = (2 * radius(miss / (1 if paired else 2)) for miss in (0.05, 0.05 / 3))
    options = {"baseline": "old", "lower_is_better": lower_is_better}
    tolerances = 0.3 + np.array([alone + 1e-6, alone - 1e-6, 1e-6 - joint, -1e-6 - joint])
    found = [hoeffding(compare, table, tolerance=t, **options) for t in tolerances]
    assert [result.verdict for result in found] == ["pass", "undecided", "undecided", "fail"]
    assert {(p.b, p.paired) for p in found[0].pairs} == {("old", paired)}


def test_each_end_has_its_own_rate_where_a_method_bounds_only_their_sum():
    table, options = {"ground": [0, 1] * 200}, {"method": "empirical-bernstein"}
    (gated,) = arm_intervals(table, above=0.3, **options).arms
    assert gated.low == arm_intervals(table, alternative="greater", **options).arms[0].low


def test_looks_at_a_pool_are_paid_for_and_a_growing_file_needs_no_more():
    result = hoeffding(compare, constant(old=0.5, new=0.9), baseline="old", anytime=True)
    assert (result.verdict, result.guarantee) == ("pass", "anytime")
    assert result.pairs[0].low == pytest.approx(0.4 - 2 * radius(0.05 / 11))
    table, options = {"ground": [1, 1, 0, 1] * 50}, {"method": "betting-anytime"}
    result = arm_intervals(table, above=0.5, **options)
    assert (result.verdict, result.guarantee) == ("pass", "anytime")
    assert result.arms[0].low == arm_intervals(table, alternative="greater", **options).arms[0].low


def test_nothing_is_decided_with_no_guarantee(scores):
    frame = scores([0.1, 0.9], 400)
    for bar in 0.01, 0.99:
        assert arm_intervals(frame, above=bar).verdict != "undecided"
        assert arm_intervals(frame, above=bar, method="clt").verdict == "undecided"
    assert compare(frame, baseline="a", method="clt").pairs[0].verdict == "undecided"
    picked = frame.assign(ground=frame.ground.where(frame.coarse > 0.2))
    with pytest.warns(PremiseWarning):
        found = arm_intervals(picked, above=0.01), compare(picked, baseline="a")
    assert {(result.verdict, result.guarantee) for result in found} == {("undecided", "none")}
    assert all(str(result).startswith("Undecided: the data contradict") for result in found)


def test_an_arm_with_no_label_holds_up_a_pass(scores):
    frame = scores([0.5, 0.9, 0.9], 200)
    result = compare(frame.assign(ground=frame.ground.where(frame.arm != "c")), baseline="a")
    assert [result.verdict, *(p.verdict for p in result.pairs)] == [
        "undecided",
        "pass",
        "undecided",
    ]


def test_a_gate_says_its_exact_tolerance_and_that_a_candidate_lacks_items():
    table = constant(old=1, new=1)
    whole, cut = (compare(t, baseline="old", tolerance=0.0512345) for t in (table, table[:-40]))
    assert whole.brief().answer[0].startswith("Pass: new is at most 0.0512345 worse than old")
    assert [any("went unused" in n for n in r.notes) for r in (whole, cut)] == [False, True]


def test_a_verdict_that_the_seed_decides_says_so(scores):
    table = read_table(scores([0.7], 500, 100))
    lows = [arm_intervals(table, alternative="greater", rng=s).arms[0].low for s in range(9)]
    result = arm_intervals(table, above=np.median(lows))
    assert [caution.kind for caution in result.warnings] == ["close-verdict"]
    assert arm_intervals(table, above=0.2).warnings == ()


def messy(path, frame):
    """Semicolons, words for scores, other headings, a repeated row and a blank line."""
    words = frame.assign(ground=frame.ground.map({1: "yes", 0: "no"}))
    words = words.rename(columns={"arm": "Model", "ground": "Human"})
    text = pd.concat([words, words[:1]] if "coarse" not in frame else [words]).to_csv(
        sep=";", index=False
    )
    path.write_text("\ufeff" + text + "\n", "utf-8")
    return path, "--arm", "Model", "--ground", "Human"


def test_every_count_of_passes_exits_as_the_exact_binomial_test_says(cli, tmp_path):
    n, statuses = 7, []
    for k in range(n + 1):
        frame = pd.DataFrame({"arm": "a", "item": range(n), "ground": 1 * (np.arange(n) < k)})
        file = messy(tmp_path / "scores.csv", frame)
        statuses.append(
            [cli("interval", *file, flag, 0.55).status for flag in ("--above", "--below")]
        )
    high = stats.binom.sf(np.arange(n + 1) - 1, n, 0.55) < 0.05
    low = stats.binom.cdf(np.arange(n + 1), n, 0.55) < 0.05
    assert high.any()
    assert low.any()
    above, below = np.transpose(statuses)
    assert above.tolist() == np.select([high, low], [0, 1], 3).tolist()
    assert below.tolist() == np.select([low, high], [0, 1], 3).tolist()


@pytest.mark.parametrize("judge", [False, True])
@pytest.mark.parametrize("looking", ["once", "order", "cluster"])
def test_a_messy_table_reaches_each_exit_status(cli, scores, tmp_path, judge, looking):
    frame = scores([0.75, 0.4], 300, favour=0.6).drop(columns=[] if judge else "coarse")
    frame["doc"] = frame.index % 300 // 2
    frame["ground"] = frame.ground.where(frame.doc % 3 > 0)
    flags = {
        "once": [],
        "order": ["--order", tmp_path / "order.csv"],
        "cluster": ["--cluster", "doc"],
    }
    flags["order"][1].write_text(labelling_order(frame).summary().to_csv())
    file = *messy(tmp_path / "scores.csv", frame), *flags[looking], "--json"
    for verdict, question in [
        ("pass", ["--baseline", "b"]),
        ("fail", ["--baseline", "b", "--lower-is-better"]),
        ("undecided", ["--baseline", "a", "--tolerance", 0.35]),
    ]:
        outcome = cli("compare", *file, *question)
        assert (outcome.json["verdict"], outcome.status) == (verdict, STATUS[verdict])


def test_a_judge_that_favours_one_arm_moves_neither_wrong_verdict(scores):
    """Both arms' means are 0.6, so each verdict is allowed a chance of 0.2."""
    runs, token = 60, OTHER_SEEDS.set(0)
    tables = (scores([0.6, 0.6], 150, 50, favour=0.4, seed=seed) for seed in range(runs))
    try:
        found = [compare(t, baseline="a", confidence_level=0.8).verdict for t in tables]
    finally:
        OTHER_SEEDS.reset(token)
    for verdict in "pass", "fail":
        assert 0 < found.count(verdict) <= stats.binom.ppf(0.999, runs, 0.2)


def test_without_a_gate_the_verdict_and_the_status_stay(cli, scores, tmp_path):
    file = messy(tmp_path / "scores.csv", scores([0.2, 0.8], 100))
    assert "verdict" not in cli("interval", *file, "--json").json
    outcome = cli("compare", *file, "--json")
    assert (outcome.json["verdict"], outcome.status) == ("b is best. Higher is better.", 0)
    outcome = cli("compare", *file, "--baseline", "b", "--csv")
    assert (pd.read_csv(io.StringIO(outcome.out)).verdict.tolist(), outcome.status) == (["fail"], 1)


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (arm_intervals, {"above": 80}, "For 80%, write 0.8"),
        (arm_intervals, {"below": 0}, "needs no labels"),
        (arm_intervals, {"above": math.nan}, "finite"),
        (arm_intervals, {"above": 0.6, "below": 0.4}, "smaller to --above"),
        (arm_intervals, {"above": 0.6, "alternative": "less"}, "its own sides"),
        (compare, {"baseline": "c"}, "'a' and 'b'"),
    ],
)
def test_refusals(function, options, message):
    with pytest.raises(InputError, match=message):
        function(constant(20, a=1, b=0), **options)
