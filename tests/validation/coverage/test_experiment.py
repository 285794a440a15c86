import functools
import random
import time
import tracemalloc
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from cuinference import mean_interval
from cuinference.errors import InputError
from validation import verdicts
from validation.coverage import check_coverage, check_experiment
from validation.coverage.grid import parse_axes
from validation.engine import Engine

X = np.array([0.1, 0.9, 0.4, 0.6, 0.3])
T = stats.ttest_1samp(X, 0)
T_90 = tuple(T.confidence_interval(0.9))
FIT = sm.OLS(X, np.ones(5)).fit()


def covering(rng, share=0.95):
    return (0 if rng.random() < share else 2), 3, 1


def several(rng, shares=(0.95, 0.95, 0.95)):
    return np.where(rng.random(len(shares)) < shares, 0, 2), 3, 1


def one_cell(experiment, grid=None, **options):
    (cell,) = check_experiment(experiment, grid, **options).cells
    return cell


def test_a_truth_that_differs_by_run_is_followed():
    def shifted(rng):
        truth = 100 * rng.normal()
        estimate = truth + rng.normal(0.5)
        return estimate - 2, estimate + 2, truth

    cell = one_cell(shifted, runs=20_000)
    assert cell.coverage_low <= stats.norm.cdf(1.5) - stats.norm.cdf(-2.5) <= cell.coverage_high
    assert cell.too_low == pytest.approx(stats.norm.cdf(-2.5), abs=0.002)
    assert cell.bias == pytest.approx(0.5, abs=3 * cell.bias_error)
    assert np.isnan(cell.truth)
    assert cell.examples.mean() == pytest.approx(0.5, abs=0.25)


def test_every_run_is_counted_once_and_none_is_repeated():
    drawn = []

    def logged(rng):
        drawn.append(rng.random())
        return drawn[-1], np.inf, 0.7

    cell = one_cell(logged, runs=2345)
    runs = np.array(drawn[-2345:])
    assert (cell.coverage, len(set(runs))) == ((runs <= 0.7).mean(), 2345)
    assert (cell.truth, cell.mean_width) == (0.7, np.inf)


@pytest.mark.parametrize(
    "answer",
    [
        (*T_90, 0.5),
        [*T_90, np.float32(0.5)],
        np.array([*T_90, 0.5]),
        (np.array([T_90[0]]), np.array(T_90[1]), 0.5),
        (T_90, 0.5),
        (T, 0.5),
        (T.confidence_interval(0.9), 0.5),
        (FIT, 0.5),
        (FIT.t_test([1]), 0.5),
        (FIT.conf_int(0.1), [0.5]),
        (mean_interval(X, method="clt", confidence_level=0.9), 0.5),
        {"truth": 0.5, "high": T_90[1], "low": T_90[0]},
        pd.Series({"truth": 0.5, "high": T_90[1], "low": T_90[0]}),
        pd.DataFrame([{"truth": 0.5, "high": T_90[1], "low": T_90[0]}]),
        namedtuple("Run", "truth low high")(0.5, *T_90),
    ],
    ids=range(15),
)
def test_answers_are_read_in_the_forms_that_libraries_give(answer):
    cell = one_cell(lambda rng: answer, confidence_level=0.9, runs=2)
    ours = answer[0] if type(answer) is tuple and hasattr(answer[0], "guarantee") else None
    assert cell.examples[0] == pytest.approx((ours.low, ours.high) if ours else T_90)
    assert (cell.truth, cell.coverage) == (0.5, 1)


def test_failures_count_as_misses_and_are_shown():
    def flaky(rng):
        answers = [(np.nan, 1, 0), (1, -1, 0), (-1, 1, np.nan), (0, np.inf, np.inf), None]
        return [*answers, *[(-1, 1, 0)] * 4][rng.integers(10)]

    result = check_experiment(flaky, runs=2000)
    cell = result.worst
    assert cell.failures == round(2000 * (1 - cell.coverage)) == pytest.approx(1200, abs=70)
    assert (cell.mean_width, cell.truth) == (2, 0)
    for kind in ("IndexError", "test_experiment.py", "end was NaN", "above high", "truth was NaN"):
        assert kind in result.notes[0]
    assert str(check_experiment(lambda rng: 1 / 0, runs=5)).startswith("Every call of")


