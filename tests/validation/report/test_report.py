import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cuinference import (
    Algorithm,
    CoupledInstance,
    FiniteArm,
    InputError,
    PlainArm,
    instance_from_table,
    load_instance,
    read_table,
)
from cuinference.cautions import Caution
from cuinference.coupled.replay import mirror
from tests.figures import saved_blank
from validation import make_report
from validation.report.report import FILES
from validation.report.table import decision_report

QUICK = {"horizon": 300, "runs": 3, "skip_checks": True}
FLAGS = ("--horizon", 300, "--runs", 3, "--skip-checks")
GUESS = "That is a guess"


def scores(chances=(0.4, 0.4)):
    """Arms with means 0.2 and 0.8. A row is labelled by the chance for its coarse score."""
    rng = np.random.default_rng(0)
    ground = 1.0 * (rng.random(800) < np.repeat([0.2, 0.8], 400))
    coarse = np.where(rng.random(800) < 0.9, ground, 1 - ground)
    labelled = np.tile(rng.random(400), 2) < np.take(chances, coarse.astype(int))
    names = {"arm": np.repeat(["low", "high"], 400), "item": np.tile(range(400), 2)}
    return pd.DataFrame(names | {"ground": np.where(labelled, ground, np.nan), "coarse": coarse})


@pytest.fixture
def report_on(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("validation.documents.formats.can_render_pdf", lambda: False)

    @saved_blank
    def run(frame, *flags):
        frame.to_csv(tmp_path / "scores.csv", index=False)
        outcome = cli("report", tmp_path / "scores.csv", *FLAGS, *flags, "--out", tmp_path / "out")
        assert outcome.status == 0
        page, results = ((tmp_path / "out" / n).read_text("utf-8") for n in FILES[:2])
        return " ".join(outcome.out.split()), page, json.loads(results)

    return run


def wide(arm, t, delta):
    return arm.ground_mean + math.sqrt(2 * math.log(t / delta) / arm.n_ground)


def test_with_losses_no_part_calls_the_worst_arm_best(report_on):
    chosen = ("--algorithm", "ucb-v", "--algorithm", "ucb-v-coarse")
    text, page, results = report_on(scores(), "--lower-is-better", *chosen)
    assert text.startswith("Choose “low”. With 95% confidence, it has the lowest average score")
    assert "bandit" not in text
    assert page.index("Choose “low”") < page.index("The evidence") < page.index("“Learning with")
    assert results["warnings"] == []
    assert "The judge happens to favour the best arm" in page
    assert page.count("each score s becomes 1 − s") == 3  # The findings, and each table of means.
    assert "--lower-is-better" in results["command"]
    coupled, means = results["coupled"], scores().groupby("arm")["ground"].mean()
    assert coupled["mirrored"]
    assert coupled["intervals"]["means"] == pytest.approx((1 - means).to_dict())
    gaps = {arm["name"]: arm["gap"] for arm in coupled["bounds"]["arms"]}
    assert gaps == pytest.approx((means - means["low"]).to_dict())
    for result in coupled["run"]["results"]:
        assert list(gaps)[np.argmax(result["mean_pulls"])] == "low"


def test_mirrored_scores_stay_in_their_range_despite_rounding():
    assert 0.1 + 0.7 - 0.7 < 0.1
    arm = FiniteArm("a", [[0.1, 0.7], [0.7, 5]])
    (mirrored,) = mirror(CoupledInstance([arm], (0.1, 0.7))).arms
    assert mirrored.outcomes == pytest.approx(np.array([[0.7, 0.1], [0.1, -4.2]]))
    assert mirrored.outcomes[0, 1] == 0.1


@pytest.mark.parametrize("name", ["synthetic", "three-arms"])
def test_an_instance_cannot_hold_losses(cli, tmp_path, name):
    outcome = cli("report", name, "--lower-is-better", "--out", tmp_path)
    assert outcome.status == 2
    assert "scores are rewards" in outcome.err
    with pytest.raises(InputError, match="lower_is_better"):
        make_report(read_table(scores()), load_instance(name), lower_is_better=True)


def test_warnings_lead_and_no_level_is_stated(report_on):
    text, page, results = report_on(scores(chances=(0.1, 0.8)), "--algorithm", "ucb-v")
    assert results["warnings"][0]["kind"] == "labels-not-random"
    assert text.startswith("No decision can be drawn")
    assert "Warning: The labels do not look drawn at random" in text
    assert "Choose" not in page
    assert page.index("Warning: The labels") < page.index("No guarantee")
    assert results["table"]["plan"]
    assert "95%" not in text


def test_warnings_come_before_failures():
    report = make_report(read_table(scores(chances=(0.1, 0.8))), algorithms="ucb-v", **QUICK)
    first, *_ = findings = replace(report, failures=("It failed.",)).findings()
    assert first.startswith("Warning:")
    assert findings[len(report.warnings)] == "It failed."
    assert str(replace(report, failures=("It broke.",))).startswith("A check failed: It broke.")


@pytest.mark.parametrize("baseline", [None, "low"])
def test_a_warning_about_one_arms_interval_voids_the_comparison_too(baseline):
    part = decision_report(read_table(scores()), baseline=baseline)
    doubted = replace(part.intervals, guarantee="none", warnings=(Caution("contradiction", "."),))
    voided = replace(part, intervals=doubted)
    assert (part.comparison.guarantee, voided.comparison.guarantee) == ("finite-sample", "none")
    assert voided.findings()[0].startswith("No decision")
    assert "95%" not in " ".join(voided.findings())
    assert not baseline or (part.comparison.verdict, voided.comparison.verdict) == (
        "pass",
        "undecided",
    )


def test_a_failed_gate_leads_and_leaves_the_exit_status_alone(report_on):
    text, _, results = report_on(scores(), "--baseline", "high", "--algorithm", "ucb-v")
    assert text.startswith("Fail: low is worse than high")
    assert results["table"]["comparison"]["verdict"] == "fail"


@saved_blank
def test_files_that_are_arms_lose_their_folders(cli, tmp_path):
    files = [tmp_path / "low.csv", tmp_path / "high.csv"]
    for file in files:
        own = scores(chances=(1, 1)).query(f"arm == '{file.stem}'")
        own[["item", "ground"]].rename(columns={"ground": "score"}).to_csv(file, index=False)
    quick = (*FLAGS, "--algorithm", "ucb-v", "--out", tmp_path / "out", "--json")
    outcome = cli("report", *files, "--baseline", files[0], *quick)
    assert outcome.json["command"].startswith("cuinference report low.csv high.csv --baseline low ")
    assert outcome.json["table"]["comparison"]["verdict"] == "pass"
    assert str(tmp_path) not in outcome.out + (tmp_path / "out" / "index.html").read_text("utf-8")


def test_a_table_with_no_judge_says_nothing_of_one():
    table = read_table(scores(chances=(1, 1)).drop(columns="coarse"))
    report = make_report(table, algorithms=["ucb-v", "ucb-v-coarse"], **QUICK)
    assert "judge" not in " ".join([str(report), *report.coupled.findings()])


def test_an_arm_with_no_label_is_only_left_out_of_the_replay(report_on):
    frame = pd.concat([scores(), scores().query("arm == 'low'").assign(arm="new", ground=np.nan)])
    _, page, results = report_on(frame, "--algorithm", "ucb-v")
    assert set(results["table"]["comparison"]["best"]) == {"high", "new"}
    assert "for lack of labels: new" in page


def test_a_guessed_range_is_said_to_be_one():
    table = read_table(scores(chances=(1, 1)))
    replay, declared = instance_from_table(table), instance_from_table(table, value_range=(0, 1))
    assert not replay.revised((0, 1)).range_assumed
    for beside, guessed in ([], True), ([declared], False):
        report = make_report(table, *beside, algorithms="ucb-v", **QUICK)
        assert (GUESS in str(report)) == report.table.comparison.range_assumed == guessed
        assert report.findings()[0].startswith("Choose “high”")


@saved_blank
def test_users_files_serve_both_models_and_lose_their_folders(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("validation.report.multifidelity.tightness_study", lambda *_, **__: None)
    file = tmp_path / "mine.py"
    file.write_text(
        "from cuinference.multifidelity import elimination_search\n"
        "search = elimination_search('own')\n"
        "def index(arm, t, delta):\n    return arm.ground_mean\n"
    )
    given = ("--algorithm", f"{file}:index", "--algorithm", f"{file}:search")
    outcome = cli("report", *FLAGS, *given, "--out", tmp_path / "out", "--json")
    runs = outcome.json["coupled"]["run"], outcome.json["multi_fidelity"]["study"]
    assert [r["algorithm"] for run in runs for r in run["results"]] == ["mine.py:index", "own"]
    assert "--algorithm mine.py:index --algorithm mine.py:search" in outcome.json["command"]
    assert str(tmp_path) not in outcome.out + (tmp_path / "out" / "index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("lone", "standing"),
    [(wide, "It is a heuristic"), (Algorithm(wide, guarantee="anytime"), "Its author declares")],
)
def test_findings_claim_no_guarantee_and_no_cheap_score_that_is_not_there(lone, standing):
    coins = CoupledInstance([PlainArm.bernoulli("a", 0.3), PlainArm.bernoulli("b", 0.6)], (0, 1))
    report = make_report(coins, algorithms=lone, **QUICK)
    first = report.findings()[0]
    assert standing in first
    assert "has a guarantee" not in first
    assert "cheap" not in str(report)
    assert "mirrored" not in str(report)
