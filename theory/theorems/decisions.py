"""The guarantees of `compare`, `order` and `plan`. In words: docs/proofs/decisions.md."""

from itertools import permutations
from typing import Any

from cuinference.decisions import forecast, verdict
from cuinference.intervals.estimators import optimal_variance
from cuinference.intervals.moments import ArmMoments
from theory import lemmas
from theory.tactics.derivation import Derivation, Line
from theory.tactics.once import once

_PAIRS = (
    "whole K, whole m, whole a[j], whole b[j], event paired[j], event alone[i], mu[i], delta, "
    "epsilon_D[j], epsilon[i]"
)
_TRUTH = "mu[a[j]] - mu[b[j]]"


def _shares(d: Derivation) -> tuple[Line, Line]:
    """The pairs and their error rates, with the steps that add those up."""
    d.assume("K >= 1 and m >= 1 and delta > 0", "There are $K$ arms and $m$ pairs of them.")
    pairs = d.premise(
        "forall j in 1..m: 1 <= a[j] <= K and 1 <= b[j] <= K "
        "and (not paired[j] => alone[a[j]] and alone[b[j]])",
        "A pair is compared item by item, or else each of its arms gets an interval alone. The "
        "scores have no say in which.",
    )
    unpaired, alone = "sum(j in 1..m: if(paired[j], 0, 1))", "sum(i in 1..K: if(alone[i], 1, 0))"
    u, k = d.let(f"u = {unpaired}"), d.let(f"k = {alone}")
    equal = d.premise(
        "forall j in 1..m: epsilon_D[j] = if(paired[j], delta/m, 0)",
        "Each pair has an equal share of the error rate.",
    )
    passed_on = d.premise(
        "forall i in 1..K: epsilon[i] = if(alone[i], u*delta/(m*k), 0)",
        "The $u$ unpaired ones pass theirs to their $k$ arms.",
    )
    kept = d.termwise(
        f"sum(j in 1..m: epsilon_D[j]) = (m - {unpaired})*delta/m and {unpaired} >= 0", equal
    )
    passed = d.termwise(f"sum(i in 1..K: epsilon[i]) = u*delta/(m*k)*{alone}", passed_on)
    total = d.have(
        "sum(j in 1..m: epsilon_D[j]) + sum(i in 1..K: epsilon[i]) <= delta", kept, passed, u, k
    )
    return pairs, total


def _any_miss(d: Derivation, pair: str, arm: str, *bounds: Line) -> tuple[Line, Line]:
    return (
        d.union(f"P(exists j in 1..m: {pair}) <= sum(j in 1..m: epsilon_D[j])", bounds[0]),
        d.union(f"P(exists i in 1..K: {arm}) <= sum(i in 1..K: epsilon[i])", bounds[1]),
    )


@once
def simultaneous(failure: str = "delta") -> Derivation:
    d = Derivation(
        _PAIRS, "l_D[j], h_D[j], l[i], h[i], L[j], U[j]", name="the simultaneous differences"
    )
    pairs, total = _shares(d)
    misses = (
        d.let(f"miss_D[j] = paired[j] and not l_D[j] <= {_TRUTH} <= h_D[j]"),
        d.let("miss[i] = alone[i] and not l[i] <= mu[i] <= h[i]"),
    )
    valid = (
        d.assume(
            "forall j in 1..m: P(miss_D[j]) <= epsilon_D[j]",
            "The method for one mean keeps its level on a pair's differences.",
        ),
        d.assume("forall i in 1..K: P(miss[i]) <= epsilon[i]", "So it does on one arm's scores."),
    )
    ends = d.premise(
        "forall j in 1..m: L[j] = if(paired[j], l_D[j], l[a[j]] - h[b[j]]) "
        "and U[j] = if(paired[j], h_D[j], h[a[j]] - l[b[j]])",
        "The interval that is reported.",
    )
    d.weaken(
        f"P(forall j in 1..m: L[j] <= {_TRUTH} <= U[j]) >= 1 - {failure}",
        *_any_miss(d, "miss_D[j]", "miss[i]", *valid), total, pairs, ends, *misses,
        why="Two arms' intervals cover their difference if both cover.",
    )  # fmt: skip
    return d


