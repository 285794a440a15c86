import pytest
import sympy as sp

from tests import soundness
from theory.prover.moves import calculus
from theory.prover.reading.problem import read_problem
from theory.prover.smt import lemmas

# Each is false at the point given, because one rule's side condition fails.
TRAPS = {
    "1/(1 - x) >= 1 for x >= 0, x != 1": {"x": 2},
    "x^2*exp(x) > 0": {"x": 0},
    "log(1 + 1/x) >= 1/10^30 for x > 0": {"x": 10**30},
    "exp(-x) + 1/(x - 3) >= 0 for x > 0, x != 3": {"x": 2},
    "exp(x) > 1 + x": {"x": 0},
    "sqrt(x^2) <= x": {"x": -1},
    "x^y > 0 for x >= 0, y >= 0": {"x": 0, "y": 1},
    "kl(p, 1/2) < log(2) for 0 <= p <= 1": {"p": 0},
    "exp(x) >= 1 + x + x^2/2": {"x": -1},
    "n*log(n) >= n - 1 + (n - 1)*(2 - n) for n >= 1": {"n": "3/2"},
}


def test_no_false_claim_is_proved_with_the_search_off():
    endings, bad = soundness.campaign(30, seed=0, seconds=0.25)
    assert bad == []
    assert endings.total() == 30


@pytest.mark.parametrize("claim", TRAPS)
def test_a_trap_for_one_rule(claim):
    point = {sp.Symbol(name): sp.Rational(value) for name, value in TRAPS[claim].items()}
    assert list(soundness.attack(read_problem(claim), 2, [point])) == ["refuted, and not proved"]


def test_a_wrong_bound_on_log_is_caught(monkeypatch):
    monkeypatch.setattr(lemmas, "TANGENT", lemmas.Bound(lambda u, y: u - 1 - 2 * y))
    assert "WRONGLY PROVED" in soundness.attack(read_problem("exp(z) >= 1 + 2*z"), 60)


def test_a_derivative_taken_across_a_pole_is_caught(monkeypatch):
    monkeypatch.setattr(calculus, "smooth_domain", lambda value, variable: [])
    problem = read_problem("exp(y) + 1/(1 - z) >= 1 for z >= 0, z != 1")
    assert "WRONGLY PROVED" in soundness.attack(problem, 60)
