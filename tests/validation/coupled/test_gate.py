from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from cuinference import inequalities
from cuinference.coupled.arms import FiniteArm
from cuinference.coupled.examples import xstest_instance
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.registry import ALGORITHMS, USUAL
from theory.coupled import bounded
from validation import run_bandits
from validation.coupled.coverage import check_inequalities
from validation.coupled.feedback import first_breach
from validation.coupled.gate import check_algorithms
from validation.coupled.inequalities import INEQUALITIES
from validation.verdicts import ERROR_RATE

OUTCOMES = [[1, 1], [1, 0], [0, 1], [0, 0]]
COINS = CoupledInstance(
    [
        FiniteArm("fair", OUTCOMES, [45, 5, 5, 45], ground_fraction=Fraction(1, 2)),
        FiniteArm("poor", OUTCOMES, [25, 5, 5, 65], ground_fraction=Fraction(1, 2)),
    ],
    (0, 1),
)
FAIR = replace(COINS, arms=COINS.arms[:1])
RADII = {
    "hoeffding": "hoeffding_radius",
    "lemma-5.1": "bennett_radius",
    "bennett-exact": "bennett_exact_radius",
    "lemma-a.1-upper": "empirical_sd_excess",
    "lemma-a.1-lower": "true_sd_excess",
    "lemma-b.1-upper": "empirical_sd_excess",
    "lemma-b.1-lower": "true_sd_excess",
    "lemma-b.2": "empirical_bernstein_radius",
    "hoeffding-union": "hoeffding_radius",
    "lemma-5.2": "coupled_anytime_radius",
    "lemma-5.2-ceiling": "coupled_anytime_ceiling",
    "bound-15": "ground_anytime_radius",
    "bound-15-ceiling": "ground_anytime_ceiling",
}


def narrow(monkeypatch, name, factor=100):
    honest = getattr(inequalities, name)
    monkeypatch.setattr(inequalities, name, lambda *arguments: honest(*arguments) / factor)


def test_every_guaranteed_inequality_covers_and_normal_theory_does_not():
    groups = check_inequalities(xstest_instance(), runs=600).by_inequality()
    assert list(groups) == list(INEQUALITIES)
    assert "undercovers" in {cell.verdict for cell in groups.pop("clt")}
    assert {cell.verdict for cells in groups.values() for cell in cells} == {"covers"}


@pytest.mark.parametrize("name", [name for name in INEQUALITIES if name != "clt"])
def test_each_inequality_undercovers_when_narrowed(name, monkeypatch):
    narrow(monkeypatch, RADII[name])
    cells = check_inequalities(COINS, [name], runs=100).cells
    assert any(cell.verdict == "undercovers" and cell.width_ratio.value < 1 for cell in cells)


def test_coverage_and_width_ratio_agree_with_the_binomial_distribution():
    cell = check_inequalities(FAIR, ["hoeffding"], delta=0.5, runs=10_000).cells[-1]
    error, radius = abs(np.arange(301) / 300 - 0.5), inequalities.hoeffding_radius(300, 0.5)
    exact = stats.binom.pmf(np.arange(301), 300, 0.5)[error <= radius].sum()
    assert stats.binomtest(round(cell.coverage * cell.runs), cell.runs, exact).pvalue > ERROR_RATE
    needed = stats.binom.ppf(0.75, 300, 0.5) / 300 - 0.5
    assert cell.width_ratio.value == pytest.approx(radius / needed, rel=0.01)


def test_lemma_4_1_holds_and_a_broken_rule_is_caught():
    assert not any(first_breach(Fraction(k, 100), 1000) for k in range(1, 101))
    assert first_breach(Fraction(1, 10), 100, lambda g, n, p, q: q * g < p * (n - 1)) == 2
    assert first_breach(Fraction(1, 10), 100, lambda g, n, p, q: q * g <= p * (n + 1)) == 10


def test_a_narrow_radius_stops_the_bandit_that_rests_on_it(monkeypatch, cli):
    arguments = ["run", "xstest", "--horizon", 100, "--runs", 2, "--ground-fraction", 1, "--json"]
    for name in ("cuucb", "cuucb-tuned", "ucb-v-proved"):
        arguments += ["--algorithm", name]
    assert cli(*arguments).status == 0
    narrow(monkeypatch, "coupled_anytime_radius", 1000)
    outcome = cli(*arguments)
    assert outcome.status == 1
    assert "cuucb was stopped by a failed check: Lemma 5.2" in outcome.err
    ran = [(result["algorithm"], result["guarantee"]) for result in outcome.json["results"]]
    assert ran == [("cuucb-tuned", "none"), ("ucb-v-proved", "anytime")]
    assert cli(*arguments, "--skip-checks").status == 0


def test_an_index_that_falsely_claims_a_guarantee_is_stopped():
    boast = replace(ALGORITHMS["cuucb-tuned"], name="boast", guarantee="anytime")
    run = run_bandits(COINS, [boast, "cuucb-betting"], horizon=100, runs=2)
    assert [result.algorithm for result in run.study.results] == ["cuucb-betting"]
    assert "The index stays above the mean" in run.failures[0]


def test_a_false_assumption_stops_only_what_needs_it():
    run = run_bandits(COINS.revised(sd_ratio_bound=0.5), horizon=100, runs=2)
    assert set(USUAL) - {result.definition for result in run.study.results} == {ALGORITHMS["cuucb"]}
    assert "Assumption 4.2 fails for arm 'fair'" in run.failures[0]


def test_regret_above_the_bound_is_a_failure(monkeypatch):
    monkeypatch.setattr("theory.coupled.registry.regret_bounded", lambda *_: 1.0)
    run = run_bandits(COINS, ["cuucb-bounded"], horizon=1000, runs=10, skip_checks=True)
    [failure] = run.failures
    assert failure.startswith("cuucb-bounded violates its theorem's bound regret_bounded")


@pytest.mark.parametrize("factor", [1, 0.5])
def test_the_caps_of_the_bounded_index_are_checked(factor, monkeypatch):
    monkeypatch.setattr(bounded, "level", lambda delta, own=bounded.level: factor * own(delta))
    gate = check_algorithms(COINS, [ALGORITHMS["cuucb-bounded"]], horizon=5000, delta=1e-9)
    failed = [check.name for check in gate.checks if not check.passed]
    assert failed == ([] if factor == 1 else ["A worse arm is dropped in time"])
