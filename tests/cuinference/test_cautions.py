"""Data that contradict a premise leave no guarantee, by every way to a result and in every view."""

import numpy as np
import pandas as pd
import pytest

import cuinference
from cuinference import ConfidenceSequence, PremiseWarning, arm_intervals, compare, mean_interval
from validation.report.table import decision_report

SORTED = [0] * 50 + [1] * 50


def judged(seed=0, rows=1000, mean=0.7):
    rng = np.random.default_rng(seed)
    truth = 1.0 * (rng.random(rows) < mean)
    return truth, np.where(rng.random(rows) < 0.9, truth, 1 - truth), rng.random(rows)


def selected(seed=0):
    """Labels on 40% of the judge's failures, and on 5% of its passes."""
    truth, coarse, lots = judged(seed)
    return np.where(lots < np.where(coarse, 0.05, 0.4), truth, np.nan), coarse


def table(*arms):
    columns = (dict(zip(["ground", "coarse"], arm, strict=True)) for arm in arms)
    frames = (pd.DataFrame(c).assign(arm=name) for name, c in zip("ab", columns, strict=False))
    return pd.concat(frames).rename_axis("item").reset_index()


def kinds(result):
    return {warning["kind"] for warning in result.to_dict()["warnings"]}


@pytest.mark.parametrize(
    ("work", "kind"),
    [
        (lambda: mean_interval(SORTED, method="betting"), "rows-not-random"),
        (lambda: mean_interval(SORTED, method="betting-anytime"), "rows-not-random"),
        (lambda: arm_intervals({"ground": SORTED}, method="betting-anytime"), "rows-not-random"),
        (lambda: ConfidenceSequence().update([0] * 50 + [1] * 500), "contradiction"),
        (lambda: mean_interval(*selected()), "labels-not-random"),
        (lambda: mean_interval(*selected(), method="clt"), "labels-not-random"),
        (lambda: arm_intervals(table(selected())), "labels-not-random"),
        (lambda: compare(table(selected(0), selected(1))), "labels-not-random"),
        (lambda: mean_interval([1, 1, 1], method="clt"), "no-width"),
        (
            lambda: mean_interval(
                [1, 0, 1, 0] + [None] * 12, [1, 0, 1, 0] + [1] * 12, method="clt"
            ),
            "no-width",
        ),
    ],
)
def test_a_contradicted_premise_leaves_no_guarantee(work, kind):
    with pytest.warns(PremiseWarning) as raised:
        result = work()
    assert kind in kinds(result)
    assert result.guarantee == result.to_dict()["guarantee"] == "none"
    assert result.notes[0] == f"Warning: {result.warnings[0].text}"
    assert str(result).startswith("No guarantee")
    assert "(no guarantee)" in result._repr_html_()
    assert raised[0].filename == __file__
    if hasattr(result, "plot"):
        assert "no guarantee" in result.plot().axes[0].get_xlabel()


def test_an_interval_with_no_width_claims_no_worth_for_the_judge():
    with pytest.warns(PremiseWarning):
        found = mean_interval([1, 0, 1, 0] + [None] * 12, [1, 0, 1, 0] + [1] * 12, method="clt")
    assert found.extra_labels is None


def test_a_sequence_stays_without_a_guarantee_across_a_save():
    sequence = ConfidenceSequence()
    with pytest.warns(PremiseWarning):
        sequence.update([0] * 50 + [1] * 500)
    assert ConfidenceSequence.from_json(sequence.to_json()).guarantee == "none"
    assert ConfidenceSequence().guarantee == "anytime"


def test_a_path_warns_too():
    with pytest.warns(PremiseWarning, match="sorted"):
        cuinference.interval_path(SORTED)


@pytest.mark.filterwarnings("error")
def test_random_labels_keep_their_guarantee():
    for seed in range(50):
        truth, coarse, lots = judged(seed)
        assert mean_interval(np.where(lots < 0.1, truth, np.nan), coarse).warnings == ()


