"""Exact certificates, against published figures and against sums made here."""

import functools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from scipy.special import betaincinv, ndtri

from cuinference import InputError
from validation.coverage import certify_coverage, check_coverage
from validation.coverage.certify import boxes
from validation.coverage.certify.ranges import read_range


@pytest.fixture(autouse=True)
def coarse_start(monkeypatch):
    """No plot is drawn here, and a coarse first grid leaves more for the search to get right."""
    monkeypatch.setattr(boxes, "_FIRST_CUTS", 16)
    monkeypatch.setattr(boxes, "_FIRST_CUTS_IN_A_PLANE", (8, 8))


def wilson(x, alpha=0.05):
    k, n, z = x.sum(axis=-1), x.shape[-1], ndtri(1 - alpha / 2)
    half = z * np.sqrt(k * (n - k) / n + z * z / 4)
    return (k + z * z / 2 - half) / (n + z * z), (k + z * z / 2 + half) / (n + z * z)


def clopper_pearson(x, alpha=0.05):
    k, n = x.sum(), len(x)
    low = betaincinv(k, n - k + 1, alpha / 2) if k else 0
    return low, betaincinv(k + 1, n - k, 1 - alpha / 2) if k < n else 1


def newcombe(x, y, alpha=0.05):
    a, b, (l1, u1), (l2, u2) = x.mean(-1), y.mean(-1), wilson(x, alpha), wilson(y, alpha)
    return a - b - np.hypot(a - l1, u2 - b), a - b + np.hypot(u1 - a, b - l2)


def around(truth):
    def interval(x, y):
        centre = truth((x.sum() + 1) / (len(x) + 2), (y.sum() + 1) / (len(y) + 2))
        return centre / 3, centre * 3

    return interval


def coverage(procedure, sizes, point, truth):
    covering = []
    for counts in np.ndindex(*np.add(sizes, 1)):
        low, high = procedure(
            *(1.0 * (np.arange(n) < k) for n, k in zip(sizes, counts, strict=True))
        )
        if low - 1e-14 <= truth <= high + 1e-14:
            covering.append(counts)
    return stats.binom.pmf(np.reshape(covering, (-1, len(sizes))), sizes, point).prod(axis=1).sum()


def by_count(*intervals):
    return lambda x: intervals[int(x.sum())]


@pytest.mark.parametrize(
    ("procedure", "least", "at", "verdict"),
    [(wilson, 0.837548, 0.003539, "undercovers"), (clopper_pearson, 0.950767, 0.0717, "covers")],
)
def test_known_least_coverages(procedure, least, at, verdict):
    result = certify_coverage(procedure, "bernoulli:0..1", n=50)
    (found,) = result.certificates
    assert round(found.worst_low, 6) == round(found.worst_high, 6) == least
    assert (found.at, found.verdict) == (pytest.approx(at, abs=1e-6), verdict)
    assert found.worst_low <= coverage(procedure, [50], found.at, found.at) <= found.worst_high
    assert (found.exact, result.error_rate) == (True, 0)


def test_a_least_coverage_that_is_only_a_limit():
    # Below 0.3 only a count of 0 covers. At 0.3 itself both do.
    found = certify_coverage(by_count((0, 1), (0.3, 1)), n=1).worst
    assert found.worst_low <= 0.7 < found.worst_high < 0.7 + 1e-7
    assert 0.3 - 1e-7 < found.at < 0.3


def test_closed_ends_leave_no_gap_and_a_tiny_gap_is_found():
    touching = certify_coverage(by_count((0, 0.5), (0.5, 1)), n=1).worst
    assert touching.worst_low == pytest.approx(0.5, abs=1e-7)
    apart = certify_coverage(by_count((0, 0.5), (0.5 + 1e-12, 1)), n=1).worst
    assert apart.worst_high < 1e-9
    assert 0.5 < apart.at < 0.5 + 1e-12


def test_an_end_of_the_range_counts_and_what_lies_beyond_does_not():
    procedure = by_count((0, 1), (0.3, 1))
    assert certify_coverage(procedure, "bernoulli:0.3..1", n=1).worst.worst_low > 1 - 1e-12
    assert certify_coverage(procedure, "bernoulli:0..0.2", n=1).worst.at == pytest.approx(0.2)


