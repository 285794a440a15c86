"""Random walks whose steps are logarithms: how fast one drifts, and how soon it passes a level."""

from theory import lemmas
from theory.kernel import axioms
from theory.tactics.derivation import Derivation
from theory.tactics.once import once


@once
def log_rises() -> Derivation:
    d = Derivation(name="the growth of the logarithm")
    d.have("forall p, q: 0 < p <= q => log(p) <= log(q)")
    return d


@once
def log_of_ratio() -> Derivation:
    d = Derivation(name="the logarithm of a ratio")
    d.have("forall p, q: p > 0 and q > 0 => log(p/q) = log(p) - log(q)")
    return d


@once
def parabola() -> Derivation:
    """From `c` on, the logarithm lies above the parabola that meets it at `c` and touches at 1."""
    d = Derivation("c", "y", name="a parabola below the logarithm")
    d.assume("0 < c < 1 and c <= y")
    goal = "(y - 1 - log(y))*(1 - c)^2 <= (c - 1 - log(c))*(y - 1)^2"
    above = d.have("y >= 1 => y - 1 - log(y) <= (y - 1)^2/2")
    low = d.have("c - 1 - log(c) >= (1 - c)^2/2")
    right = d.have(f"y >= 1 => {goal}", above, low)
    below = d.have("y <= 1 => 2*y*(y - 1 - log(y)) <= (y - 1)^2")
    ratio = d.have("forall z: z >= 1 => log(z) >= 2*(z - 1)/(z + 1)").at(z="y/c")
    split = d.use(log_of_ratio()).at(p="y", q="c")
    apart = d.have("(log(y) - log(c))*(y + c) >= 2*(y - c)", ratio, split)
    tangent = d.have("log(y) <= y - 1")
    left = d.have(f"y <= 1 => {goal}", below, apart, tangent)
    d.have(goal, left, right)
    return d


@once
def two_values() -> Derivation:
    """The mean of a logarithm is least where its argument takes its lowest value and one other."""
    d = Derivation("u, fall, v, M", "U", name="the least mean of a logarithm")
    d.assume("0 < u - fall <= U <= M and fall > 0")
    d.assume("E(U) = u and E((U - u)^2) = v", "Its mean and variance.")
    square = d.have("0 <= (U - u)^2 <= M^2 + u^2")
    spread = d.meanwise("E((U - u)^2) >= 0", square, size="M^2 + u^2")
    t = d.let("t = u + v/fall", "The other value.")
    order = d.have("t >= u and (t - u)*fall = v", t, spread)
    c = d.let("c = (u - fall)/t")
    inside = d.have("0 < c < 1 and c <= U/t", c, order)
    bend = d.let("kappa = (c - 1 - log(c))/(t - u + fall)^2")
    under = d.use(parabola(), "", inside, y="U/t")
    ratio, grows = d.use(log_of_ratio()), d.use(log_rises())
    logs = d.have("log(U/t) = log(U) - log(t)", ratio.at(p="U", q="t"), order)
    scaled = d.have(
        "forall p, q: p*(1 - c)^2 <= q*(U/t - 1)^2 => p <= q/(t - u + fall)^2*(U - t)^2", c, order
    ).at(p="U/t - 1 - log(U/t)", q="c - 1 - log(c)")
    line = d.have("log(U) >= log(t) + U/t - 1 - kappa*(U - t)^2", under, scaled, logs, bend)
    rises = d.have("log(u - fall) <= log(U) <= log(M)", grows)
    mean = d.meanwise(
        "E(log(U)) >= log(t) + E(U)/t - 1 - kappa*(E((U - u)^2) + 2*(u - t)*E(U) + t^2 - u^2)",
        line, rises, square, order, size="|log(u - fall)| + |log(M)| + M + M^2 + u^2",
        why="The parabola's mean depends on two moments alone.",
    )  # fmt: skip
    ends = d.have("log(c) = log(u - fall) - log(t)", ratio.at(p="u - fall", q="t"), c, order)
    d.have(
        "E(log(U)) >= (v*log(u - fall) + fall^2*log(u + v/fall))/(v + fall^2)",
        mean, ends, bend, c, order, d.have("log(t) = log(u + v/fall)", t),
    )  # fmt: skip
    return d


@once
def time_below() -> Derivation:
    """A walk that drifts upward stays below the level `L` for `H` steps, which are few."""
    d = Derivation("whole T, L, B, M, h, rho", "Y[k], whole H", name="the time below a level")
    d.assume("L > 0 and rho > 0 and 0 <= H <= T - 1")
    d.assume("independent(k in 1..: Y[k])")
    d.assume("forall k in 1..T: |Y[k]| <= M and Y[k] <= B", "The steps are bounded.")
    drift = d.assume(
        "forall n in 1..T: sum(k in 1..n: E(Y[k])) >= h + (n - 1)*rho", "The walk's drift."
    )
    walk = "sum(k in 1..{}: Y[k])".format
    stays = d.assume(f"forall n in 1..H: {walk('n')} < L")
    each = "if(sum(l in 1..k: Y[l]) >= L, k, T)"
    tau = d.let(f"tau = min(k in 1..T: {each})", "When it first reaches the level.")
    least = d.use(lemmas.extremes("min"), f=f"k: {each}", m="1", n="T")
    ends = d.have(f"1 <= tau <= T and (tau = T or {walk('tau')} >= L)", tau, least)
    first = d.have(f"forall n in 1..tau - 1: {walk('n')} < L", tau, least.at(k="n"), ends)
    fair = d.use(axioms.wald(), "", ends, first, X="Y", N="tau")
    add = d.use(lemmas.sums(), f="Y")
    top = d.have(
        f"{walk('tau')} <= L + B", add.at(m="1", n="tau"), add.at(m="1", n="0"),
        first.at(n="tau - 1"), ends, why="Only the last step can pass the level.",
    )  # fmt: skip
    later = d.have("H <= tau - 1", ends, stays.at(n="tau"))
    noise = "sum(k in 1..tau: Y[k] - E(Y[k]))"
    means = d.meanwise("forall k in 1..T: -M <= E(Y[k]) <= M", size="M")
    size = d.termwise(f"-2*M*tau <= {noise} <= 2*M*tau", means, ends)
    parts = d.termwise(f"{noise} = {walk('tau')} - sum(k in 1..tau: E(Y[k]))", ends)
    sure = d.have(f"{noise} + rho*H <= L + B - h", parts, top, drift.at(n="tau"), later, ends)
    small = d.have(f"|{noise}| <= 2*M*T and M >= 0", size, ends, means.at(k="1"))
    mean = d.meanwise(f"E({noise}) + rho*E(H) <= L + B - h", sure, small, size="2*M*T + T")
    d.have("E(H) <= (L + B - h)/rho", mean, fair)
    return d
