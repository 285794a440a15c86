import json

import numpy as np
import pandas as pd
import pytest

from cuinference import Audit, InputError
from cuinference.audit.evidence.goal import Goal
from cuinference.audit.evidence.ledger import Ledger
from cuinference.audit.evidence.rounds import Proposal


def labelled(rates=(0.9, 0.6, 0.5), items=80, seed=0):
    """Arms a, b, c... with exactly these means, and a fair judge."""
    rng = np.random.default_rng(seed)
    ground = np.array([rng.permutation(items) < round(rate * items) for rate in rates], float)
    return pd.DataFrame(
        {
            "arm": np.repeat(list("abcde"[: len(rates)]), items),
            "item": [f"q{i}" for i in range(items)] * len(rates),
            "ground": ground.ravel(),
            "coarse": (ground + rng.normal(0, 0.5, ground.shape)).ravel(),
        }
    )


def start(table, tolerance=0.05, **options):
    return Audit(table.drop(columns="ground"), tolerance=tolerance, **options)


def answers(cells, table):
    return cells.merge(table[["arm", "item", "ground"]])


def finish(audit, table, batch=40):
    while len(cells := audit.ask(batch)):
        assert len(cells) <= batch
        audit.tell(answers(cells, table))
    return audit.result()


def reopened(audit):
    return Audit.from_state(
        audit.benchmark, json.loads(json.dumps(audit.to_state(), allow_nan=False))
    )


@pytest.mark.parametrize(("lower_is_better", "choice"), [(False, "a"), (True, "c")])
def test_the_best_arm_is_found_from_part_of_the_labels(lower_is_better, choice):
    table = labelled((0.9, 0.5, 0.1), 200)
    table["ground"] = 1 + 4 * table["ground"]
    result = finish(start(table, 0.2, value_range=(1, 5), lower_is_better=lower_is_better), table)
    assert (result.done, result.verdict, result.choice) == (True, "pass", choice)
    assert result.labels < 200
    best = 1.4 if lower_is_better else 4.6
    for arm, mean in zip(result.arms, (4.6, 3, 1.4), strict=True):
        assert arm.low <= mean <= arm.high
        assert arm.behind_at_least <= abs(best - mean) + 1e-12 <= arm.behind_at_most + 2e-12
    assert str(result).startswith(f"{choice} is within 0.2 of the best on these items, with 95%")
    assert "the compare command" in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("question", "verdicts", "verdict"),
    [
        ({"baseline": "b"}, ["pass", None, "fail"], "fail"),
        ({"baseline": "a", "lower_is_better": True}, [None, "pass", "pass"], "pass"),
        ({"above": 0.75}, ["pass", "fail", "fail"], "fail"),
        ({"below": 0.7}, ["fail", "pass", "pass"], "fail"),
    ],
)
def test_each_arm_passes_or_fails(question, verdicts, verdict):
    table = labelled((0.9, 0.5, 0.2))
    result = finish(start(table, **question), table)
    assert [arm.verdict for arm in result.arms] == verdicts
    assert (result.verdict, result.choice, result.in_doubt) == (verdict, None, ())
    assert result.brief().answer[0].startswith(verdict.title())


@pytest.mark.parametrize("question", [{}, {"baseline": "b"}, {"above": 0.3}, {"below": 0.3}])
def test_an_exact_tie_ends_and_passes_though_rounding_breaks_it(question):
    table = labelled((1, 1), 10).assign(ground=[0.1, 0.5] * 5 + [0.2, 0.4] * 5)
    result = finish(start(table, 0, **question), table)
    assert (result.done, result.verdict, result.labels) == (True, "pass", 20)


def test_labels_in_the_table_are_known_and_never_asked_for():
    table = labelled()
    failures = table.assign(ground=table["ground"].where(table["ground"] == 0))
    audit = Audit(failures, tolerance=0.05)
    assert [arm.high for arm in audit.result().arms] == pytest.approx([0.9, 0.6, 0.5])
    assert answers(audit.ask(60), table)["ground"].all()
    whole = Audit(table, tolerance=0)
    assert whole.ask().empty
    assert (whole.result().choice, whole.result().labels) == ("a", 0)


def test_labels_from_an_audit_with_the_same_seed_do_not_bend_the_draws():
    table = labelled((0.5,), 400).drop(columns="coarse")
    first = answers(start(table, above=0.5).ask(100), table)
    again = Audit(table[["arm", "item"]].merge(first, how="left"), tolerance=0, above=0.5)
    again.ask(100)
    assert len(again.to_state()["rounds"][0]["items"]) > 50  # With the same keys, about 10.


def test_nearly_all_of_a_long_list_usually_counts_at_once():
    counted = []
    for seed in range(7):  # About one list in ten falls short, when a round overshoots it.
        audit = start(labelled(items=1000), rng=seed)
        audit.ask(300)
        counted.append(sum(len(drawn["items"]) for drawn in audit.to_state()["rounds"][:-1]))
    assert np.median(counted) > 270