@pytest.mark.parametrize("failure", [(np.nan, 1), (1, 0), (np.inf, np.inf), None])
def test_a_failure_misses_and_the_least_coverage_may_lie_between_ends(failure):
    found = certify_coverage(by_count((0, 1), failure, (0, 1), (0, 1)), n=3).worst
    assert found.worst_low <= 5 / 9 <= found.worst_high < found.worst_low + 1e-7
    assert found.at == pytest.approx(1 / 3, abs=1e-3)
    assert (found.failure is None) == (failure == (np.inf, np.inf))


def test_one_bad_sample_does_not_fail_its_batch():
    def interval(x):
        if (x.sum(axis=1) == 1).any():
            raise ValueError("one")
        return np.zeros(len(x)), 1

    found = certify_coverage(interval, n=3, vectorized=True).worst
    assert found.worst_low == pytest.approx(5 / 9)
    assert "ValueError: one" in found.failure


@pytest.mark.parametrize(("shift", "verdict"), [(1e-13, "covers"), (-1e-13, "undercovers")])
@pytest.mark.parametrize("side", [0, 1])
def test_a_one_sided_limit_is_judged_with_no_tolerance(shift, verdict, side):
    def limit(x):
        low, high = clopper_pearson(x, 0.1)
        return (
            (-np.inf, min(high + shift, 1) if high < 1 else 1)
            if side
            else (low and low - shift, np.inf)
        )

    result = certify_coverage(limit, n=20)
    assert result.verdict == verdict
    assert result.worst.worst_low == pytest.approx(0.95, abs=1e-10)
    low, high = map(float, result.summary().rows[0][2].strip("[]").split(","))
    assert low >= 0.95 if verdict == "covers" else high < 0.95


def test_the_margin_is_above_the_rounding_at_the_largest_n():
    n, p = 5000, 0.3125
    table = boxes.Table(None, (n,), read_range("bernoulli:0..1", "mean"))
    chances = table.chances(np.array([[p]]))[0]
    for k in range(600, 2700, 200):
        exact = math.comb(n, k) * Fraction(p) ** k * Fraction(1 - p) ** (n - k)
        assert chances[k] == pytest.approx(float(exact), rel=boxes.MARGIN / 10, abs=0)


def test_a_spent_budget_widens_the_bracket_and_keeps_it_true(monkeypatch):
    monkeypatch.setattr(boxes, "_MOST_TERMS", 0)
    found = certify_coverage(wilson, n=50).worst
    assert found.worst_low < 0.837547 < 0.83755 < found.worst_high


def test_newcombes_difference():
    on = "bernoulli:0.1..0.9,0.1..0.9"
    found = certify_coverage(newcombe, on, n=(10, 15), vectorized=True).worst
    assert found.worst_high - 1e-4 < found.worst_low <= 0.91437
    there = coverage(newcombe, [10, 15], found.at, found.at[0] - found.at[1])
    assert found.worst_low <= there <= found.worst_high
    assert (found.n, found.estimand) == ((10, 15), "difference")


@pytest.mark.parametrize(
    ("estimand", "truth"),
    [("ratio", lambda a, b: a / b), ("odds-ratio", lambda a, b: a / (1 - a) * (1 - b) / b)],
)
@pytest.mark.parametrize("second", ["0.2..0.7", "0.4"])
def test_ratios(estimand, truth, second):
    on = f"bernoulli:0.1..0.8,{second}"
    found = certify_coverage(around(truth), on, n="2:3", estimand=estimand).worst
    at = found.bracket.at
    assert coverage(around(truth), [2, 3], at, truth(*at)) <= found.worst_high
    assert found.worst_high < found.worst_low + 1e-3
    for point in found.span.grid(25):
        assert found.worst_low <= coverage(around(truth), [2, 3], point, truth(*point))


def test_a_thin_diagonal_gap_is_found():
    def interval(x, y):
        return (-1, 0.123) if x.sum() else (0.123 + 1e-10, 1)

    found = certify_coverage(interval, "bernoulli:0.4..0.6,0.4..0.6", n=1).worst
    assert found.worst_high < 1e-9


