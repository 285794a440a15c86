import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cuinference import load_results
from tests.figures import saved_blank
from validation.documents.pdf import can_render_pdf

FIXTURES = Path(__file__).parents[2] / "fixtures"
QUICK = ("--horizon", "1e3", "--runs", 3)
NAMES = ["<script>alert(1)</script>", "a_b & $c$"]


@pytest.fixture
def table(tmp_path):
    """Two arms with hostile names, half labelled, and a judge that scores out of 100."""
    rng = np.random.default_rng(0)
    ground = (rng.random(400) < np.repeat([0.8, 0.4], 200)).astype(float)
    frame = pd.DataFrame({"arm": np.repeat(NAMES, 200), "item": [*range(200)] * 2})
    frame["coarse"] = 50 * (ground + rng.random(400))
    frame["ground"] = np.where(frame["item"] % 2, ground, np.nan)
    frame.to_csv(tmp_path / "scores.csv", index=False)
    return tmp_path / "scores.csv"


def keys(value, path=""):
    if isinstance(value, dict):
        return {path}.union(*(keys(item, f"{path}.{key}") for key, item in value.items()))
    return (
        {path}.union(*(keys(item, path) for item in value)) if isinstance(value, list) else {path}
    )


def test_a_report_on_a_table(cli, table, tmp_path):
    out = tmp_path / "out"
    outcome = cli("report", table, *QUICK, "--out", out, "--json", "--title", "100% ours")
    assert outcome.status == 0
    results, page = load_results(out / "results.json"), (out / "index.html").read_text("utf-8")
    assert results == outcome.json
    assert results["command"] == "cuinference report scores.csv --horizon 1000 --runs 3 --seed 0"
    assert results["table"]["comparison"]["best"] == NAMES[:1]
    assert results["table"]["plan"]
    assert "cuucb and ucb-v-coarse are left out" in page
    assert "treats their means as the truth" in page
    assert "<math" in page
    assert "<script" not in page
    assert str(tmp_path) not in page + outcome.out
    assert not re.search(r'(src|href)="(?!#|data:)', page)
    assert "<h1>100% ours</h1>" in page
    assert "inconclusive" not in page.partition("Do the inequalities hold here?</h3>")[0]
    assert (out / "report.pdf").exists() == can_render_pdf()
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "report.tex"]
        log = subprocess.run(command, cwd=out / "latex", capture_output=True, check=True).stdout
        assert b"Overfull" not in log
    assert keys(load_results(FIXTURES / "report-v1.json")) <= keys(results)


@saved_blank
def test_a_report_with_no_input_covers_both_models(cli, tmp_path):
    chosen = ("--algorithm", "cuucb-tuned", "--algorithm", "iise")
    results = cli("report", *QUICK, *chosen, "--skip-checks", "--out", tmp_path, "--json").json
    assert [r["algorithm"] for r in results["coupled"]["run"]["results"]] == ["cuucb-tuned"]
    assert [r["algorithm"] for r in results["multi_fidelity"]["study"]["results"]] == ["iise"]


@saved_blank
def test_a_report_keeps_the_guarantee_of_repeated_looks(cli, table, tmp_path):
    order = tmp_path / "order.csv"
    cli("order", table, "--out", order)
    options = ("--order", order, "--tolerance", 0.1, "--confidence", 0.9, "--json")
    quick = (*QUICK, "--skip-checks", "--algorithm", "ucb", "--out", tmp_path / "out")
    found = cli("report", table, *quick, *options).json["table"]["comparison"]
    assert found["guarantee"] == "anytime"
    assert found["pairs"] == cli("compare", table, *options).json["pairs"]


@saved_blank
def test_bare_moments_give_bounds_and_no_run(cli, tmp_path):
    source = FIXTURES / "coupled-v1.toml"
    coupled = cli("report", source, "--out", tmp_path, "--json").json["coupled"]
    assert coupled["run"] is None
    assert coupled["bounds"]["bounds"] == cli("bounds", source, "--json").json["bounds"]
    assert coupled["bounds"]["bounds"]["regret_trivial"] == pytest.approx(30_000)
    assert "has only moments" in cli("run", source).err


def test_a_report_never_overwrites_a_users_file(cli, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    outcome = cli("report", "--out", tmp_path)
    assert (outcome.status, (tmp_path / "index.html").read_text()) == (2, "mine")


def test_an_algorithm_asked_for_by_name_meets_the_gate(cli, table):
    outcome = cli("run", table, *QUICK, "--algorithm", "cuucb")
    assert outcome.status == 1
    assert "Assumption 4.1 fails" in outcome.err
    assert "Nothing was left to simulate" in outcome.out
    assert not re.search("Regret on|standard error|these runs", outcome.out)


def test_a_sweep_that_is_drawn_says_so_and_does_not_advise_it(cli, tmp_path):
    sweep = "bounds", "evouna", "--sweep", "horizon=100,1000"
    drawn = cli(*sweep, "--plot", tmp_path / "s.svg")
    assert f"Wrote {tmp_path / 's.svg'}." in drawn.err
    assert "--plot" not in drawn.out
    assert "--plot" in cli(*sweep).out


def test_both_models_have_their_keys(cli):
    assert cli("bounds", "three-arms", "--json").json["bounds"][
        "complexity_tight"
    ] == pytest.approx(92.250052)
    [result] = cli("run", "three-arms", "--algorithm", "se", "--skip-checks", "--json").json[
        "results"
    ]
    assert abs(result["mean_cost"] - 14063) < 3 * np.hypot(result["standard_error"], 244)


def test_a_printed_example_is_an_input(cli, tmp_path):
    for name in ("evouna", "three-arms"):
        (tmp_path / "copy.toml").write_text(cli("examples", name).out, "utf-8")
        copy, original = (cli("bounds", s, "--json").json for s in (tmp_path / "copy.toml", name))
        assert copy["bounds"] == original["bounds"]
    assert "synthetic" in cli("examples").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bounds nowhere.csv", "nowhere.csv"),
        ("bounds syntetic", "neither a file nor a built-in"),
        ("bounds synthetic --ground-fraction 0", "ground_fraction must be above 0"),
        ("bounds synthetic --delta 1", "delta must lie strictly between"),
        ("bounds synthetic --epsilon 0.1", "epsilon does not apply to a coupled"),
        ("bounds synthetic --range 0 1", "outside the value range"),
        ("bounds three-arms --horizon 10", "horizon does not apply to a multi-fidelity"),
        ("run synthetic --horizon 1e10", "above the limit"),
        ("run synthetic --horizon 2.5", "not a whole number"),
        ("run synthetic --runs 0", "runs must be a whole number, at least 1"),
        ("run synthetic --algorithm iise", "Choose from: ucb"),
        ("report synthetic --anytime", "anytime applies to a report on a table"),
        ("examples nothing", "Choose from: synthetic"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(cli, arguments, message):
    outcome = cli(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@saved_blank
@pytest.mark.parametrize(
    ("source", "algorithm"), [("xstest --horizon 1000", "ucb"), ("three-arms", "iise")]
)
def test_a_report_checks_the_users_own_bound(cli, tmp_path, source, algorithm):
    own = ("--bound", "mine <= 1/1000", "--covers", algorithm, "--runs", 20, "--skip-checks")
    outcome = cli("report", *source.split(), *own, "--out", tmp_path)
    page = (tmp_path / "index.html").read_text("utf-8")
    assert outcome.status == 1
    assert f"{algorithm} violates your bound mine" in page
    assert "Your bounds, which are unproved, against the runs" in page
    assert "--bound &#39;mine &lt;= 1/1000&#39;" in page
