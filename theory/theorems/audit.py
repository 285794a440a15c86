"""The two ends of an audit's guarantee, between which lies Ville's inequality.

In words: docs/proofs/audit.md.
"""

from theory import lemmas
from theory.tactics.derivation import Derivation
from theory.tactics.once import once


@once
def item_is_fair(at_risk: str = "92/100") -> Derivation:
    d = Derivation(
        "y_a, y_b, p_a, p_b, q_a, q_b, lambda", "event A, event B", name="the bet on one item"
    )
    d.assume(
        "0 <= y_a <= 1 and 0 <= y_b <= 1 and 0 <= p_a <= 1 and 0 <= p_b <= 1",
        "The scores of two cells, and their predictions.",
    )
    d.assume(
        "q_a > 0 and q_b > 0 and P(A) = q_a and P(B) = q_b",
        "Each cell is drawn with its own chance, and the two draws may depend on each other.",
    )
    d.assume(
        f"lambda >= 0 and lambda*(p_a/q_a + (1 - p_b)/q_b) <= {at_risk}", "The stake is capped."
    )
    over = d.let("x = lambda*(y_a - p_a)/q_a")
    under = d.let("z = lambda*(y_b - p_b)/q_b")
    factor = d.let("F = 1 + x*if(A, 1, 0) - z*if(B, 1, 0)")
    fall = d.have("x >= -lambda*p_a/q_a and lambda*p_a/q_a >= 0", over)
    rise = d.have("z <= lambda*(1 - p_b)/q_b and lambda*(1 - p_b)/q_b >= 0", under)
    positive = d.have("F > 0", factor, fall, rise)
    linear = d.meanwise(
        "E(F) = 1 + x*E(if(A, 1, 0)) - z*E(if(B, 1, 0))", factor, size="1 + |x| + |z|"
    )
    drawn = d.use(lemmas.indicator(), A="A"), d.use(lemmas.indicator(), A="B")
    error = "lambda*((y_a - p_a) - (y_b - p_b))"
    mean = d.have(f"E(F) = 1 + {error}", linear, *drawn, over, under)
    tangent = d.have("forall t: 1 + t <= exp(t)")
    d.have(f"F > 0 and E(F) <= exp({error})", positive, mean, tangent.at(t=error))
    return d


@once
def choice_is_good(shortfall: str = "epsilon") -> Derivation:
    d = Derivation(
        "whole K, whole b, T[a], epsilon, delta",
        "W[a,t], L[a,t], whole c[t]",
        name="the guarantee of an audit's choice",
    )
    d.assume("K >= 1 and 1 <= b <= K and delta > 0", "There are $K$ arms, and $b$ is a best one.")
    ville = d.assume(
        "P(exists t in 1..: sum(a in 1..K: W[a,t]) >= 1/delta) <= delta",
        "Ville's inequality, for the bets against the true leads over $b$, after $t$ rounds.",
    )
    solvent = d.premise("forall a in 1..K, t in 1..: W[a,t] >= 0", "No bet is ever in debt.")
    earned = d.premise(
        "forall a in 1..K, t in 1..: L[a,t] > T[a] - T[b] => (exists s in 1..t: W[a,s] >= 1/delta)",
        "A lower bound passes the true lead only if the bet against that lead has won.",
    )
    chosen = d.premise(
        "forall t in 1..: c[t] = 0 or (1 <= c[t] <= K and L[c[t],t] >= -epsilon)",
        "There is no choice, or its bound is within the tolerance. Here that is on totals.",
    )
    unfold = d.use(lemmas.sums(), "t in 1..", f="a: W[a,t]")
    growing = d.induct(
        "forall t in 1.., n in 0..K: sum(a in 1..n: W[a,t]) >= 0", unfold, solvent, on="n"
    )
    part = d.induct(
        "forall t in 1.., j in 1..K, n in 0..K: j <= n => W[j,t] <= sum(a in 1..n: W[a,t])",
        unfold, growing, solvent, on="n",
    )  # fmt: skip
    whole = d.have(
        "forall s in 1.., j in 1..K: W[j,s] <= sum(a in 1..K: W[a,s])", part.at(t="s", n="K")
    )
    d.weaken(
        f"P(exists t in 1..: c[t] != 0 and T[c[t]] < T[b] - {shortfall}) <= delta",
        ville, whole, earned, chosen,
        why="A bad choice needs one of the bets against $b$ to win, and then their total has.",
    )  # fmt: skip
    return d
