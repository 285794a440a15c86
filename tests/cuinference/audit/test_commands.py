"""The audit's commands from end to end."""

import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cuinference import Audit

ROOT = Path(__file__).parents[3]


def test_the_printed_commands_lead_to_the_verdict_that_python_reaches(bench):
    audit = Audit("table.csv", tolerance=0.05, rng=3)
    outcome = bench.start("--state", "my audits/a.json", "--seed", 3)
    while (words := shlex.split(outcome.out.splitlines()[-1])[2:])[0] != "status":
        if words[0] == "add":
            rows = bench.read(words[1])
            rows["ground"] = rows["response"].str.lstrip("'").map(bench.truth)
            rows.to_csv(words[1], index=False)
            audit.ask(20)
            audit.tell(rows)
        outcome = bench(*words)
    assert outcome.out.startswith("good is within 0.05 of the best")
    assert bench(*words, "--json").json.items() >= audit.result().to_dict().items()
    assert bench("next", *words[1:], "--json").json["worklist"] is None


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("--above 0.1", "pass"),
        ("--below 0.6", "fail"),
        ("--baseline poor", "pass"),
        ("--baseline poor --lower-is-better", "fail"),
    ],
)
def test_a_gate_exits_with_its_verdict(bench, question, verdict):
    bench.start(*question.split())
    assert bench("status", "--json", status=3).json["verdict"] == "undecided"
    while not bench.add(bench.filled("--size", 60), "--json").json["done"]:
        pass
    assert bench("status", "--json", status=int(verdict == "fail")).json["verdict"] == verdict


def test_the_page_shows_names_as_text_and_replaces_only_itself(bench):
    bench.table.replace("good", "<b>$x$").to_csv("table.csv", index=False)
    bench.start("--state", Path("audit.json").absolute())
    bench("status", "--out", "site", status=3)
    bench.add(bench.filled())
    bench("status", "--out", "site/audit.html", "--state", Path("audit.json").absolute(), status=3)
    page = Path("site/audit.html").read_text("utf-8")
    assert page.count("<svg") == 2
    assert "&lt;b&gt;$x$" in page
    assert "<b>$x$" not in page
    assert str(Path.cwd()) not in page
    Path("site/audit.html").write_text(page.replace("audit", "mine"), "utf-8")
    assert "edited since" in bench("status", "--out", "site", status=2).err


def test_replay_reports_cost_and_errors(bench):
    words = ["replay", "table.csv", "--tolerance", 0.05, "--runs", 3, "--coarse", "coarse"]
    assert "needs every label" in bench(*words, status=2).err
    bench.table.assign(ground=bench.table["response"].map(bench.truth)).to_csv("table.csv")
    found = bench(*words, "--json").json
    assert (found["runs"], found["wrong"]) == (3, 0)
    assert found["mean_labels"] == pytest.approx(pd.Series(found["labels"]).mean())
    assert found["standard_error"] == pytest.approx(pd.Series(found["labels"]).sem())
    onward = "audit start TABLE --tolerance 0.05 --range 0.0 1.0 --coarse coarse\n"
    assert bench(*words, "--range", 0, 1).out.endswith(onward)


def test_logs_are_audited_without_their_scores(bench):
    for name in ("old.eval", "new.eval"):
        shutil.copy(ROOT / "examples" / name, name)
    judge = ["--coarse", "scores.match.value"]
    found = bench("start", "old.eval", "new.eval", "--baseline", "old.eval", *judge, "--json").json
    assert found["question"]["baseline"] == "mockllm/old"
    assert found["show"] == ["input", "target", "messages", "output.completion"]
    bench("next", "--show", "input", "--out", "list.tsv")
    bench("next", "--out", "list.csv")
    assert list(bench.read("list.csv")) == ["key", "arm", "item", "input", "ground"]


def test_the_tables_words_hold_in_a_worklist_but_an_empty_cell_is_no_label(bench):
    bench.start("--word", "fine=1", "--word", "empty=0")
    rows = bench.filled().assign(ground="")
    rows.loc[:1, "ground"] = ["fine", "awful"]
    assert bench.add(rows, "--word", "awful=0", "--json").json["added"] == 2


def test_a_label_a_rounding_error_outside_the_range_is_on_its_end():
    table = pd.DataFrame({"item": [1, 2], "ground": [1 + 1e-12, 1]})
    assert Audit(table, tolerance=0, above=0.5).result().arms[0].high == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("next", "There is no audit in audit.json"),
        ("start -", "must be a file"),
        ("start absent.csv", "Cannot read absent.csv"),
        ("start table.csv --baseline best", "'best'"),
        ("start table.csv --state table.csv/a.json", "Cannot write"),
        ("next --out list.txt", "ends in .csv, .tsv or .xlsx"),
        ("next --size 0", "at least 1"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_file(bench, words, cause):
    assert cause in bench(*words.split(), status=2).err
    assert [path.name for path in Path().iterdir()] == ["table.csv"]
