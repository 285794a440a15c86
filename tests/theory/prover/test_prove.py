"""The five answers, as users get them. Counterexamples are checked again by SymPy."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp

from cuinference import InputError, load_results
from theory import best_constant, prove
from validation.testing import assert_inequality

FIXTURES = Path(__file__).parents[2] / "fixtures"
PATIENT = 60  # A busy machine must not change an answer.
LEMMA_4_HINTS = ["log(t*eta^2/(256*sigma^2)) <= t*eta^2/(256*sigma^2) - 1"]


def by_sympy(text, point):
    names = {name: sp.sympify(value) for name, value in point.items()}
    names["kl"] = lambda p, q: sum(a * sp.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a)
    return bool(sp.sympify(text, locals=names, rational=True))


@pytest.mark.parametrize(
    "claim",
    [
        "1 + x <= exp(x)",
        "exp(x) > 1 + x for x != 0",
        "(1+u)*log(1+u) - u >= u^2/(2*(1+u/3)) for u >= 0",
        r"\log(1+x) \ge x - \frac{x^2}{2} \text{ for } x \ge 0",
        "kl(p, q) >= 2*(p-q)^2 for 0 <= p <= 1 and 0 < q < 1",
        "exp(x) <= 1 + x + (exp(1) - 2)*x^2 for x <= 1",
        "(1 + x)^r >= 1 + r*x for x >= -1, r >= 1",
        "exp(l*x) <= cosh(l) + x*sinh(l) for -1 <= x <= 1",
        "log(t)^2 <= 4*t/exp(2) for t >= 1",
        "(1 + m)*log(1 + m) - m*log(m) < 1 + log(m + 1/2) for m > 0",
        "2^n >= n + 1 for n >= 0, n in Z",
        "(-1)^n*n <= n for n >= 0, n in Z",
        "ceil(n/2) + floor(n/2) = n for n in Z",
        "|max(a, b) - max(c, d)| <= max(|a - c|, |b - d|)",
        "x/(1 + x) <= log(1 + x) <= x for x > -1",
        "p*q <= 1/4 for p + q = 1",
        "y < x for y = log(x)",
        "y^2 >= 0 for y^2 = log(x) - 1",
        "x > pi for exp(y) = x - pi",
        "exp(pi) > pi^exp(1)",
        "E + S + N + I + gamma >= e for E >= e, S + N + I + gamma >= 0",
    ],
)
def test_a_true_claim_is_proved_in_steps(claim):
    answer = prove(claim, timeout=PATIENT)
    assert (answer.status, answer.counterexample) == ("proved", None)
    assert answer.steps[0].reason in " ".join(answer.summary().to_csv().split())


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x**2 <= 100*x", ["x > 0"]),
        ("exp(x) > 1 + x", []),
        ("(x**2 - 2)**2 > 0", []),
        ("(x - 1000)**2 >= 1/10**40", []),
        ("exp(x) >= 1 + x + 1/10**30", []),
        ("log(x) <= 40 + x**(1/100)", ["x > 0"]),
        ("kl(p, q) >= 2.001*(p - q)**2", ["p > 0", "p < 1", "q > 0", "q < 1"]),
        ("kl(p, 1/2) < log(2)", ["p >= 0", "p <= 1"]),
        ("2**n >= n + 1", ["n >= 0"]),
        ("ceiling(x) < 2*x", ["x >= 1/2"]),
        ("x**y < 1", ["x >= 0", "x < 1", "y >= 0"]),
    ],
)
def test_a_counterexample_meets_the_assumptions_and_breaks_the_claim(claim, given):
    answer = prove(claim, given, timeout=PATIENT)
    assert answer.status == "refuted"
    assert all(by_sympy(each, answer.counterexample) for each in given)
    assert not by_sympy(claim, answer.counterexample)
    assert not answer


def test_both_sides_are_certified_to_enough_digits_to_differ():
    answer = prove("exp(x) <= 2.718281828459045235", "x = 1", timeout=PATIENT)
    middle, radius = map(Fraction, answer.sides[0].value.strip("[]").split(" +/- "))
    assert abs(middle - Fraction(str(sp.E.evalf(60)))) <= radius
    assert middle - radius > Fraction("2.718281828459045235")


def test_an_integer_variable_gets_an_integer():
    answer = prove("2^n >= n^2", "n >= 0", integers="n", timeout=PATIENT)
    assert (answer.counterexample, answer.holds_for) == ({"n": "3"}, ("n <= 2", "n >= 4"))


@pytest.mark.parametrize(
    ("claim", "term", "point"),
    [
        ("log(x) <= x - 1 for x >= 0", "log(x)", "0"),
        ("x/x >= 1", "x/x", "0"),
        ("0*sqrt(x) <= 1 for x^2 = 1", "sqrt(x)", "-1"),
        ("1/(7*x - 3)^2 > 0", "1/(7*x - 3)^2", "3/7"),
        ("1/(1/x) = x", "1/x", "0"),
        ("(-1)^x <= 1 for 2*x = 1", "(-1)^x", "1/2"),
        ("kl(1/2, x) >= 0 for 0 < x <= 1", "kl(1/2, x)", "1"),
    ],
)
def test_a_term_with_no_value_is_named_even_if_it_cancels(claim, term, point):
    answer = prove(claim, timeout=PATIENT)
    assert (answer.status, answer.undefined_term) == ("undefined", term)
    assert answer.counterexample == {"x": point}


@pytest.mark.parametrize(
    "given",
    [
        "x > 1 and x < 0",
        "exp(x) < 1 + x",
        "0 < x < 1, x in Z",
        "y^2 = x - sqrt(2), x <= 1.414213562373095",
        "log(-1 - x^2) > 0",
        "1 > 2",
    ],
)
def test_nothing_is_proved_from_assumptions_that_cannot_hold(given):
    assert prove("x >= x", given, timeout=PATIENT).status == "vacuous"


def test_a_false_hint_is_not_used_and_a_true_one_is_proved_first():
    assert prove("x >= 1", hints="x >= 2").status == "refuted"
    hints = ["log(x) <= x - 1", "exp(x) >= 1 + x"]
    answer = prove("exp(x) > x", hints=hints, timeout=PATIENT)
    assert [step.claim for step in answer.steps] == ["exp(x) >= 1 + x", "exp(x) > x"]
    assert "log(x) <= x - 1 was not proved" in answer.notes[0]


def test_what_is_not_decided_says_what_was_tried():
    answer = prove("a^3 + b^3 != c^3 for a, b, c > 0", integers="a, b, c", timeout=2)
    assert (answer.status, answer.counterexample) == ("unknown", None)
    assert "Z3" in answer.tried or "stopped" in answer.notes[0]


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        ("x^2 <= 100*x", ("0 <= x <= 100",)),
        ("log(1 + x) >= x - x^2/2 for x > -1", ("x >= 0",)),
        ("x^2 > 1/4", ("x < -1/2", "x > 1/2")),
        ("log(x) <= x - 1", ("x > 0",)),
        ("exp(x) <= 1 + x + x^2", ("x <= 1.793",)),  # The sides cross at 1.79328.
    ],
)
def test_a_false_claim_gets_the_range_on_which_it_holds(claim, ranges):
    assert prove(claim, timeout=PATIENT).holds_for == ranges


@pytest.mark.parametrize(
    ("claim", "best", "side"),
    [
        ("kl(p, q) >= C*(p - q)^2 for 0 < p < 1 and 0 < q < 1", 2, 1),
        ("min(1, u) <= C*log(1 + u) for u >= 0", 1 / sp.log(2), -1),
        ("x*(1 - x) <= 1/C", 4, 1),
        ("log(x) <= x + C for x > 0", -1, -1),
        ("x >= C for x^2 = 2", -sp.sqrt(2), 1),
    ],
)
def test_the_best_constant_lies_between_a_proved_and_a_refuted_value(claim, best, side):
    found = best_constant(claim, "C", timeout=PATIENT)
    proved, refuted = sp.Rational(found.proved), sp.Rational(found.refuted)
    assert side * proved <= side * best < side * refuted
    assert abs(proved - refuted) <= 0.004 * abs(best)
    assert (found.proof.status, found.refutation.status) == ("proved", "refuted")


def test_a_constant_that_cannot_mend_the_claim():
    assert "Every value" in best_constant("x^2 <= C", "C", timeout=PATIENT).notes[0]
    with pytest.raises(InputError, match="no constant K"):
        best_constant("x^2 <= C", "K")


def test_the_assertion_shows_the_counterexample():
    assert assert_inequality("x^2 >= x", "x >= 1").status == "proved"
    with pytest.raises(AssertionError, match="false at x = 1/2"):
        assert_inequality("x^2 >= x", "x >= 1/2")


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        (["-x^2 <= 0"], "proved", 0),
        (["n^2 >= n", "--integer", "n", "--hint", "n^2 >= 0"], "proved", 0),
        (["n^2 >= n"], "refuted", 1),
        (["sqrt(x) >= 0"], "undefined", 1),
        (["x > 0", "--given", "x > 1", "--given", "x < 1"], "vacuous", 1),
        (["exp(x) >= 1 + x", "--timeout", "1e-6"], "unknown", 3),
        (["x*(1 - x) <= C", "--best", "C"], "proved", 0),
    ],
)
def test_the_command_exits_by_its_answer(cli, tmp_path, arguments, status, code):
    outcome = cli("prove", *arguments, "--json")
    assert (outcome.json["status"], outcome.status) == (status, code)
    (tmp_path / "saved.json").write_text(outcome.out)
    assert load_results(tmp_path / "saved.json")["read_as"] == outcome.json["read_as"]


@pytest.mark.parametrize(
    "arguments", [[], ["x >"], ["--nope"], ["x > 0", "--timeout", "0"], ["x > 0", "--file", "f"]]
)
def test_bad_input_is_one_error(cli, arguments):
    outcome = cli("prove", *arguments)
    assert (outcome.status, outcome.out, outcome.err[:6]) == (2, "", "Error:")


def test_a_file_gets_a_line_for_each_answer(cli, tmp_path):
    path = tmp_path / "lemmas.txt"
    path.write_text("one: x^2 >= 0\nx >= 1\n")
    assert cli("prove", "--file", path).status == 1
    path.write_text("one: x^2 >= 0\nx >= 1\nsin(x) <= 1\n")
    outcome = cli("prove", "--file", path, "--json")
    found = [(each["name"], each["status"]) for each in outcome.json["answers"]]
    assert found == [("one", "proved"), ("line 2", "refuted"), ("line 3", "unreadable")]
    assert outcome.status == 2
    assert "1 is proved, 1 is refuted and 1 is unreadable" in cli("prove", "--file", path).out


def test_the_set_of_seventy(real_tables):
    for each in json.loads((real_tables / "inequalities.json").read_text()):
        hints = LEMMA_4_HINTS if each["id"] == "mf-lemma-4" else ()
        answer = prove(each["claim"], each["given"], hints=hints, timeout=PATIENT)
        assert answer.status == ("proved" if each["truth"] else "refuted"), each["id"]
