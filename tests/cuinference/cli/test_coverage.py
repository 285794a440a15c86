import shlex
from pathlib import Path

import pytest

SOURCE = """
from statsmodels.stats.proportion import proportion_confint
print("loaded")

def wald(x):
    print(x)
    return proportion_confint(x.sum(), len(x))

def upper(x):
    return -float("inf"), 1

def coin(rng, n):
    return rng.random(n) < 0.02
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(SOURCE)


@pytest.fixture
def coverage(cli):
    return lambda line: cli("coverage", *shlex.split(line))


def test_json_stands_alone_and_undercovering_exits_with_1(coverage):
    outcome = coverage("mine.py:wald --on bernoulli:0.5 --n 17 --n 40 --exact --json")
    found = [(c["n"], round(c["coverage"], 6), c["verdict"]) for c in outcome.json["cells"]]
    assert found == [(17, 0.950958, "covers"), (40, 0.919310, "undercovers")]
    assert outcome.status == 1


def test_fifty_hits_in_fifty_are_inconclusive(coverage):
    outcome = coverage("mine.py:upper --on bernoulli:0.5 --n 5 --runs 50 --json")
    (cell,) = outcome.json["cells"]
    assert (round(cell["coverage_low"], 3), cell["coverage_high"]) == (0.929, 1)
    assert (cell["mean_width"], cell["failures"], cell["verdict"]) == (None, 0, "inconclusive")
    assert outcome.status == 0
    assert "exit status is 0" in outcome.err
    assert "assert_covers" in outcome.err


def test_our_methods_report_their_slack(coverage):
    outcome = coverage("hoeffding --on bernoulli:0.5 --n 400 --exact --json")
    # Hoeffding's half-width is 27.2 labels, and 20 of them would do.
    assert outcome.json["cells"][0]["slack"] == pytest.approx(1 - 20 / 27.16, abs=0.003)


@pytest.mark.parametrize(
    "line",
    [
        "mine.py:wald --search --n 10 --candidates 4",
        "clt --on judge:0.95,0.9 --n 5,10 --ground-fraction 1/3 --runs 100 --seed 3",
    ],
)
def test_the_printed_command_replays_the_failure(coverage, line):
    first = coverage(f"{line} --json").json
    worst = min(first["cells"], key=lambda cell: cell["coverage"])
    command = coverage(line).out.splitlines()[-1].strip()
    again = coverage(command.removeprefix("cuinference coverage") + " --json")
    assert (again.status, again.json["cells"][0]["coverage"]) == (
        1,
        pytest.approx(worst["coverage"]),
    )


def test_a_table_and_a_sampler_serve_as_data(coverage):
    Path("scores.csv").write_text("human\n1\n2\n5\n4\n")
    table = coverage("hoeffding --on scores.csv --ground human --range 1 5 --n 3 --exact --json")
    assert [(cell["truth"], cell["runs"]) for cell in table.json["cells"]] == [(3, 20)]
    assert coverage("mine.py:wald --on mine.py:coin --estimand 0.02 --n 9 --runs 50").status == 1


def test_a_plot_replaces_only_a_plot_of_ours(coverage):
    line = "mine.py:upper --n 3 --runs 5 --plot"
    assert [coverage(f"{line} ours.png").status for _ in range(2)] == [0, 0]
    assert Path("ours.png").read_bytes().startswith(b"\x89PNG")
    Path("theirs.svg").write_text("<svg/>")
    assert coverage(f"{line} theirs.svg").status == 2
    assert Path("theirs.svg").read_text() == "<svg/>"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mine.py", "mine.py:NAME"),
        ("mine.py:wald --n ten", "n must be a number"),
        ("mine.py:wald --search --on bernoulli:0.5", "--on does not go with --search"),
        ("mine.py:wald --binary", "needs --search"),
        ("mine.py:wald --ground human", "need a table"),
        ("mine.py:wald --plot out.gif", ".png"),
    ],
)
def test_bad_input_exits_with_2(coverage, line, message):
    outcome = coverage(line)
    assert outcome.status == 2
    assert message in outcome.err


FAULTY = """def typo(x):
    return x.men(), 1
def small(x):
    return 0, 1 + 0 / (len(x) - 5)
def prop(k, n):
    return k / n - 0.1, k / n + 0.1
def wald(x, z):
    return 0, float(z)
"""


@pytest.mark.parametrize("how", [["--runs", 20], ["--search", "--candidates", 4]])
def test_a_function_that_never_answers_is_reported_by_its_exception(cli, how):
    Path("faulty.py").write_text(FAULTY)
    outcome = cli("coverage", "faulty.py:typo", "--n", 5, *how)
    lead = " ".join(outcome.out.split("\n\n")[0].split())
    assert outcome.status == 1
    assert lead.startswith("Every call of faulty.py:typo failed: AttributeError")
    assert "(faulty.py, line 2). No interval was ever returned" in lead
    outcome = cli("coverage", "faulty.py:small", "--n", "5,6", *how)
    assert outcome.status == 1
    assert "No interval" not in outcome.out


@pytest.mark.parametrize("on", ["bernoulli:0.5", "judge:0.5,0.9"])
@pytest.mark.parametrize(
    ("name", "wrapper"), [("prop", "prop(int(x.sum()), len(x))"), ("wald", "wald(x, z=...)")]
)
def test_two_parameters_are_explained_with_a_wrapper(cli, name, wrapper, on):
    Path("faulty.py").write_text(FAULTY)
    outcome = cli("coverage", f"faulty.py:{name}", "--on", on, "--n", 5, "--runs", 20)
    said = " ".join((outcome.out + outcome.err).split())
    assert "were read as the arrays (ground, coarse)" in said
    assert f"def wrapped(x): return {wrapper}" in said
