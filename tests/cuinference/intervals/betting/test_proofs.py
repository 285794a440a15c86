"""Code against docs/proofs/intervals.md. Each test is quick without Numba, for `make mutate`."""

import math

import numpy as np
import pytest

from cuinference.errors import InputError
from cuinference.intervals.betting import anytime, fit, index, rounds, scale, stream
from cuinference.intervals.betting.fixed import fixed_ends
from cuinference.intervals.sample import Request, Sample
from validation.catalogue.betting import transcript
from validation.catalogue.betting.anytime import anytime_bet, index_stops_where_the_bet_does
from validation.catalogue.betting.ends import stops_where_the_bet_does
from validation.catalogue.betting.fixed import fixed_bet, tunes_on_the_past
from validation.catalogue.betting.rounds import plans_the_lemmas_rounds
from validation.catalogue.betting.samples import Case

METHODS = [(fixed_ends, fixed_bet), (anytime.anytime_ends, anytime_bet)]
SCARCE = Case(100, 25, (0.0, 0.05), failures=0.3)
CASES = [
    Case(1, 0, (0.3, 0.1), binary=False),
    Case(20, 0, (0.05, 0.0), value_range=(1.0, 5.0)),
    Case(12, 150, (0.01, 0.1), mean=0.8),
    Case(24, 50, (0.1, 0.02), mean=0.3, failures=0.5, binary=False, value_range=(-3.0, 4.0)),
    SCARCE,
]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("method", "bet"), METHODS)
def test_each_end_is_where_the_proofs_bet_stops_rejecting(method, bet, case):
    assert stops_where_the_bet_does(method, bet, case)


@pytest.mark.parametrize("case", CASES[2:])
def test_the_plan_is_lemma_1s_and_is_fixed_by_earlier_rounds(case):
    assert plans_the_lemmas_rounds(rounds.plan_rounds, case)
    assert tunes_on_the_past(rounds.plan_rounds, case)


def test_the_bet_rejects_as_stated_where_its_caps_bind():
    rng, agreed = np.random.default_rng(0), []
    for _ in range(150):
        rise, fall, pace, mean, miss = rng.random(5) ** [2, 2, 3, 2, 1]
        residuals, averages = rng.uniform(-rise, 1 + fall, (3, 2)), rng.uniform(-fall, rise, 3)
        stated = [
            transcript.Round(*r, rise, fall, pace) for r in zip(residuals, averages, strict=True)
        ]
        plan = np.array(
            [[2 * row + 2, 2 * averages[row], rise, 3 * fall, pace] for row in range(3)]
        )
        rejected = rounds.rejects(residuals.ravel(), plan, mean, -math.log(miss))
        assert rejected == transcript.fixed_rejects(stated, mean, miss)
        agreed.append(rejected)
    assert 30 < sum(agreed) < 120


@pytest.mark.parametrize("case", [Case(15, 0, (0, 0.05)), Case(8, 800, (0, 0.2), mean=0.2)])
def test_the_index_is_where_the_proofs_bet_stops_rejecting(case):
    assert index_stops_where_the_bet_does(index.new_index_state, case)


def test_the_path_holds_the_ends_after_each_row():
    case = Case(8, 12, (0.3, 0.1), value_range=(1.0, 5.0))
    sample = case.sample
    path = np.transpose(anytime.anytime_path(sample, case.request))
    for stop in (1, 11, 20):
        ends = anytime.anytime_ends(
            Sample(sample.ground[:stop], sample.coarse[:stop]), case.request
        )
        assert tuple(path[stop - 1]) == (ends.low, ends.high)


def test_a_stream_holds_the_wealth_of_theorem_2_at_its_bound():
    sample, state = Case(25, 120, (0, 0), failures=0.4).sample, stream.new_stream(0.1, 6)
    for row in zip(sample.ground, sample.coarse, strict=True):
        bound = stream.observe(state, *row)
    gains = transcript.anytime_gains(sample.ground, sample.coarse, 6)[-1]
    wealth = 0.1 * stream.WEIGHTS * np.exp(gains - 25 * np.log(bound + stream.CUSHIONS))
    assert bound > 0
    assert state[stream.WEALTH : stream.STACK] == pytest.approx(wealth, rel=1e-9, abs=0)


def test_the_mixture_is_a_distribution_over_the_stated_cushions():
    assert stream.CUSHIONS.tolist() == [2.0**power for power in range(-10, 19)]
    assert stream.WEIGHTS.min() > 0
    assert stream.WEIGHTS.sum() == pytest.approx(1, abs=1e-15)


def test_ends_move_outward_by_the_margin_and_stay_in_the_range():
    request = Request(1, 5, 0.1, 0.1)
    low, high = scale.in_units(np.array([0.25, 0.5]), request)
    assert (2 - low, high - 3) == pytest.approx((4e-9, 4e-9), rel=1e-5)
    assert scale.in_units(np.zeros(2), request) == (1, 5)
    assert scale.in_units(np.full(2, 1.5), request) == pytest.approx((5, 1))


