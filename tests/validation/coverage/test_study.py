import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from cuinference.errors import InputError
from validation.coverage import check_experiment, run_study
from validation.coverage.study.measures import Runs, differences, measure, with_errors

RUNS = 2000


def normal(rng, n=4):
    return rng.normal(1, 1, n), 1.0


def whole(x, n=4):
    """Exact."""
    return {
        "low": x.mean() - 0.98,
        "high": x.mean() + 0.98,
        "estimate": x.mean(),
        "standard_error": n**-0.5,
    }


def shifted_half(x):
    mean = x[:2].mean() + 0.3
    return {"low": mean - 1, "high": mean + 1, "estimate": mean, "standard_error": 0.5}


@pytest.fixture(scope="module")
def study():
    return run_study(normal, [whole, shifted_half], runs=RUNS)


def test_every_measure_matches_its_closed_form(study):
    error = stats.norm(0.3, 0.5**0.5)
    exact = {
        "bias": 0.3,
        "empirical_se": 0.5**0.5,
        "mean_squared_error": 0.59,
        "model_se": 0.5,
        "model_se_excess": 100 * (0.5**0.5 - 1),
        "coverage": error.cdf(1) - error.cdf(-1),
        "bias_eliminated_coverage": error.cdf(1.3) - error.cdf(-0.7),
        "mean_width": 2,
        "power": error.sf(0) + error.cdf(-2),
    }
    less_first = {
        "bias": 0.3,
        "mean_squared_error": 0.34,
        "precision_gain": -50,
        "mean_width": 0.04,
    }
    less_first |= {"coverage": exact["coverage"] - 0.95, "power": exact["power"] - 0.516}
    cell = study.cells[1]
    for found, expected in [(cell.measures, exact), (cell.differences, less_first)]:
        assert found.keys() == expected.keys()
        for name, each in found.items():
            assert each.value == pytest.approx(expected[name], abs=3 * each.standard_error + 1e-9)
    assert cell.assessment.verdict == "undercovers"


def test_the_errors_match_the_published_formulas_for_normal_estimates(study):
    first, second = (cell.measures for cell in study.cells)
    spread, coverage = second["empirical_se"].value, second["coverage"].value
    ratio = (first["empirical_se"].value / spread) ** 2
    found = {**second, "gain": study.cells[1].differences["precision_gain"]}
    for name, (formula, tolerance) in {
        "bias": (spread / RUNS**0.5, 1e-9),
        "coverage": ((coverage * (1 - coverage) / RUNS) ** 0.5, 1e-3),
        "empirical_se": (spread / (2 * RUNS - 2) ** 0.5, 0.1),
        "model_se_excess": (100 * 0.5 / spread / (2 * RUNS - 2) ** 0.5, 0.1),
        "gain": (200 * ratio * ((1 - 0.5) / (RUNS - 1)) ** 0.5, 0.1),
    }.items():
        assert found[name].standard_error == pytest.approx(formula, rel=tolerance)


def test_the_errors_match_the_spread_over_studies_with_skew_and_failures():
    rng, figures = np.random.default_rng(0), []
    for _ in range(400):
        x, both = rng.exponential(size=(500, 4)), []
        for own in (x, x[:, :3]):
            mean = np.where(rng.random(500) < 0.2, np.nan, own.mean(axis=1))
            error = own.std(axis=1) / 2
            both.append(
                measure(Runs(mean - 2 * error, mean + 2 * error, mean, error, 1 + 0 * error), 0.5)
            )
        found = [*with_errors(both[1]).values(), *with_errors(differences(*both)).values()]
        figures.append([(each.value, each.standard_error) for each in found])
    values, errors = np.transpose(figures)
    assert errors.mean(axis=1) == pytest.approx(values.std(axis=1), rel=0.12)


def test_no_method_affects_another():
    def vandal(x, rng):
        x += rng.normal(size=len(x))
        if x[0] > 1:
            raise ValueError("too large")
        return 0, np.inf

    def alone(rng):
        x, truth = normal(rng)
        return whole(x), truth

    study = run_study(normal, {"vandal": vandal, "a": whole, "b": whole}, runs=300)
    spoilt, a, b = study.cells
    assert a.measures == b.measures
    assert a.assessment.coverage == check_experiment(alone, runs=300).worst.coverage
    assert spoilt.failures == 300 - spoilt.assessment.hits == pytest.approx(150, abs=30)
    assert (a.failures, "bias" in spoilt.measures) == (0, False)
    assert f"vandal failed in {spoilt.failures} runs: ValueError: too large" in study.notes[0]


def test_frames_statsmodels_and_bare_estimates():
    x = np.array([0.0, 1, 5])
    methods = {
        "ols": lambda d: sm.OLS(d.y, d[["one"]]).fit().t_test("one"),
        "scipy": lambda d: stats.ttest_1samp(d.y, 0),
        "median": lambda d: d.y.median(),
    }
    study = run_study(lambda rng: (pd.DataFrame({"y": x, "one": 1}), 0), methods, runs=2)
    frame = study.to_frame().set_index("method")
    assert frame.bias.tolist() == pytest.approx([2, 2, 1])
    assert frame.model_se["ols"] == pytest.approx(stats.sem(x))
    assert frame.mean_width["ols"] == pytest.approx(frame.mean_width["scipy"])
    assert frame.coverage.isna().tolist() == [False, False, True]
    assert "midpoint stands in for the estimate of scipy." in str(study)


def test_the_plot_has_a_row_for_each_measure_and_a_column_for_each_other_setting():
    def scaled(rng, n, sd):
        return rng.normal(0, sd, n), 0

    study = run_study(scaled, [np.mean, np.median], {"sd": [1, 2], "n": [2, 3, 4]}, runs=20)
    axes, frame = study.plot().axes, study.to_frame()
    assert [a.get_title() for a in axes] == ["sd = 1", "sd = 2", "", ""]
    drawn = frame[(frame.sd == 2) & (frame.method == "median")][["n", "empirical_se"]]
    assert np.array_equal(axes[3].lines[1].get_xydata(), drawn)


@pytest.mark.parametrize(
    ("generate", "methods", "options", "message"),
    [
        (lambda rng: rng.random(2), [whole], {}, r"must return \(data, truth\)"),
        (lambda rng: (1, np.nan), [whole], {}, "finite number"),
        (lambda rng: 1 / 0, [whole], {}, "ZeroDivisionError while drawing"),
        (normal, [lambda x: (x, x)], {}, "4 intervals"),
        (normal, [lambda x: (1, 2, 3)], {}, "Cannot read the answer"),
        (normal, [lambda x, y: 0], {}, "missing a required argument"),
        (normal, [lambda x: 0, lambda x: 1], {}, "same name"),
        (normal, [], {}, "at least one method"),
        (normal, [whole], {"runs": 10**8}, "limit"),
    ],
)
def test_bad_input_names_the_fix(generate, methods, options, message):
    with pytest.raises(InputError, match=message):
        run_study(generate, methods, **options)


def test_estimates_that_differ_by_rounding_are_equal():
    methods = {
        name: lambda x, h=half: (x.mean() - h, x.mean() + h)
        for name, half in {"narrow": 0.3, "wide": 0.7}.items()
    }
    study = run_study(lambda rng: (rng.normal(size=5), 0), methods, runs=50)
    found = study.cells[1].differences
    assert found["mean_width"].value == pytest.approx(0.8)
    assert {found[name].value for name in ("bias", "mean_squared_error", "precision_gain")} == {0}