def test_it_agrees_with_the_exact_check_on_our_own_method():
    found = certify_coverage("clt", "bernoulli:0.2..0.6", n=6).worst
    there = check_coverage("clt", stats.bernoulli(found.at), n=6, exact=True).worst.coverage
    assert found.worst_low <= there <= found.worst_high


def test_a_function_that_needs_whole_numbers_gets_them():
    found = certify_coverage(lambda x: (0, [0.5, 1][x.sum()]), n=1).worst
    assert found.worst_low == pytest.approx(0.5)


def rarely_random(x, rng):
    return (2, 3) if rng.random() < 1e-9 else (-1, 1)


def globally_random(x):
    return (2, 3) if np.random.random() < 1e-9 else (-1, 1)  # noqa: NPY002


def in_one_order(x):
    return (2, 3) if x.tolist() == [0, 1, 1, 0, 1, 0, 0, 1, 0, 1] else (-1, 1)


def beside_a_huge_end(x):
    return -x[0], 1e99


@pytest.mark.parametrize(
    "procedure", [rarely_random, globally_random, in_one_order, beside_a_huge_end]
)
def test_what_counts_do_not_settle_is_simulated(procedure):
    result = certify_coverage(procedure, n=10, at_least=0.3, max_runs=20_000)
    assert not result.worst.exact
    assert result.error_rate == 0.001
    assert "random or depends on the order" in str(result.summary().notes)


def test_rounding_that_depends_on_the_order_is_let_pass():
    def summed(x):
        mean = sum(x / 7 + 0.1) - 0.7
        return mean - 3 / 7, mean + 3 / 7  # The low end for three ones is 0 but for rounding.

    assert len({summed(np.roll([1, 1, 1, 0, 0, 0, 0], k))[0] for k in range(7)}) > 1
    assert certify_coverage(summed, n=7).worst.exact


def test_two_samples_that_counts_do_not_settle_are_refused():
    with pytest.raises(InputError, match="depends on the order"):
        certify_coverage(lambda x, y: (-y[0], 1), "bernoulli:0..1,0..1", n=12)


def test_calibration_reports_a_level_that_is_certified_and_its_cost():
    options = {"on": "bernoulli:0.1..0.9", "n": 20, "vectorized": True}
    found = certify_coverage(wilson, calibrate=True, **options).worst
    at_level = functools.partial(wilson, alpha=1 - found.level)
    assert found.level > 0.95
    assert certify_coverage(at_level, **options).verdict == found.verdict == "covers"
    samples = 1.0 * (np.arange(20) < np.arange(21)[:, None])
    weights = stats.binom.pmf(np.arange(21), 20, np.linspace(0.1, 0.9, 400)[:, None]).mean(axis=0)
    new, old = (np.ptp(f(samples), axis=0) @ weights for f in (at_level, wilson))
    assert (found.cost.width, found.cost.width_ratio) == pytest.approx((new, new / old))


def test_calibration_narrows_what_is_conservative():
    found = certify_coverage(clopper_pearson, n=5, calibrate=True).worst
    assert found.verdict == "covers"
    assert found.level < 0.95
    assert found.cost.width_ratio < 1


def test_calibration_does_not_assume_that_coverage_rises_with_the_level():
    def erratic(x, alpha):
        return (0, 1) if 0.01 < alpha < 0.013 or 0.02 < alpha < 0.021 else (2, 3)

    found = certify_coverage(erratic, n=2, calibrate=True).worst
    assert found.verdict == "covers"
    assert erratic(None, 1 - found.level) == (0, 1)


def test_calibration_says_when_no_level_will_do():
    result = certify_coverage(lambda x, alpha: (x.mean(), x.mean()), n=2, calibrate=True)
    assert result.verdict == "undercovers"
    assert "not certified" in str(result)


def test_a_failure_names_its_count():
    def gap(x):
        return (np.nan if x.sum() == 3 else 0), 1

    [found] = certify_coverage(gap, "bernoulli:0..1", n=7).certificates
    assert found.failure == "an end was NaN, on 3 ones among 7 scores"
