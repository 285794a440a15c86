import numpy as np
import pytest
from scipy import special, stats
from statsmodels.stats.proportion import proportion_confint

from validation.coverage import check_coverage, search_coverage  # noqa: F401 (for the replay)


def t_interval(x):
    n = x.shape[-1]
    half = special.stdtrit(n - 1, 0.975) * x.std(axis=-1, ddof=1) / n**0.5
    return x.mean(axis=-1) - half, x.mean(axis=-1) + half


def proportion(method):
    return lambda x: proportion_confint(x.sum(axis=1).astype(int), x.shape[1], method=method)


def test_the_t_interval_fails_and_the_find_replays():
    search = search_coverage(t_interval, vectorized=True, candidates=20, value_range=(1, 5))
    cell = search.confirmation.worst
    assert (search.found, search.verdict, search.confirmation.exact) == (True, "undercovers", True)
    assert cell.coverage < 0.5
    assert cell.source.count("=") == 2
    assert cell.replay in str(search)
    assert eval(cell.replay).worst.coverage == pytest.approx(cell.coverage)


def test_a_random_procedure_is_confirmed_on_fresh_samples():
    def bootstrap(x, rng):
        return np.quantile(rng.choice(x, (100, len(x))).mean(axis=1), [0.025, 0.975])

    search = search_coverage(bootstrap, n=10, candidates=8)
    assert (search.found, search.confirmation.exact) == (True, False)
    assert search.confirmation.worst.coverage_high < 0.9


def test_the_narrow_dip_of_wilson_is_found():
    search = search_coverage(proportion("wilson"), n=40, vectorized=True, candidates=4)
    cell, ones = search.confirmation.worst, np.arange(41)
    low, high = proportion_confint(ones, 40, method="wilson")
    expected = stats.binom.pmf(ones, 40, cell.truth) @ ((low <= cell.truth) & (cell.truth <= high))
    assert cell.coverage == pytest.approx(expected)
    # The dip goes down to 0.838, and simplifying keeps four fifths of the shortfall.
    assert cell.coverage < 0.95 - 0.8 * (0.95 - 0.838)


def test_clopper_pearson_survives_where_it_is_meant_to_be_used():
    search = search_coverage(proportion("beta"), vectorized=True, candidates=20)
    assert (search.found, search.verdict) == (False, "inconclusive")
    assert "does not show it is valid" in search.brief().answer[0]
    assert search_coverage(proportion("beta"), vectorized=True, binary=False).found


def test_the_luck_of_the_search_is_not_reported():
    def exactly_95(x, rng):
        return np.where(rng.random(len(x)) < 0.95, 0, 2), 2

    assert not search_coverage(exactly_95, vectorized=True, candidates=40).found


def test_coupled_procedures_are_searched_on_coupled_data():
    def trusts_the_judge(ground, coarse):
        half = (np.log(40) / 2 / len(coarse)) ** 0.5
        return coarse.mean() - half, coarse.mean() + half

    assert search_coverage(trusts_the_judge, n=10, candidates=6).found


def test_an_anytime_search_refutes_a_fixed_n_interval():
    search = search_coverage("clt", n=50, anytime=True, first_look=10, candidates=4)
    assert search.found
    assert search.confirmation.anytime