def test_several_intervals_get_marginal_and_simultaneous_coverage():
    grid = [{"shares": (0.98, 0.96, 0.97)}]
    each = check_experiment(several, grid, runs=8000)
    jointly = check_experiment(several, grid, simultaneous=True, runs=1000)
    assert [cell.part for cell in each.cells] == ["[0]", "[1]", "[2]", "all at once"]
    for cell, exact in zip(each.cells, [0.98, 0.96, 0.97, 0.98 * 0.96 * 0.97], strict=True):
        assert cell.coverage == pytest.approx(exact, abs=3 * (exact * (1 - exact) / 8000) ** 0.5)
    assert [cell.verdict for cell in each.cells] == ["covers"] * 3 + [None]
    assert (each.verdict, each.worst.part) == ("covers", "[1]")
    assert [cell.verdict for cell in jointly.cells] == [None] * 3 + ["undercovers"]


def test_arrays_are_read_as_lists_are():
    def vectors(rng, form):
        low, truth = rng.normal(size=(2, 3))
        return form(low), 1, form(truth)

    cells = check_experiment(vectors, {"form": [np.array, list]}, runs=50).cells
    figures = [(cell.coverage, cell.failures, cell.too_low, cell.too_high) for cell in cells]
    assert figures[:4] == figures[4:]
    assert len(set(figures)) == 4


def test_named_intervals_meet_their_truths_by_name():
    ends = pd.DataFrame([[0, 1], [10, 11]], index=["const", "x"])

    def fitted(rng):
        return (np.nan, np.nan, 0) if rng.random() < 0.5 else (ends, {"x": 10.5, "const": 2})

    const, x, both = check_experiment(fitted, runs=200).cells
    assert (const.part, const.truth, const.coverage, both.coverage) == ("const", 2, 0, 0)
    assert (x.truth, x.coverage + x.failure_rate) == (10.5, 1)
    assert 70 < x.failures < 130


def test_the_shares_of_the_error_rate_add_up_to_it(monkeypatch):
    shares, assess = [], verdicts.assess
    monkeypatch.setattr(
        verdicts,
        "assess",
        lambda *a, **k: shares.append(k["cells"] * k["looks"]) or assess(*a, **k),
    )
    result = check_experiment(several, {"shares": [(0.5,), (0.5, 0.5, 0.5)]}, max_runs=4000)
    spent = [3 / share for share, c in zip(shares[-5:], result.cells, strict=True) if c.verdict]
    assert sum(spent) == pytest.approx(1)
    assert set(shares) == {6, 18}


def test_a_point_runs_until_all_its_intervals_are_settled():
    result = check_experiment(several, [{"shares": (0.5, 0.96)}])
    assert [cell.verdict for cell in result.cells] == ["undercovers", "covers", None]
    assert result.worst.runs > 1000


@pytest.mark.parametrize(
    "grid",
    [
        {"n": np.array([5, 9]), "share": (0.5, 1), "law": stats.t(3)},
        {"n": range(5, 10, 4), "share": pd.Series([0.5, 1]), "law": [stats.t(3)]},
        ({"n": n, "share": s, "law": stats.t(3)} for n in (5, 9) for s in (0.5, 1)),
        pd.DataFrame({"n": [5, 5, 9, 9], "share": [0.5, 1] * 2, "law": [stats.t(3)] * 4}),
    ],
)
def test_a_grid_comes_in_any_form_and_back_as_a_frame(grid):
    result = check_experiment(lambda rng, n, share, law: covering(rng, share), grid, runs=400)
    frame = result.to_frame()
    assert frame[["n", "share"]].to_numpy().tolist() == [[5, 0.5], [5, 1], [9, 0.5], [9, 1]]
    assert frame.coverage.tolist() == pytest.approx(frame.share.tolist(), abs=0.07)
    assert result.to_dict()["cells"][0]["parameters"] == {"n": 5, "share": 0.5, "law": "t(3)"}
    assert "the_same_law" in result.replay()


def test_a_parameter_gives_way_to_a_figure_of_its_name():
    result = check_experiment(lambda rng, bias: (bias, bias + 2, 0), {"bias": [3]}, runs=2)
    assert result.to_frame()[["bias (parameter)", "bias"]].to_numpy().tolist() == [[3, 4]]


def test_a_grid_in_text_has_the_types_that_were_typed():
    axes = parse_axes(["n=10,1e3", "n=2..4/2", "sd=1.0,0..1/3", "kind=HC3,true,none,-2"])
    assert repr(axes) == repr(
        {"n": [10, 1000, 2, 4], "sd": [1.0, 0.0, 0.5, 1.0], "kind": ["HC3", True, None, -2]}
    )


def test_only_confidence_level_is_filled_in():
    def widths(rng, alpha=2, confidence_level=0.5):
        return 0, alpha + confidence_level, 0

    assert one_cell(widths, confidence_level=0.75, runs=1).mean_width == 2.75
    assert one_cell(functools.partial(widths, confidence_level=0.25), runs=1).mean_width == 2.25


