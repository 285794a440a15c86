import pytest

from validation.coverage.certify import boxes, counts

INTERVALS = """
import time

def steps(x):
    return (0.3, 1) if x[0] else (0, 1)

def wide(x, y):
    return x.mean() - y.mean() - 1.5, x.mean() - y.mean() + 1.5

def hangs(x):
    time.sleep(1000)

def normal(x):
    return x[:, 0] - 1.959964, x[:, 0] + 1.959964
"""


@pytest.fixture
def coverage(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(boxes, "_FIRST_CUTS", 16)
    monkeypatch.setattr(boxes, "_FIRST_CUTS_IN_A_PLANE", (8, 8))
    (tmp_path / "mine.py").write_text(INTERVALS)
    return lambda line: cli("coverage", *line.split())


def test_json_and_the_status_of_each_verdict(coverage):
    refuted = coverage("mine.py:steps --on bernoulli:0..1 --n 1 --certify --json")
    (found,) = refuted.json["certificates"]
    assert (refuted.status, found["verdict"], found["n"]) == (1, "undercovers", 1)
    assert [found["worst_low"], found["worst_high"], found["at"]] == pytest.approx([0.7, 0.7, 0.3])
    assert coverage("mine.py:steps --n 1 --certify --at-least 0.69").status == 0
    open_ = coverage(
        "mine.py:normal --vectorized --on normal:0..1,1 --n 1 --certify --max-runs 2e4"
    )
    assert open_.status == 3
    assert "every mean from 0 to 1 and sd = 1" in " ".join(open_.out.split())


def test_a_function_that_hangs_is_stopped(coverage):
    done = coverage("mine.py:hangs --n 1 --certify --timeout 0.01")
    assert done.status == 2
    assert "no answer in 0.01 s" in done.err


def test_calibration(coverage, monkeypatch):
    monkeypatch.setattr(counts, "_LEAST_SHUFFLES", 1)
    done = coverage("clt --on bernoulli:0.4..0.6 --n 12 --calibrate --json")
    (found,) = done.json["certificates"]
    assert (done.status, found["verdict"]) == (0, "covers")
    assert found["level"] > 0.95
    assert found["cost"]["width_ratio"] > 1


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("mine.py:steps --n 1 --on bernoulli:0..1 --on bernoulli:0..0.2", "scores in all"),
        ("mine.py:wide --on bernoulli:0..1,0..1 --n 1:2", "the worst point found"),
        ("mine.py:normal --vectorized --on normal:0..1,1 --n 1 --at-least 0.5", "tile's centre"),
    ],
)
def test_plots(coverage, tmp_path, line, shown):
    assert coverage(f"{line} --certify --plot floor.svg").status in (0, 1)
    drawn = (tmp_path / "floor.svg").read_text()
    assert "certified floor" in drawn
    assert shown in drawn


@pytest.mark.parametrize("flag", ["--exact", "--anytime", "--search", "--runs 9", "--tolerance 1"])
def test_options_of_other_checks_are_refused(coverage, flag):
    outcome = coverage(f"clt --certify {flag}")
    assert outcome.status == 2
    assert f"{flag.split()[0]} does not go with --certify" in outcome.err


def test_calibrating_is_offered_only_to_what_takes_a_level(coverage):
    assert "let it take its level" in coverage("mine.py:steps --n 1 --certify").out
    assert "--calibrate looks for" in coverage("clt --n 3 --certify").out
