import dataclasses
import itertools
import math

import numpy as np
import pytest

from cuinference import InputError, load_instance
from cuinference.coupled.arms import FiniteArm
from cuinference.coupled.bets import SHARES
from cuinference.coupled.instance import CoupledInstance
from theory import cost_bound, invert_bounds, own_bound
from theory.bounds.problems import our_bounds, problem_of

PAIR = CoupledInstance(
    [
        FiniteArm(name, [[0, 0], [0, 1], [1, 1]], weights, ground_fraction=0.5)
        for name, weights in (("good", [1, 1, 18]), ("poor", [16, 2, 2]))
    ],
    (0, 1),
)
THREE = load_instance("three-arms")


def rungs(power):
    """Every number of three digits from a power of ten up."""
    return (float(f"{n}e{p - 2}") for p in itertools.count(power) for n in range(100, 1000))


def agrees_with_brute_force(found, values, per_round=False, only=None):
    """Tries each of the values in turn, and gives how many bounds it compared."""
    bounds = {bound.id: bound for bound in (*our_bounds(found.instance), *found.own_bounds)}
    waiting = [each for each in found.solutions if each.least and (not only or each.bound in only)]
    count = len(waiting)
    for value in values:
        problem = found.problem.varied(found.parameter, value)
        for each in list(waiting):
            if bounds[each.bound].at(problem) / (value if per_round else 1) <= found.target:
                assert each.least == value
                waiting.remove(each)
        if not waiting:
            break
    return count


@pytest.mark.parametrize("delta", [None, 0.01])
def test_the_least_horizon_is_that_of_brute_force(delta):
    found = invert_bounds(PAIR, "horizon", 0.7, delta=delta)
    assert (
        agrees_with_brute_force(
            found,
            itertools.count(2),
            per_round=True,
            only=["regret_bounded", "regret_gap_dependent_ground_only"],
        )
        == 2
    )
    assert (found.bound, found.least) == ("regret_bounded", found.solutions[0].least)


def test_the_least_ground_fraction_is_that_of_brute_force():
    found = invert_bounds(PAIR, "ground_fraction", 11_000)
    assert agrees_with_brute_force(found, rungs(-3), only=["regret_bounded"]) == 1


def test_the_least_epsilon_is_that_of_brute_force_across_a_jump():
    found = invert_bounds(THREE, "epsilon", 60_000)
    by_id = {each.bound: each.least for each in found.solutions}
    assert by_id["cost_upper_iise_gamma"] == found.least == 0
    only = ["cost_upper_se", "cost_upper_iise", "cost_upper_mfe"]
    # Below the least gap, 0.5, ε changes nothing.
    assert agrees_with_brute_force(found, (r for r in rungs(-1) if r >= 0.5), only=only) == 3


@pytest.mark.parametrize(
    ("instance", "name", "values"),
    [
        (PAIR, "horizon", np.geomspace(2, 1e18, 30).round()),
        (PAIR, "ground_fraction", np.geomspace(1e-6, 1, 30)),
        (load_instance("5x2"), "epsilon", np.geomspace(0.05, 5, 30)),
    ],
)
def test_a_bound_that_is_said_to_fall_does(instance, name, values):
    problems = [problem_of(instance, None, None, None).varied(name, value) for value in values]
    for bound in our_bounds(instance):
        if name in bound.falls_with:
            curve = np.array([bound.at(each) for each in problems]) / (
                values if name == "horizon" else 1
            )
            assert (np.diff(curve) <= 1e-12 * curve[1:]).all(), bound.id
    assert SHARES.max() <= 1 / math.e  # As the argument for regret_bounded needs.


def test_a_bound_that_jumps_about_is_not_bisected():
    def teeth(horizon):
        return 0 if 40 <= horizon < 50 or horizon >= 10**6 else horizon

    [*_, own] = invert_bounds(PAIR, "horizon", 0.5, bounds=teeth).solutions
    assert (own.least, own.value, own.fails_again_at) == (40, 0, 50)


def test_a_users_bound_is_inverted_but_is_never_the_answer():
    found = invert_bounds(PAIR, "horizon", 0.04, bounds="sqrt(horizon)/5")
    assert found.solutions[-1].least == 25 < found.least
    assert "which is unproved, the least horizon is 25" in " ".join(str(found).split())


def test_it_says_when_there_is_none():
    found = invert_bounds(PAIR, "horizon", 1e-3, delta=0.1)
    assert (found.least, found.bound) == (None, None)
    assert str(found).startswith("There is no horizon from 2 to 1e+18")


def test_a_target_that_any_algorithm_meets_is_called_that():
    xstest = load_instance("xstest")
    found = invert_bounds(xstest, "horizon", xstest.gaps.max())
    assert (found.least, str(found)[:19]) == (2, "Every algorithm has")


def test_a_budget_is_the_bound_rounded_up():
    found = invert_bounds(THREE, "budget", delta=0.05, epsilon=0.6)
    exact = cost_bound(THREE, "iise-gamma", delta=0.05, epsilon=0.6).total
    assert found.bound == "cost_upper_iise_gamma"
    assert found.least == 100 * math.ceil(exact / 100) > exact


def test_tied_arms_have_no_budget_but_have_a_least_epsilon():
    tied = dataclasses.replace(THREE, means=[[1, 1], [1, 1]])
    assert str(invert_bounds(tied, "budget")).startswith("No theorem gives")
    assert invert_bounds(tied, "epsilon", 1e9).least > 0


@pytest.mark.parametrize(
    ("instance", "arguments", "options", "message"),
    [
        (PAIR, ["budget"], {}, "horizon, ground_fraction"),
        (PAIR, ["horizon"], {}, "regret per round"),
        (PAIR, ["horizon", -1], {}, "above 0"),
        (PAIR, ["horizon", 1], {"horizon": 5}, "no fixed value"),
        (PAIR, ["horizon", 1], {"bounds": own_bound("1", kind="lower")}, "lower bound"),
        (THREE, ["budget", 5], {}, "Leave target out"),
    ],
)
def test_bad_questions_are_refused(instance, arguments, options, message):
    with pytest.raises(InputError, match=message):
        invert_bounds(instance, *arguments, **options)