@pytest.mark.parametrize("column", ["coarse", "response"])
def test_an_arm_mended_on_the_drawn_items_gets_other_draws(column):
    table = labelled((0.5,), 400).assign(coarse=0.0, response="An answer.")
    drawn = set(start(table, above=0.5).ask(100)["item"])
    assert set(start(table[::-1], above=0.5).ask(100)["item"]) == drawn
    mended = table["item"].isin(drawn) & (table["ground"] == 0)
    table.loc[mended, column] = {"coarse": 1.0, "response": "A better one."}[column]
    assert len(drawn & set(start(table, above=0.5).ask(100)["item"])) < 50  # 25 on average.


@pytest.mark.parametrize(("above", "high"), [(1e-9, 1), (1, 1e9)])
def test_a_mean_at_the_very_edge_of_a_tie_is_decided(above, high):
    table = labelled((0,), 5)
    result = finish(start(table, 0, above=above, value_range=(0, high)), table)
    assert (result.done, result.verdict) == (True, "fail")


def test_the_verdict_claims_no_more_than_was_shown():
    table = labelled((1,), 5).assign(ground=0.9999996)
    result = finish(start(table, 0, above=0.9999995, value_range=(0, 1)), table)
    assert result.brief().answer[0].endswith("a is at 0.9999995 or above.")
    wide = start(table, 0, above=500, value_range=(0, 1e12)).result()
    assert "a shortfall of up to 1000 more may pass" in wide.brief().answer[0]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("part", range(4))
def test_a_proposal_that_is_not_finite_lifts_no_cap(bad, part):
    ledger, rng = Ledger(Goal(3, 10, 0, 0.05), np.full((3, 10), np.nan)), np.random.default_rng(0)
    parts = [np.full(shape, 0.5) for shape in [(4, 10), (4, 10), (4, 4), (4, 4)]]
    parts[part][2, 0] = bad
    for _ in range(4):
        ledger.draw(Proposal(*parts), rng.random(10))
    assert all(drawn.is_sound(4) for drawn in ledger.rounds)
    assert sum(drawn.deposits[:3, 0].sum() for drawn in ledger.rounds) <= 1


def test_outputs_that_are_missing_are_not_identical():
    table = labelled((1, 0), 4).assign(output=["NA", "null", "", "nan"] * 2)
    assert finish(start(table, 0, same="output", baseline="a"), table).verdict == "fail"


def test_identical_outputs_cancel_and_share_a_label():
    table = labelled((0.5, 0.5), 100).assign(ground=1.0, output="same")
    table.loc[100:104, ["ground", "output"]] = 0, "other"
    result = finish(start(table, 0, same="output"), table)
    assert (result.choice, result.labels) == ("a", 10)
    audit = start(table, 0, same="output", above=0.5)
    cell = audit.ask(10).query("item not in ['q0', 'q1', 'q2', 'q3', 'q4']").head(1)
    assert audit.tell(cell.assign(arm="b", ground=1)) == 1
    assert audit.tell(cell.assign(arm="a", ground=1)) == 0


def test_the_order_in_which_labels_come_back_changes_nothing():
    table = labelled()
    together, apart = start(table), start(table)
    rows = answers(together.ask(60), table)
    together.tell(rows)
    apart.ask(60)
    apart.tell(rows[rows["ground"] == 1][::-1])
    for early, late in zip(apart.result().arms, together.result().arms, strict=True):
        assert early.low <= late.low + 1e-9
        assert early.behind_at_most >= late.behind_at_most - 1e-9
    assert apart.ask(5).equals(apart.pending().head(5))
    apart.tell(rows)
    assert apart.result() == together.result()


def test_a_second_labeller_gets_new_cells_until_there_are_none():
    audit = start(labelled((0.9, 0.5), 15))
    lists = [audit.ask(20, repeat=False) for _ in range(3)]
    assert [len(cells) for cells in lists] == [20, 10, 0]
    assert not pd.concat(lists).duplicated().any()


def test_a_corrected_label_counts_as_if_it_had_been_right():
    table = labelled()
    right, wrong = start(table), start(table)
    rows = answers(right.ask(40), table)
    right.tell(rows)
    wrong.ask(40)
    wrong.tell(rows.assign(ground=1 - rows["ground"]))
    with pytest.raises(InputError, match="correct=True"):
        wrong.tell(rows)
    assert wrong.tell(rows, correct=True) == 40
    assert wrong.result().arms == right.result().arms
    assert reopened(wrong).result().corrected == 40


