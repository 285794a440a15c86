import json

import numpy as np
import pytest
from scipy.stats import binom

from cuinference import InputError, load_instance
from theory import own_bound
from theory.bounds.problems import problem_of
from validation import run_bandits
from validation.bound_checks import Outcomes, check_bounds

THREE = load_instance("three-arms")
PROBLEM = problem_of(THREE, None, None, None)


def verdict(bound, values, *, on_average=True, delta=0.1, **known):
    outcomes = {"a": Outcomes(np.array(values, dtype=float), False, **known)}
    [check] = check_bounds([own_bound(bound, on_average=on_average)], PROBLEM, delta, outcomes)
    return check.verdict


@pytest.mark.parametrize(
    ("bound", "chance", "on_average"),
    [
        ("b <= 0.8", 0.8, True),
        ("b <= 0.1", 0.1, True),
        ("b >= 0.1", 0.1, True),
        ("0.5", 0.1, False),
    ],
)
def test_a_bound_that_holds_exactly_is_seldom_called_violated(bound, chance, on_average):
    """By enumeration, on outcomes of 0 or 1. Four standard errors fail this by far."""
    runs = 20
    samples = ([1] * k + [0] * (runs - k) for k in range(runs + 1))
    alarms = [verdict(bound, each, on_average=on_average, most=1) == "violated" for each in samples]
    assert binom.pmf(np.flatnonzero(alarms), runs, chance).sum() <= 0.001


def test_the_test_of_a_mean_is_as_strong_as_a_valid_one_can_be():
    edge = 0.001 ** (1 / 40)  # A law with this mean gives forty 1s with probability 0.001.
    assert verdict(f"{edge * 0.999}", [1] * 40) == "violated"
    assert verdict(f"{edge * 1.001}", [1] * 40) == "undecided"
    assert verdict("1", [1] * 40) == "consistent"
    assert verdict(f"b >= {1.001 - edge}", [0] * 40, most=1) == "violated"


def test_the_error_rate_is_shared_among_the_checks():
    bound = own_bound(f"{0.001 ** (1 / 40) * 0.999}", on_average=True)
    outcomes = dict.fromkeys("ab", Outcomes(np.ones(40), False))
    assert {c.verdict for c in check_bounds([bound], PROBLEM, 0.1, outcomes)} == {"undecided"}


def test_no_runs_refute_a_lower_bound_on_an_unbounded_mean_or_on_capped_runs():
    assert verdict("b >= 100", [1] * 1000) == "undecided"
    assert verdict("b >= 100", [1] * 50, on_average=False) == "violated"
    assert verdict("b >= 100", [1] * 50, on_average=False, cut_short=50) == "consistent"


def test_costs_are_checked_run_by_run_for_the_algorithms_covered():
    bounds = [own_bound("5000", name="mine", covers="iise"), own_bound("1e9", covers="se")]
    study = run_bandits(THREE, bounds=bounds, runs=40, skip_checks=True)
    mine, loose = (check for check in study.bound_checks if check.own)
    assert mine.runs_beyond == (study.results[0].costs > 5000).sum() > 4
    assert study.results[0].costs.mean() == pytest.approx(study.results[0].mean_cost)
    assert (mine.verdict, loose.algorithm, loose.verdict) == ("violated", "se", "consistent")
    assert study.failures == (str(mine),)
    with pytest.raises(InputError, match="covers 'iise', which is not among"):
        run_bandits(THREE, ["se"], bounds=bounds)


@pytest.mark.parametrize(
    ("bound", "status", "opening"),
    [
        ("sum(gap)", 1, "cuucb violates your bound yours"),
        ("0.45*horizon*max(gap)", 3, "These runs cannot tell"),
        ("1/0", 3, "Your bound yours does not apply"),
        ("horizon*max(gap)", 0, "The runs of cuucb are consistent"),
    ],
)
def test_run_leads_with_the_verdict_and_exits_by_it(cli, bound, status, opening):
    quick = "--horizon", 300, "--runs", 10, "--workers", 1, "--skip-checks"
    done = cli("run", "xstest", "--bound", bound, "--covers", "cuucb", *quick)
    assert (done.status, done.out[: len(opening)]) == (status, opening)


def test_bounds_takes_a_function_from_a_file_into_a_sweep_and_its_plot(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def root(horizon):\n    return horizon ** 0.5\n")
    own, plot = ("--bound", f"{tmp_path}/mine.py:root"), tmp_path / "sweep.svg"
    done = cli("bounds", "xstest", "--sweep", "horizon=1e2..1e4/2", *own, "--plot", plot, "--json")
    points = json.loads(done.out)["sweep"]
    assert [(point["value"], point["bounds"]["root"]) for point in points] == [
        (100, 10),
        (1e4, 100),
    ]
    assert "root (unproved)" in plot.read_text()


@pytest.mark.parametrize(
    "options",
    [
        "--sweep horizon",
        "--sweep delta=0.1 --least horizon",
        "--target 1",
        "--covers ucb",
        "--least horizon --target 1 --plot p.png",
        "--sweep ground-fraction=0.5 --ground-fraction 0.2",
    ],
)
def test_options_that_would_do_nothing_are_refused(cli, options):
    assert cli("bounds", "xstest", *options.split()).status == 2
