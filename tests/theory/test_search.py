import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from theory.search import Ladder, round_up

RUNGS = [n / 10_000 for n in range(100, 1000)] + [n / 1000 for n in range(100, 1001)]


def test_a_ladder_tries_every_number_of_three_digits_in_order():
    tried = []
    assert Ladder(0.01, 1).least(tried.append, monotone=False) is None
    assert tried == RUNGS
    assert len(Ladder(0.01, 1)) == len(RUNGS)


@pytest.mark.parametrize("first", [0.001, 0.01, 0.01234, 0.0999, 0.09991, 0.5, 1, 1.001])
def test_bisection_finds_the_rung_that_a_scan_does(first):
    expected = next((rung for rung in RUNGS if rung >= first), None)
    assert Ladder(0.01, 1).least(lambda x: x >= first, monotone=True) == expected


@pytest.mark.parametrize("monotone", [True, False])
@pytest.mark.parametrize("first", [2, 3, 10, 11, 999, 1001, 123_457])
def test_a_whole_answer_has_every_digit(first, monotone):
    assert Ladder(2, 10**6, whole=True).least(lambda n: n >= first, monotone=monotone) == first


def test_a_scan_finds_an_island_that_bisection_misses():
    def holds(n):
        return n == 37 or n >= 5000

    assert Ladder(2, 10**4, whole=True).least(holds, monotone=False) == 37


@given(st.floats(1e-200, 1e200))
def test_rounding_up_is_safe_and_least(value):
    rounded = round_up(value)
    assert value <= rounded == float(f"{rounded:.3g}")
    assert rounded - value < 1.000001 * 10 ** (math.floor(math.log10(value)) - 2)