@pytest.mark.parametrize(("tolerance", "choice"), [(0.05, None), (0.1, "b")])
def test_an_unlabellable_cell_counts_as_the_worst(tolerance, choice):
    table = labelled((1, 0.9), 10)
    table.loc[:2, "ground"] = np.nan  # So a may be 0.2 behind b, or b 0.1 behind a.
    audit = start(table, tolerance)
    while len(rows := answers(audit.ask(), table)):
        audit.tell(rows.assign(unlabellable=rows["ground"].isna()))
    result = reopened(audit).result()
    assert (result.done, result.choice) == (True, choice)
    assert (result.arms[0].low, result.arms[0].high) == pytest.approx((0.7, 1))


def test_a_reopened_audit_goes_on_to_the_same_digits():
    table = labelled((0.8, 0.7, 0.5))
    kept, stored = start(table, rng=3), start(table, rng=3)
    while len(cells := kept.ask(40)):
        stored = reopened(stored)
        assert stored.ask(40).equals(cells)
        for audit in (kept, stored):
            audit.tell(answers(cells, table).head(30))
    assert stored.to_state() == kept.to_state()
    result = reopened(stored).result()
    assert result == kept.result()
    assert result.history[-1].behind_at_most == tuple(arm.behind_at_most for arm in result.arms)
    assert (result.history[0].labels, result.history[-1].labels) == (0, result.labels)


@pytest.mark.parametrize("part", ["stakes", "deposits", "chances"])
def test_a_state_that_breaks_the_proof_is_refused(part):
    audit = start(labelled())
    audit.ask()
    state = audit.to_state()
    state["rounds"][0][part] = (100 * np.array(state["rounds"][0][part])).tolist()
    with pytest.raises(InputError, match="Round 1"):
        Audit.from_state(audit.benchmark, state)


def test_judges_are_valued_on_any_scale_and_with_gaps():
    table = labelled((0.55, 0.5), 300)
    rng = np.random.default_rng(1)
    table["sharp"] = -np.exp(9 * table["ground"] + rng.normal(size=600))
    table["noise"] = np.where(rng.random(600) < 0.3, np.nan, rng.normal(size=600))
    audit = start(table.assign(flat=7), 0, coarse=["sharp", "noise", "flat"])
    assert audit.result().forecast is None
    audit.tell(answers(audit.ask(150), table))
    result = audit.result()
    sharp, noise, flat = (judge.variance_explained for judge in result.judges)
    assert sharp > 0.5 > 0.1 > max(noise, flat)
    assert 0 < result.forecast <= 450
    assert "A forecast, with no guarantee" in str(result)


def test_a_wide_range_is_named_as_the_cost():
    table = labelled((0.9, 0.5), 300).assign(ground=lambda rows: rows["ground"] / 2 + 0.25)
    audits = [start(table, value_range=(0, high)) for high in (1, 20)]
    for audit in audits:
        audit.tell(answers(audit.ask(60), table))
    narrow, wide = (audit.result() for audit in audits)
    assert narrow.range_cost < wide.range_cost
    assert "The range costs about" in str(wide)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ground": 2}, "outside the range 0 to 1"),
        ({"ground": np.inf}, "outside the range"),
        ({"ground": "fine"}, "must be a number"),
        ({"arm": "z"}, "no arm 'z'"),
        ({"unlabellable": True}, "marked unlabellable"),
        ({"unlabellable": "maybe"}, "True or False"),
    ],
)
def test_a_bad_answer_is_refused(change, message):
    audit = start(labelled())
    with pytest.raises(InputError, match=message):
        audit.tell(audit.ask(3).assign(**{"ground": 1} | change))


def test_one_bad_row_refuses_them_all():
    table = labelled()
    audit = start(table)
    rows = audit.ask(3).assign(ground=1)
    for bad, message in [(table.assign(ground=1), "did not ask"), (rows.assign(ground=0), "two")]:
        with pytest.raises(InputError, match=message):
            audit.tell(pd.concat([rows, bad]))
    assert audit.tell(rows.assign(ground=[np.nan, None, " "])) == 0
    assert len(audit.pending()) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": -0.1}, "at least 0"),
        ({"tolerance": 2}, "units of the labels"),
        ({"above": 80}, "outside the range"),
        ({"above": 0.5, "baseline": "a"}, "one question"),
        ({"baseline": "z"}, "Choose from: a, b, c"),
        ({"confidence_level": 95}, "give 0.95"),
        ({"value_range": (-1e308, 1e308)}, "width of the range"),
        ({"rng": -1}, "rng"),
    ],
)
def test_a_bad_question_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        start(labelled(items=5), **options)


def test_the_whole_error_rate_is_put_to_use_and_no_more():
    table = labelled((0.9, 0.6), 300)
    audit = start(table, 0)
    finish(audit, table)
    deposits = np.sum([drawn["deposits"] for drawn in audit.to_state()["rounds"]], axis=0)
    assert 0.9 < deposits[0, 1] <= 1