def test_a_point_replays_alone():
    result = check_experiment(covering, {"share": [0.99, 0.93]}, seed=4)
    again = eval(result.worst.replay).worst
    assert result.worst.runs > 1000
    assert (again.coverage, again.verdict) == (result.worst.coverage, "undercovers")


def test_global_randomness_is_seeded_and_restored():
    def old_style(rng):
        return np.random.random() + random.random(), np.inf, 1  # noqa: NPY002

    before = random.getstate()
    first, second = (check_experiment(old_style, runs=1000) for _ in range(2))
    assert (first.to_dict(), random.getstate()) == (second.to_dict(), before)
    assert first.worst.coverage == pytest.approx(0.5, abs=0.05)
    assert first.notes[0].startswith("'undercovers'")


def test_randomness_of_its_own_is_told_and_kept_from_workers_and_checkpoints(tmp_path):
    own, engine = np.random.default_rng(0), Engine(checkpoints=tmp_path)
    kept = check_experiment(lambda rng: (own.random(), 2, rng.random()), runs=5, engine=engine)
    seeded = check_experiment(lambda rng: covering(np.random.default_rng(0)), runs=5, engine=engine)
    assert "ran in one process" in kept.notes[0]
    assert "every run is the same" in seeded.notes[0]
    assert not any(tmp_path.iterdir())


def test_checkpoints_are_reused_until_the_experiment_changes(tmp_path):
    def files_after(share):
        result = check_experiment(
            covering, {"share": share}, runs=250, engine=Engine(1, None, tmp_path)
        )
        assert result.to_dict() == check_experiment(covering, {"share": share}, runs=250).to_dict()
        return len(list(tmp_path.iterdir()))

    assert [files_after(share) for share in (0.5, 0.5, 0.6)] == [2, 2, 4]


def test_memory_does_not_grow_with_the_runs():
    peaks = []
    for runs in (2000, 2000, 8000):
        tracemalloc.start()
        check_experiment(covering, runs=runs)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 6000 * 4  # Half a float for each further run.


def test_a_call_that_hangs_is_a_failure():
    def stubborn(rng, share):
        while rng.random() < share or share == 1:
            try:
                time.sleep(1000)
            except Exception:
                continue
        return 0, 1, 0.5

    result = check_experiment(stubborn, {"share": 0.05}, runs=40, timeout=0.1)
    assert 0 < result.worst.failures < 10
    assert "no answer in 0.1 s (test_experiment.py, line" in str(result.notes)
    with pytest.raises(InputError, match="5 times in a row"):
        check_experiment(stubborn, {"share": 1}, timeout=0.01)
    with pytest.raises(InputError, match="5 times in a row"):
        check_coverage(lambda x: time.sleep(1000), timeout=0.01)


@pytest.mark.parametrize(
    ("experiment", "options", "message"),
    [
        (lambda rng: (0, 1), {}, r"not \(low, high, truth\)"),
        (lambda rng: ([0, 0], [1, 1]), {}, "shapes"),
        (lambda rng: T, {}, r"not \(low, high, truth\)"),
        (lambda rng: ("a", "b", 0), {}, "not all numbers"),
        (lambda rng: (pd.Series({"a": 0}), 1, {"b": 0}), {}, "the name 'a'"),
        (lambda rng: (np.zeros(rng.integers(1, 4)), 1, 0), {}, "same ones in every run"),
        (lambda rng, n: (0, 1, 0), {}, "missing a required argument: 'n'"),
        (covering, {"grid": {"shore": [1]}}, "shore"),
        (covering, {"grid": [0.5, 0.9]}, "dict of lists"),
        (covering, {"grid": {"share": []}}, "grid is empty"),
        (covering, {"grid": dict.fromkeys("abc", range(1000))}, "limit"),
        (covering, {"grid": {"confidence_level": [0.9]}}, "out of the grid"),
        (covering, {"timeout": 0}, "above 0"),
        (3, {}, "must be a function"),
    ],
)
def test_bad_input_names_the_fix(experiment, options, message):
    with pytest.raises(InputError, match=message):
        check_experiment(experiment, **options)


def test_a_bias_says_whose_it_is():
    ends = {"low": 0, "high": 4, "truth": 1}
    plain = check_experiment(lambda rng: ends, runs=20)
    estimated = check_experiment(lambda rng: ends | {"estimate": 1}, runs=20)
    assert (plain.worst.bias, estimated.worst.bias) == (1, 0)
    assert "bias of the midpoint" in str(plain)
    assert "midpoint" not in str(estimated)
