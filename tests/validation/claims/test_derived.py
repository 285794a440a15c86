"""What `verify` calls proved, and what it does not."""

import pytest
import sympy as sp

from tests import deletions
from theory.kernel import arithmetic
from theory.prover.answers import Answer
from validation.claims import (
    Claim,
    Derivation,
    Fact,
    at_most,
    cited,
    exact,
    identity,
    lemmas,
    symbolic,
    verify,
)

x = sp.Symbol("x", positive=True)


def one(**fields):
    return verify(Claim(id="a", **fields)).claims[0]


def budget(lead=1):
    d = Derivation("alpha, whole T", "whole G[n]")
    d.assume("0 < alpha <= 1 and G[0] = 0")
    rule = d.premise("forall n in 0..T - 1: G[n + 1] = G[n] + if(G[n] <= alpha*n, 1, 0)", "Rule.")
    most = d.let(f"most[n] = alpha*(n - 1) + {lead}", shipped=lambda n, alpha: alpha * (n - 1) + 1)
    bound = d.induct("forall n in 0..T: G[n] <= most[n]", rule, most, on="n")
    d.have("T >= 0 => G[T] <= most[T]", bound)
    return d


def run(**changes):
    return lambda: [{"alpha": 0.5, "T": 9, "n": range(9), "G": lambda n: (n + 1) // 2} | changes]


@pytest.mark.parametrize(
    "step",
    [
        symbolic("Trivial.", lambda: identity(1, 1)),
        symbolic("Made up.", lambda: Fact("1=2", True)),
        exact("Says so.", lambda: True),
        symbolic("Absurd.", lambda: at_most(2, 1, assuming=[x > 1, x < 1])),
        cited("So they say.", "A book"),
    ],
    ids=lambda step: step.text,
)
def test_steps_alone_never_make_a_statement_proved(step):
    result = verify(Claim(id="a", statement="$1 = 2$", proof=[step]))
    assert result.claims[0].derivation == "none"
    assert "proved" not in str(result)
    assert "cited" not in str(result)


@pytest.mark.parametrize(
    "given", ["1 = 2", "x > 1 and x < 1", "exp(x) < x", "forall k in 1..: k < x*0"]
)
def test_nothing_is_derived_from_a_contradiction(given):
    def absurd():
        d = Derivation("x")
        d.have("1 = 2", d.assume(given).at(**{"k": "1"} if "forall" in given else {}))
        return d

    found = one(derivation=absurd)
    assert (found.derivation, found.standing) == ("none", "failed")


def test_the_statement_of_a_derived_claim_is_its_theorem():
    def true():
        d = Derivation("y")
        d.have("y <= y + 1")
        return d

    found = one(statement="$1 = 2$", derivation=true)
    assert found.statement == r"Fixed real numbers: $y$. Then: $y \le y + 1$."
    assert (found.derivation, found.gloss) == ("complete", "$1 = 2$")


def test_the_name_of_a_sums_index_does_not_matter():
    d = Derivation("whole n, y[k]")
    d.have("exp(sum(k in 1..n: y[k])) >= 1 + sum(t in 1..n: y[t])")
    with pytest.raises(ValueError, match="false at"):
        d.have("exp(sum(k in 1..n: y[k])) >= 1 + sum(t in 1..n: y[n])")


def test_a_premise_is_listed_with_its_cases():
    found = one(derivation=budget, runs=run())
    assert (found.derivation, found.status, found.standing) == (
        "conditional",
        "checked",
        "conditional",
    )
    assert [(p.note, p.passed, p.tried) for p in found.premises] == [("Rule.", True, 9)]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"runs": run(G=lambda n: n)}, "fails in run 1, n = 1"),
        ({"runs": run(T=0)}, "No recorded run has a case"),
        ({"runs": run(alpha=2, G=lambda n: n)}, "(A1): It fails"),
        ({"runs": lambda: [{"alpha": 0.5, "T": 9, "n": 1}]}, "do not record G"),
        ({}, "No recorded run has a case"),
        ({"runs": run(), "parts": {"lead": 2}}, "It gives 0.5, and not 1.5"),
        ({"runs": run(), "parts": {"lead": 0.9}}, "Step 1 fails"),
    ],
)
def test_a_claim_fails_with_its_cause(fields, cause):
    found = one(derivation=budget, **fields)
    assert (found.derivation, found.standing) == ("none", "failed")
    assert cause in " ".join(found.problems())


def test_an_undecided_step_is_not_called_false(monkeypatch):
    def tangent():
        d = Derivation("y")
        d.have("exp(7*y) >= 1 + 7*y")
        return d

    monkeypatch.setattr(arithmetic, "answer", lambda *_, **__: Answer("unknown", ""))
    found = one(derivation=tangent)
    assert (found.derivation, found.status, found.standing) == ("none", "failed", "undecided")
    assert "neither proved nor refuted" in found.problems()[0]


def test_deleting_a_step_fails_a_derivation_unless_it_was_needless():
    def padded():
        d = budget()
        d.have("T >= 0 => G[T] <= T + 1", d.lines[-1], d.lines[2], d.have("alpha > 0"))
        return d

    fates = [fate for fate, _ in deletions.campaign([Claim(id="a", derivation=padded)])]
    assert fates == ["fails", "fails", "NEEDLESS"]


def test_the_sub_gaussian_lemma_gives_its_bound_and_no_better():
    d = Derivation("whole n, mu", "X[k]")
    d.assume("n >= 1 and independent(k in 1..: X[k])")
    d.assume("forall k in 1..n: subgaussian((X[k] - mu)/1)")
    tail = d.use(lemmas.subgaussian(), sigma="1", epsilon="1")
    bound = "P(|mean(k in 1..n: X[k]) - mu| >= 1) <= 2*exp(-n/{})"
    d.have(bound.format(2), tail)
    with pytest.raises(ValueError, match="false at"):
        d.have(bound.format(1), tail)


def test_bounds_on_good_events_join():
    d = Derivation("p", "event A, event B")
    good = d.assume("P(A) >= 1 - p and P(B) >= 1 - p")
    d.weaken("P(A and B) >= 1 - 2*p", good)
    with pytest.raises(ValueError, match="false at"):
        d.weaken("P(A and B) >= 1 - p", good)


def test_a_union_of_two_events_is_sent_to_weaken_and_earlier_steps_count():
    def either(rule):
        d = Derivation("p", "event A, event B")
        each = [d.have(f"P({e}) <= 2*p", d.assume(f"P({e}) <= 2*p")) for e in "AB"]
        getattr(d, rule)("P(A or B) <= 4*p", *each)
        return d

    failed, proved = (one(derivation=either, parts={"rule": rule}) for rule in ("union", "weaken"))
    assert failed.problems()[0].endswith("`weaken` and cite the lines that bound P(A) and P(B).")
    assert (failed.steps_decided, proved.steps_decided) == ("2 of at least 3", "3 of 3")