@once
def fixed_pool(paid: str = "epsilon_D[j]/J_D[j]") -> Derivation:
    d = Derivation(
        f"{_PAIRS}, whole J_D[j], whole J[i]",
        "l_D[j,s], h_D[j,s], l[i,s], h[i,s], whole c_D[j,r], whole c[i,r], L[j,r], U[j,r]",
        name="the guarantee for a fixed pool",
    )
    pairs, total = _shares(d)
    misses = (
        d.let(f"miss_D[j,s] = paired[j] and not l_D[j,s] <= {_TRUTH} <= h_D[j,s]"),
        d.let("miss[i,s] = alone[i] and not l[i,s] <= mu[i] <= h[i,s]"),
    )
    starts = (
        d.premise(
            "forall j in 1..m: J_D[j] >= 1 and not miss_D[j,0]",
            "A pair has $J^D_j$ checkpoints. Before the first, its interval is the whole range.",
        ),
        d.premise("forall i in 1..K: J[i] >= 1 and not miss[i,0]", "The same goes for an arm."),
    )
    valid = (
        d.assume(
            f"forall j in 1..m, s in 1..J_D[j]: P(miss_D[j,s]) <= {paid}",
            "The method for one mean keeps its level on a pair's differences up to checkpoint $s$, "
            "whether or not those labels are ever entered.",
        ),
        d.assume(
            "forall i in 1..K, s in 1..J[i]: P(miss[i,s]) <= epsilon[i]/J[i]",
            "So it does on one arm's scores.",
        ),
    )
    reached = (
        d.premise(
            "forall j in 1..m, r in 1..: 0 <= c_D[j,r] <= J_D[j]",
            "The checkpoint that a pair has reached at reading $r$ may depend on anything.",
        ),
        d.premise("forall i in 1..K, r in 1..: 0 <= c[i,r] <= J[i]", "So may an arm's."),
    )
    ends = (
        d.premise(
            "forall j in 1..m, r in 1..: paired[j] => "
            "L[j,r] = l_D[j,c_D[j,r]] and U[j,r] = h_D[j,c_D[j,r]]",
            "A reading reports the interval of that checkpoint.",
        ),
        d.premise(
            "forall j in 1..m, r in 1..: not paired[j] => "
            "L[j,r] = l[a[j],c[a[j],r]] - h[b[j],c[b[j],r]] "
            "and U[j,r] = h[a[j],c[a[j],r]] - l[b[j],c[b[j],r]]",
            "Or else it combines those of the two arms.",
        ),
    )
    pair, arm = "exists s in 1..J_D[j]: miss_D[j,s]", "exists s in 1..J[i]: miss[i,s]"
    ever = (
        d.union(f"forall j in 1..m: P({pair}) <= epsilon_D[j]", valid[0], starts[0]),
        d.union(f"forall i in 1..K: P({arm}) <= epsilon[i]", valid[1], starts[1]),
    )
    d.weaken(
        f"P(forall r in 1.., j in 1..m: L[j,r] <= {_TRUTH} <= U[j,r]) >= 1 - delta",
        *_any_miss(d, pair, arm, *ever), total, pairs, *starts, *reached, *ends, *misses,
        why="What covers at every checkpoint covers at the one that a reading has reached.",
    )  # fmt: skip
    return d


def _leads(arms: int, lows: Any) -> tuple[list[str], dict[tuple[str, str], float]]:
    names = [str(arm) for arm in range(1, arms + 1)]
    return names, {(a, b): lows[int(a) - 1][int(b) - 1] for a, b in permutations(names, 2)}


@once
def may_be_best(test: str = "L[a,b] <= 0") -> Derivation:
    d = Derivation("whole K, mu[a]", "L[a,b], U[a,b]", name="the rule for arms that may be best")
    covers = d.let(
        "covered = forall a in 1..K, b in 1..K: a != b => L[a,b] <= mu[a] - mu[b] <= U[a,b]",
        "All the intervals cover.",
    )
    kept = d.let(
        f"kept[b] = forall a in 1..K: a != b => {test}",
        "No arm is shown to lead $b$.",
        shipped=lambda b, K, L: str(b) in verdict.unbeaten(*_leads(K, L)),
    )
    most = d.let(
        "S[b] = max(a in 1..K: if(a = b, 0, U[a,b]))",
        "The shortfall that is reported.",
        shipped=lambda b, K, L: verdict.shortfall(str(b), *_leads(K, L)),
    )
    best = "(forall a in 1..K: mu[a] <= mu[b])"
    stays = d.have(
        f"forall b in 1..K: covered and {best} => kept[b]", covers, kept,
        why=r"For a best arm, $L_{a,b} \le \mu_a - \mu_b \le 0$.",
    )  # fmt: skip
    greatest = d.use(lemmas.extremes("max"), "b in 1..K", m="1", n="K", f="a: if(a = b, 0, U[a,b])")
    d.have(
        f"forall b in 1..K: covered => ({best} => kept[b]) "
        "and (forall a in 1..K: mu[a] - mu[b] <= S[b])",
        stays, covers, most, greatest,
    )  # fmt: skip
    return d


