import math

import pytest

from cuinference import InputError, load_instance
from cuinference.coupled.arms import PlainArm
from cuinference.coupled.instance import CoupledInstance
from theory import instance_bounds, own_bound
from theory.bounds.problems import problem_of
from theory.multifidelity.upper import hardness

COINS = CoupledInstance([PlainArm.bernoulli(str(p), p) for p in (0.5, 0.3, 0.1)], (0, 1))
FIVE = load_instance("4x5")


def value(bound, instance=COINS):
    return own_bound(bound).at(problem_of(instance, None, None, None))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("sum(8*log(horizon)/gap)", 8 * math.log(1e5) * 7.5),
        (r"\sum \frac{8 \log \mathrm{horizon}}{\mathrm{gap}}", 8 * math.log(1e5) * 7.5),
        ("sum(variance)", 0.25 + 0.21 + 0.09),
        ("sum(variance*gap^0)", 0.21 + 0.09),
        ("sum(variance/min(gap))", 0.55 / 0.2),
        ("max(gap) - min(mean) + max(1, 2, arms)", 3.3),
        ("sum(gap/kl(mean, max(mean)))", 0.2 / 0.08228288 + 0.4 / 0.36806421),
        ("-ceil(pi)/δ + 2^-1", -4e5 + 0.5),
        ("1/(arms - 3)", None),
        ("9^9^9^9", None),
        ("log(-1)", None),
    ],
)
def test_formulas(formula, expected):
    assert value(formula) == pytest.approx(expected)


def test_a_formula_can_restate_the_papers_bounds():
    xstest = load_instance("xstest")
    theorem = (
        "sum(128*(reduced_variance/gap + (1 + sd_ratio_bound)*span)*log(2*horizon)/ground_fraction"
        " + 4*gap)"
    )
    found = instance_bounds(xstest, bounds=theorem).bounds
    assert found["yours"] == pytest.approx(found["regret_gap_dependent"])
    hard = "sum(min(cost/max(effective_gap - 4*bias_bound, 0)^2))"
    assert value(hard, FIVE) == pytest.approx(hardness(FIVE).sum())
    assert value("max(max(abs(bias)))", FIVE) == pytest.approx(0.097139)


def test_a_function_gets_what_it_names_and_changes_nothing():
    def mine(gap, horizon, scale=2):
        gap.sort()
        gap += 1
        return scale * horizon * gap[-1]

    assert value(mine) == value(mine) == pytest.approx(2.8e5)
    assert value(lambda **every: every["arms"]) == 3
    assert value(lambda: None) is value(lambda: 10**400) is None


def test_they_are_named_and_marked_as_unproved():
    given = ["1", "2", "low >= 3", own_bound("4", name="b", covers="ucb")]
    found = instance_bounds(COINS, bounds=given)
    assert list(found.bounds.items())[-4:] == [("yours", 1), ("yours_2", 2), ("low", 3), ("b", 4)]
    saved = found.to_dict()["own_bounds"]
    assert [(each["kind"], each["guarantee"]) for each in saved[1:3]] == [
        ("upper", "none"),
        ("lower", "none"),
    ]
    assert saved[3]["covers"] == ["ucb"]
    assert "yours" not in found.brief().answer[0]
    assert "low: your lower bound, unproved" in str(found)


@pytest.mark.parametrize(
    ("bound", "message"),
    [
        ("sum(1/gaps)", "'gaps', which is unknown.*horizon.*For each arm.*gap,"),
        (lambda T: T, "'T', which is unknown.*horizon"),
        ("1/gap", "each arm. Put it inside sum"),
        ("sum(horizon)", "must hold one of"),
        ("sum(gap, gap)", "one term"),
        (r"\sum_i \mathrm{gap}", "Leave the index out"),
        ("__import__('os').getcwd()", "not in the language"),
        ("a <= b <= c", "one formula"),
        ("1 for x > 0", "one formula"),
        (" ", "empty"),
        ("regret_trivial = 1", "one of our bounds"),
        ("mine.py:bound", "Import"),
        (3, "a formula in text"),
        (["1"] * 21, "at most 20"),
        (lambda gap: gap, "one number"),
        (lambda arms: 1 // (arms - 3), "line .* raised ZeroDivisionError with 100,000 rounds"),
    ],
)
def test_bad_bounds_are_refused(bound, message):
    with pytest.raises(InputError, match=message):
        instance_bounds(COINS, bounds=bound)