def test_ends_move_outward_where_floats_are_too_coarse_for_the_margin():
    low, high = scale.in_units(np.array([0.25, 0.5]), Request(1e15, 1e15 + 4, 0.1, 0.1))
    assert (low - 1e15, high - 1e15) == (0.875, 2.125)


def test_the_index_moves_outward_by_the_margin_and_stays_in_the_range():
    state = index.new_index_state(1.0, 0.5)
    assert index.update_index(state, 1.0, math.nan) == 1
    for _ in range(12):
        found = index.update_index(state, 0.0, math.nan)
    assert found - (1 - state[stream.BOUND]) == pytest.approx(1e-9, rel=1e-5)


def test_a_range_too_wide_for_floats_is_refused():
    with pytest.raises(InputError):
        scale.both_ways(np.zeros(1), Request(-1e308, 1e308, 0.1, 0.1))


def test_coarse_scores_are_clipped_by_a_fixed_map():
    clipped = scale.tamed(np.array([-1e300, -2.0, np.nan, 1e300]))
    np.testing.assert_array_equal(clipped, [-1e100, -2, np.nan, 1e100])


def test_the_worth_of_a_judge_follows_the_root_n_rate():
    bounds, plain = np.array([0.4, 0.3]), np.array([0.2, 0.2])
    for misses, ratio in (((0.1, 0.1), 2), ((0.1, 0), 3), ((0, 0.1), 1.5)):
        worth = scale.extra_labels(10, 0.5, bounds, plain, Request(0, 1, *misses))
        assert worth == pytest.approx(10 * (ratio**2 - 1))
    for pair in ((np.full(2, 0.5), plain), (plain, np.full(2, 0.5))):
        assert scale.extra_labels(10, 0.5, *pair, Request(0, 1, 0.1, 0.1)) is None


@pytest.mark.parametrize("method", [fixed_ends, anytime.anytime_ends])
@pytest.mark.parametrize("misses", [(0.1, 0.0), (0.0, 0.1), (0.1, 0.1)])
def test_the_estimate_and_the_judges_worth_are_in_the_datas_units(method, misses):
    case = Case(10, 10, misses, binary=False, value_range=(1.0, 5.0))
    sample = case.sample
    alone = method(Sample(sample.ground, np.full(20, np.nan)), case.request)
    assert alone.estimate == pytest.approx(np.nanmean(sample.ground))
    assert alone.extra_labels is None
    ends = method(sample, case.request)

    def width(found):
        sides = ends.estimate - found.low, found.high - ends.estimate
        return np.dot(sides, np.sign(misses))

    assert ends.extra_labels == pytest.approx(
        10 * ((width(alone) / width(ends)) ** 2 - 1), abs=1e-5
    )


@pytest.mark.parametrize("label", [0.0, 1.0])
def test_the_fixed_interval_is_widened_to_hold_its_estimate(label):
    ground = np.abs(label - np.array([1.0, 1, 1, 0, 1, 1]))
    ends = fixed_ends(Sample(ground, np.full(6, np.nan)), Request(0, 1, 0.999, 0.999, rng=1))
    assert ends.estimate in (ends.low, ends.high)
    assert ends.low <= ends.estimate <= ends.high


def test_ends_that_have_crossed_are_put_in_order():
    sample, request = (
        Sample(np.repeat([0.0, 1.0], [8, 30]), np.full(38, np.nan)),
        Request(0, 1, 0.3, 0.3),
    )
    ends, (lows, highs) = (
        anytime.anytime_ends(sample, request),
        anytime.anytime_path(sample, request),
    )
    assert ends.low < ends.high
    assert (lows[-1], highs[-1]) == (ends.low, ends.high)
    assert anytime_bet(sample.ground, sample.coarse, 0.3, 0)(ends.high - 1e-6)


def test_a_miss_probability_that_rounds_to_1_still_gives_an_end():
    low = rounds.low_end(
        np.full(3, 0.6), np.full(3, np.nan), np.zeros(0), 1.0, np.zeros(fit.FIT_SIZE)
    )
    assert 0.59 < low < 0.6


@pytest.mark.parametrize("lost", [[0.0, 1.0], [-1e-9, -1e-9]])
def test_a_ruined_bet_never_rejects(lost):
    """Rounding could leave two brackets just under 0. Their product is no wealth."""
    residuals = np.r_[lost, np.ones(40)]
    plan = np.array([[stop, 0, 0, 0, 0] for stop in range(2, 43)], dtype=float)
    assert not rounds.rejects(residuals, plan, 2.0**-10, 3.0)


def test_the_bound_moves_rightly_after_a_bet_is_written_off():
    state, ground = stream.new_stream(0.1, 0), np.ones(15)
    state[stream.WEALTH] = 0
    for label in ground:
        bound = stream.observe(state, label, math.nan)
    assert bound > 0.5
    assert anytime_bet(ground, np.full(15, np.nan), 0.1, 0)(bound - 1e-9)