@pytest.mark.filterwarnings("error")
def test_an_interval_that_ignores_order_needs_no_warning(real_tables):
    result = arm_intervals(real_tables / "xstest_gpt4.csv")
    assert (result.guarantee, result.warnings) == ("finite-sample", ())


def test_the_command_line_types_its_warnings(cli, tmp_path):
    table(selected(0), selected(1)).to_csv(path := tmp_path / "scores.csv", index=False)
    for command in ("interval", "compare", "plan", "order"):
        outcome = cli(command, path, "--json")
        assert outcome.json["warnings"][0]["kind"] == "labels-not-random"
        assert outcome.json.get("guarantee", "none") == "none"
        assert outcome.json["warnings"][0]["text"] in outcome.err
    assert cli("compare", path).out.startswith("No guarantee")


@pytest.mark.parametrize("arms", [1, 2])
def test_warnings_lead_a_reports_findings_and_no_level_is_stated(arms):
    scores = cuinference.read_table(table(*map(selected, range(arms))))
    findings = decision_report(scores).findings()
    assert findings[0].startswith("No decision can be drawn")
    assert findings[1].startswith("Warning: The labels do not look drawn at random")
    assert any(finding.startswith("No guarantee") for finding in findings)
    assert not any("confidence" in finding for finding in findings)


def test_a_warning_about_a_pair_voids_the_arms_intervals_in_a_report_too():
    (first, coarse, _), (second, other, lots) = judged(0, 3000, 0.5), judged(1, 3000, 0.5)
    chosen = lots < np.where(coarse != other, 0.3, 0.02)
    arms = (np.where(chosen, first, np.nan), coarse), (np.where(chosen, second, np.nan), other)
    scores = cuinference.read_table(table(*arms))
    assert arm_intervals(scores).guarantee == "finite-sample"
    assert decision_report(scores).intervals.guarantee == "none"


def test_a_guarantee_says_when_it_rests_on_a_guessed_range():
    arms = table(judged(0, 30)[:2], judged(1, 30)[:2])
    for work in (lambda **o: mean_interval([0, 1, 0], **o), lambda **o: compare(arms, **o)):
        guessed, declared = work(), work(value_range=(0, 1))
        assert (guessed.to_dict()["range_assumed"], declared.range_assumed) == (True, False)
        assert "if no score can lie outside 0 to 1" in guessed.summary().title
        assert "outside" not in declared.summary().title
    assert "outside 0 to 1" in decision_report(cuinference.read_table(arms)).findings()[-1]


@pytest.mark.filterwarnings("error")
def test_a_verdict_that_the_seed_decides_says_so_and_a_clear_one_does_not():
    lots = judged(9)[2]
    arms = [judged(seed)[:2] for seed in (0, 1)]
    scores = cuinference.read_table(table(*((np.where(lots < 0.2, g, np.nan), c) for g, c in arms)))
    losses = [min(a.behind_at_most for a in compare(scores, rng=s).arms) for s in range(12)]
    results = [compare(scores, tolerance=np.median(losses), rng=seed) for seed in range(12)]
    assert sum(bool(result.within_tolerance) for result in results) == 6
    assert all(kinds(result) == {"close-verdict"} for result in results)
    assert all(result.guarantee == "finite-sample" for result in results)
    assert compare(scores, tolerance=0.5).warnings == ()


def test_the_judges_favourite_is_named_even_if_a_gap_holds_up_its_labels():
    frame = pd.DataFrame({"arm": np.repeat(["a", "b", "c"], 30), "item": [*range(30)] * 3})
    frame["coarse"] = np.repeat([0.1, 0.5, 0.9], 30)
    frame["ground"] = np.where(frame.index == 60, np.nan, frame.index % 2)
    remark = compare(frame, order=range(30)).judge_disagreement
    assert remark == "The judge's favourite is c, which has no label to use yet."