@once
def ground_fraction(least: str = "(sqrt(1 - rho^2) + |rho|*sqrt(r))^2") -> Derivation:
    d = Derivation("rho, r", name="the cheapest ground fraction")
    d.assume(
        "0 < |rho| < 1 and r > 0",
        "The two scores' correlation, and a coarse score's price in labels.",
    )
    variance = d.let(
        "V(alpha) = 1 - (1 - alpha)*rho^2",
        r"At the best weight, $n$ labels among $n/\alpha$ items do as well as $n/V$ labels alone.",
        shipped=lambda alpha, rho: optimal_variance(ArmMoments(0, 0, 1, 1, rho), alpha),
    )
    cost = d.let(
        "c(alpha) = V(alpha)*(1 + r/alpha)",
        r"Their cost, $n + rn/\alpha$, over that of $n/V$ labels.",
    )
    star = d.let("alpha_star = sqrt(r)*sqrt(1 - rho^2)/|rho|")
    used = d.let(
        "alpha_hat = min(alpha_star, 1)",
        "The fraction that is recommended.",
        shipped=lambda rho, r: forecast.cheapest_ground_fraction(rho, r),
    )
    roots = d.have(
        "sqrt(r) > 0 and sqrt(r)^2 = r and sqrt(1 - rho^2) > 0 and sqrt(1 - rho^2)^2 = 1 - rho^2"
    )
    square = d.have(
        "alpha_star > 0 and (forall alpha: alpha > 0 => "
        f"c(alpha) = {least} + rho^2*(alpha - alpha_star)^2/alpha)",
        cost, variance, star, roots,
        why="Complete the square.",
    )  # fmt: skip
    at_best = d.have(f"c(alpha_star) = {least}", square)
    pays = "r < 1 => (c(alpha_star) < 1 <=> |rho| > 2*sqrt(r)/(1 + r))"
    even = d.have(pays, at_best, roots)
    d.have(
        f"c(alpha_star) = {least} and ({pays}) "
        "and (forall alpha: 0 < alpha <= 1 => c(alpha) >= c(alpha_hat) >= c(alpha_star))",
        square, used, even,
    )  # fmt: skip
    return d


@once
def gate(passing: str = "delta", failing: str = "delta") -> Derivation:
    d = Derivation(
        "whole n, theta[j], delta, epsilon, eta",
        "l[j,r], L[j,r], U[j,r], event passes[r], event fails[r]",
        name="the guarantee of a gate",
    )
    d.assume(
        "n >= 1 and delta > 0",
        r"There are $n$ requirements. The $j$th is met if its margin $\theta_j$ is above 0.",
    )
    over, under = "exists r in 1..: {}[j,r] > theta[j]", "exists r in 1..: U[j,r] < theta[j]"
    alone = d.assume(
        f"forall j in 1..n: P({over.format('l')}) <= epsilon",
        "A lower bound keeps its level over all the looks $r$ that are allowed.",
    )
    lower = d.assume(f"forall j in 1..n: P({over.format('L')}) <= eta", "So does a wider one.")
    upper = d.assume(f"forall j in 1..n: P({under}) <= eta", "So does an upper bound.")
    rates = d.premise(
        "epsilon <= delta and eta <= delta/n", "Only the wider bounds share the rate."
    )
    all_clear = d.premise(
        "forall r in 1.., j in 1..n: passes[r] => l[j,r] > 0", "A pass needs every requirement."
    )
    one_broken = d.premise(
        "forall r in 1..: fails[r] => (exists j in 1..n: U[j,r] < 0)", "A fail needs one."
    )
    no_pass = f"forall j in 1..n: theta[j] <= 0 => P(exists r in 1..: passes[r]) <= {passing}"
    passes = d.weaken(
        no_pass, alone, all_clear, rates,
        why="A pass must clear this unmet requirement, whatever the others do.",
    )  # fmt: skip
    each = d.have(f"forall j in 1..n: P({under}) <= delta/n", upper, rates)
    some = d.union(f"P(exists j in 1..n: {under}) <= delta", each)
    no_fail = f"(forall j in 1..n: theta[j] >= 0) => P(exists r in 1..: fails[r]) <= {failing}"
    fails = d.weaken(no_fail, some, one_broken)
    wrong = d.let(
        "wrong[j] = exists r in 1..: "
        "(theta[j] <= 0 and L[j,r] > 0) or (theta[j] > 0 and U[j,r] < 0)",
        "The wider bounds misjudge a requirement.",
    )
    unmet = d.weaken("forall j in 1..n: theta[j] <= 0 => P(wrong[j]) <= eta", lower, wrong)
    met = d.weaken("forall j in 1..n: theta[j] > 0 => P(wrong[j]) <= eta", upper, wrong)
    one = d.have(
        "forall j in 1..n: P(wrong[j]) <= delta/n", unmet, met, rates,
        why="A requirement can be misjudged in one direction only.",
    )  # fmt: skip
    no_row = "P(exists j in 1..n: wrong[j]) <= delta"
    d.have(f"({no_pass}) and ({no_fail}) and {no_row}", passes, fails, d.union(no_row, one))
    return d


@once
def by_group(failure: str = "delta") -> Derivation:
    d = Derivation(
        "whole G, mu[g], delta, epsilon[g]", "L[g], U[g]", name="the intervals for all groups"
    )
    d.assume("G >= 1 and delta > 0", "There are $G$ intervals, over all the groups.")
    miss = "not L[g] <= mu[g] <= U[g]"
    valid = d.assume(
        f"forall g in 1..G: P({miss}) <= epsilon[g]", "Each keeps its level on its group's rows."
    )
    shares = d.premise("sum(g in 1..G: epsilon[g]) <= delta", "They share the error rate.")
    some = d.union(f"P(exists g in 1..G: {miss}) <= sum(g in 1..G: epsilon[g])", valid)
    d.weaken(f"P(forall g in 1..G: L[g] <= mu[g] <= U[g]) >= 1 - {failure}", some, shares)
    return d
