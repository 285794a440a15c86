"""The regret of `cuucb-bounded`, on losses in [0, 1].

Block k of an arm is its k-th label, of loss X, with the coarse-only rows since the label before.
D is the label's coarse score less the mean of theirs. To compare a definition with the code, a run
records `shipped`, which holds the code's values by the definition's name.
"""

from theory import lemmas
from theory.kernel import axioms
from theory.tactics.derivation import Derivation
from theory.tactics.once import once
from theory.theorems.coupled.counting import one_term
from theory.theorems.samples import bounded_moments
from theory.theorems.walks import log_rises, time_below, two_values

HEIGHT = "log(kappa/(delta*w[b[i]]))"

_BETS = (
    "J >= 1 and (forall j in 1..J: |lambda[j]| < a[j] and w[j] > 0) and sum(j in 1..J: w[j]) <= 1",
    "Each bet has a cushion, a weight and a share.",
)
_BLOCK = "0 <= X[k] <= 1 and |D[k]| <= 1 and E(X[k]) = m and E(D[k]) = 0"
_RISES = "F[n] = F[n - 1] or (F[n] > F[n - 1] and W[n](F[n]) >= 1/delta)"


@once
def floor_holds() -> Derivation:
    """A floor `F` that rises only where the bets have won seldom passes the mean loss `m`."""
    d = Derivation(
        "whole J, a[j], lambda[j], w[j], m, delta",
        "X[k], D[k], F[n], whole M",
        name="the floor's guarantee",
    )
    d.assume("delta > 0 and F[0] = 0")
    d.assume(*_BETS)
    d.assume("independent(k in 1..: X[k], D[k])")
    d.assume(f"forall k in 1..: {_BLOCK}")
    cushioned = "a[j] + X[k] + lambda[j]*D[k]"
    logs = d.let(f"Z[j,n] = sum(k in 1..n: log({cushioned}))")
    term = "w[j]*exp(Z[j,n] - n*log(a[j] + {}))".format
    wealth = d.let(f"W[n](x) = sum(j in 1..J: {term('x')})")
    rises = d.assume(f"forall n in 1..M: {_RISES}")

    mean = d.have("0 <= m <= 1", d.use(bounded_moments(), X="X[1]", low="0", b="1", mu="m"))
    each, step = "forall j in 1..J, k in 1..:", f"log({cushioned}) - log(a[j] + m)"
    inside = d.have(f"{each} 0 < {cushioned} <= 2*a[j] + 1 and a[j] + m > 0", mean)
    ratio = d.have("forall p, q: p > 0 and q > 0 => exp(log(p) - log(q)) = p/q")
    factor = d.have(
        f"{each} exp({step}) = ({cushioned})/(a[j] + m)",
        ratio.at(p=cushioned, q="a[j] + m"), inside,
    )  # fmt: skip
    most = "(2*a[j] + 1)/(a[j] + m)"
    small = d.have(f"{each} 0 <= exp({step}) <= {most}", factor, inside)
    linear = d.meanwise(
        f"{each} (a[j] + m)*E(exp({step})) = a[j] + E(X[k]) + lambda[j]*E(D[k])",
        factor, small, inside, size=f"{most} + 1",
    )  # fmt: skip
    fair = d.have(f"{each} E(exp({step})) <= 1", linear, inside, why="Against $m$, a bet is fair.")
    ville = d.use(
        axioms.ville(), "", small, fair, Y="D", M=f"j: {most}", t="1/delta",
        step="j, x, y: log(a[j] + x + lambda[j]*y) - log(a[j] + m)",
    )  # fmt: skip
    walk = d.termwise(
        f"forall j in 1..J, n in 1..: sum(k in 1..n: {step}) "
        f"= sum(k in 1..n: log({cushioned})) - n*log(a[j] + m)"
    )
    total = f"sum(j in 1..J: w[j]*exp(sum(k in 1..n: {step})))"
    dearer = d.have(
        "forall p, z, n in 1.., y, x: 0 < y <= x and p > 0 "
        "=> p*exp(z - n*log(x)) <= p*exp(z - n*log(y))"
    ).at(p="w[j]", z="Z[j,n]", y="a[j] + m", x="a[j] + F[n]")
    less = d.have(
        f"forall n in 1.., j in 1..J: F[n] > m => {term('F[n]')} <= {term('m')}", dearer, mean,
        why="Wealth falls as the candidate mean rises.",
    )  # fmt: skip
    falls = d.termwise(
        f"forall n in 1..: F[n] > m => sum(j in 1..J: {term('F[n]')}) <= {total}", less, walk, logs
    )
    won = f"exists t in 1..: {total.replace('1..n', '1..t')} >= 1/delta"
    passes = d.have(
        f"forall n in 1..M: F[n] > m and F[n - 1] <= m => ({won})", rises, falls, wealth, t="n"
    )
    never = d.induct(f"forall l in 0..M: F[l] > m => ({won})", passes.at(n="l + 1"), mean, on="l")
    d.weaken("P(exists n in 0..M: F[n] > m) <= delta", ville, never)
    return d


@once
def block_sizes() -> Derivation:
    """Under rule (2), blocks have two sizes. One with `r` coarse-only rows gains `g[r]`."""
    d = Derivation("alpha, g[r]", name="the sizes of the blocks")
    d.assume("0 < alpha <= 1")
    rows = d.let("R[k] = if(k <= 1, 0, ceil((k - 1)/alpha) - ceil((k - 2)/alpha) - 1)")
    short, long = "g[floor(1/alpha) - 1]", "g[ceil(1/alpha) - 1]"
    rate = d.let(f"rho = {short} + (1/alpha - floor(1/alpha))*({long} - {short})")
    start = d.let(f"h = g[0] - max({short} - {long}, 0)")
    late = d.let("e[n] = ceil((n - 1)/alpha) - (n - 1)/alpha", "How late a label comes.")
    apart = d.have("forall n in 1..: (n + 1 - 1)/alpha = (n - 1)/alpha + 1/alpha")
    extra = "R[n + 1] + 1 - floor(1/alpha)"
    moves = d.have(
        f"forall n in 1..: {extra} = e[n + 1] - e[n] + 1/alpha - floor(1/alpha)", rows, late, apart
    )
    small = d.have("forall n in 1..: 0 <= e[n] < 1", late)
    either = d.have(
        f"forall n in 1..: {extra} = 0 or ({extra} = 1 and R[n + 1] = ceil(1/alpha) - 1)",
        moves, small,
    )  # fmt: skip
    linear = d.have(
        f"forall n in 1..: g[R[n + 1]] = {short} + ({extra})*({long} - {short})", either
    )
    gain = d.have(
        f"forall n in 1..: g[R[n + 1]] = rho + (e[n + 1] - e[n])*({long} - {short})",
        linear, moves, rate,
    )  # fmt: skip
    first = d.have("e[1] = 0 and R[1] = 0", late, rows, d.have("(1 - 1)/alpha = 0"))
    total = d.induct(
        f"forall n in 1..: sum(k in 1..n: g[R[k]]) = g[0] + (n - 1)*rho + e[n]*({long} - {short})",
        gain, first, d.use(lemmas.sums(), f="k: g[R[k]]"), on="n",
    )  # fmt: skip
    d.have("forall n in 1..: sum(k in 1..n: g[R[k]]) >= h + (n - 1)*rho", total, small, start)
    return d


@once
def labels_spent() -> Derivation:
    """One bet against a mean loss `x` below the arm's `m` stays below `L` for `H` labels."""
    d = Derivation(
        "whole T, a, lambda, m, x, L, h, rho, v[k], g[k]",
        "X[k], D[k], whole H",
        name="the labels that a worse arm takes",
    )
    d.assume("|lambda| < a and x >= 0 and m > 0 and L > 0 and rho > 0 and 0 <= H <= T - 1")
    d.assume("independent(k in 1..: X[k], D[k])")
    d.assume(f"forall k in 1..: {_BLOCK}")
    d.assume("forall k in 1..: E((X[k] + lambda*D[k] - m)^2) = v[k]")
    least = d.assume(f"forall k in 1..: g[k] = {_drift('v[k]', 'a', 'lambda', 'm', 'x')}")
    grows = d.assume("forall n in 1..: sum(k in 1..n: g[k]) >= h + (n - 1)*rho")
    cushioned, each = "a + X[k] + lambda*D[k]", "forall k in 1..:"
    stays = d.assume(f"forall n in 1..H: sum(k in 1..n: log({cushioned})) - n*log(a + x) < L")

    low, high = "a - |lambda|", "a + 1 + |lambda|"
    inside = d.have(f"{each} 0 < {low} <= {cushioned} <= {high}")
    mean = d.meanwise(f"{each} E({cushioned}) = a + E(X[k]) + lambda*E(D[k])", inside, size=high)
    error, bare = f"({cushioned} - (a + m))^2", "(X[k] + lambda*D[k] - m)^2"
    most = f"({high} + a + m)^2"
    square = d.have(f"{each} 0 <= {error} = {bare} <= {most}", inside)
    spread = d.meanwise(f"{each} E({error}) = E({bare})", square, size=most)
    worst = d.use(
        two_values(), "k in 1..", inside, mean, spread,
        U=cushioned, u="a + m", fall="m + |lambda|", v="v[k]", M=high,
    )  # fmt: skip
    order = d.use(log_rises())
    logs = d.have(
        f"{each} log({low}) <= log({cushioned}) <= log({high})",
        inside, order.at(p=low, q=cushioned), order.at(p=cushioned, q=high),
    )  # fmt: skip
    step = f"log({cushioned}) - log(a + x)"
    size = f"|log({low})| + |log({high})| + |log(a + x)|"
    shift = d.meanwise(f"{each} E({step}) = E(log({cushioned})) - log(a + x)", logs, size=size)
    each_gain = d.have(f"{each} E({step}) >= g[k]", shift, worst, least)
    gains = d.termwise(
        f"forall n in 1..: sum(k in 1..n: E({step})) >= sum(k in 1..n: g[k])", each_gain
    )
    walk = d.termwise(
        f"forall n in 1..: sum(k in 1..n: {step}) = sum(k in 1..n: log({cushioned})) - n*log(a + x)"
    )
    d.use(
        time_below(), "", logs, gains, grows, walk, stays,
        Y=f"k: {step}", B=f"log({high}) - log(a + x)", M=size,
    )  # fmt: skip
    return d


def _drift(v: str, a: str, weight: str, m: str, x: str) -> str:
    fall = f"({m} + |{weight}|)"
    logs = f"{v}*log({a} - |{weight}|) + {fall}^2*log({a} + {m} + {v}/{fall})"
    return f"({logs})/({v} + {fall}^2) - log({a} + {x})"


@once
def shared_rounds() -> Derivation:
    """The `T` rounds are shared among arms, of which the worse have a cap unless `A` happens."""
    d = Derivation(
        "whole K, whole T, Delta[i], Delta_max, theta, delta, c[i]",
        "N[i], event A",
        name="sharing the rounds",
    )
    d.assume("K >= 1 and 0 <= theta <= Delta_max and P(A) <= delta")
    d.assume("forall i in 1..K: 0 <= Delta[i] <= Delta_max and 0 <= N[i] <= T")
    d.assume("sum(i in 1..K: N[i]) = T")
    kept = "if(A, 0, N[i])"
    capped = d.assume(f"forall i in 1..K: Delta[i] > theta => E({kept}) <= c[i]")
    regret, excess = "sum(i in 1..K: Delta[i]*N[i])", f"max(Delta[i] - theta, 0)*{kept}"
    failed, total = "(Delta_max - theta)*if(A, 1, 0)", f"sum(i in 1..K: {excess})"
    sure = d.termwise(
        f"0 <= {regret} <= (theta + {failed})*sum(i in 1..K: N[i]) + {total}",
        why=r"Each pull costs $\theta$, and what its gap has above that.",
    )
    sizes = d.termwise(f"{regret} <= Delta_max*sum(i in 1..K: N[i])")
    parts = d.termwise(f"0 <= {total} <= Delta_max*sum(i in 1..K: N[i])")
    some = d.have("T >= 0 and Delta_max*T >= 0", d.have("0 <= N[1] <= T"))
    mean = d.meanwise(
        f"E({regret}) <= theta*T + (Delta_max - theta)*T*E(if(A, 1, 0)) + E({total})",
        sure, sizes, parts, some, size="Delta_max*T + 1",
    )  # fmt: skip
    small = d.have(f"forall i in 1..K: |{excess}| <= Delta_max*T")
    swapped = d.use(
        lemmas.mean_of_sum(), "", small, m="1", n="K", M="Delta_max*T", X=f"i: {excess}"
    )
    scaled = d.meanwise(
        f"forall i in 1..K: E({excess}) = max(Delta[i] - theta, 0)*E({kept})",
        small, some, size="Delta_max*T + T",
    )  # fmt: skip
    caps = "sum(i in 1..K: if(Delta[i] > theta, (Delta[i] - theta)*c[i], 0))"
    each = d.termwise(f"sum(i in 1..K: E({excess})) <= {caps}", scaled, capped)
    d.have(
        f"E({regret}) <= theta*T + {caps} + delta*T*(Delta_max - theta)",
        mean, swapped, each, some, d.use(lemmas.indicator()),
    )  # fmt: skip
    return d


@once
def regret_of_bets(height: str = HEIGHT) -> Derivation:
    d = Derivation(
        "whole K, whole T, whole i_star, whole J, whole b[i], a[j], lambda[j], w[j], alpha[i], "
        "m[i], Var_G[i], Var_C[i], Cov[i], delta, kappa, epsilon, theta, Delta_max",
        "X[i,k], D[i,k], F[i,n], whole N[i], whole M[i], whole H[i]",
        name="the regret of fixed bets",
    )
    arms, worse = "forall i in 1..K", "i in 1..K: Delta[i] > theta"
    d.assume("0 < delta < 1 <= kappa and epsilon >= 0", "The error rate, and two allowances.")
    d.assume(*_BETS)
    d.assume(
        f"{arms}: 0 < alpha[i] <= 1 and 1 <= b[i] <= J",
        "Each arm has a ground fraction, and any one bet $b_i$ is chosen for it.",
    )
    d.assume(
        f"{arms}: independent(k in 1..: X[i,k], D[i,k])",
        "A block is a label's loss $X$, and the excess $D$ of its coarse score over the mean of "
        "those since the label before.",
    )
    d.assume(f"{arms}, k in 1..: {_BLOCK.replace('[k]', '[i,k]').replace('= m', '= m[i]')}")
    gaps = d.let("Delta[i] = m[i] - m[i_star]", "The gaps.")
    d.assume(
        f"1 <= i_star <= K and 0 <= theta <= Delta_max and ({arms}: 0 <= Delta[i] <= Delta_max)",
        r"A best arm, and any threshold $\theta$.",
    )
    rows = d.let(
        "R[i,k] = if(k <= 1, 0, ceil((k - 1)/alpha[i]) - ceil((k - 2)/alpha[i]) - 1)",
        "A block's coarse-only rows under rule (2).",
        shipped=lambda shipped, i, k: shipped["R"](i, k),
    )
    a, weight = "a[b[i]]", "lambda[b[i]]"
    d.let(
        f"V[i,r] = Var_G[i] + if(r >= 1, {weight}^2*Var_C[i]*(1 + 1/r) - 2*{weight}*Cov[i], 0)",
        "The variance of a block with $r$ of them.",
    )
    d.assume(f"{arms}, k in 1..: E((X[i,k] + {weight}*D[i,k] - m[i])^2) = V[i,R[i,k]]")
    rival = d.let("x = m[i_star] + epsilon")
    drift = d.let(
        f"g[i,r] = {_drift('V[i,r]', a, weight, 'm[i]', 'x')}", "Its least mean gain against $x$."
    )
    short, long = "g[i,floor(1/alpha[i]) - 1]", "g[i,ceil(1/alpha[i]) - 1]"
    rate = d.let(f"rho[i] = {short} + (1/alpha[i] - floor(1/alpha[i]))*({long} - {short})")
    d.assume(f"{arms}: Delta[i] > theta => rho[i] > 0", "The chosen bets gain on the worse arms.")
    start = d.let(f"h[i] = g[i,0] - max({short} - {long}, 0)")
    level = d.let(f"L[i] = {height}", "The level that is enough for the chosen bet.")
    largest = d.let(f"B[i] = log({a} + 1 + |{weight}|) - log({a} + x)", "The largest gain.")
    cap = d.let(
        "c[i] = 2 + (L[i] + B[i] - h[i])/(alpha[i]*rho[i])",
        "The cap on an arm's pulls.",
        shipped=lambda shipped, i: shipped["c"](i),
    )
    bound = d.let(
        "U = theta*T + sum(i in 1..K: if(Delta[i] > theta, (Delta[i] - theta)*c[i], 0)) "
        "+ delta*T*(Delta_max - theta)",
        shipped=lambda shipped: shipped["U"],
    )
    logs = d.let("Z[i,j,n] = sum(k in 1..n: log(a[j] + X[i,k] + lambda[j]*D[i,k]))")
    term = "w[{0}]*exp(Z[i,{0},n] - n*log(a[{0}] + F[i,n]))".format
    wealth = d.let(
        "W[i,n](y) = sum(j in 1..J: w[j]*exp(Z[i,j,n] - n*log(a[j] + y)))",
        "The bets' wealth against the mean loss $y$, after $n$ labels.",
    )
    counts = d.premise(
        f"sum(i in 1..K: N[i]) = T and ({arms}: 0 <= N[i] <= T and 0 <= H[i] <= min(M[i], T - 1))",
        "An arm gets $N$ pulls and $M$ labels, $H$ of them before its last pull.",
    )
    rule = d.premise(f"{arms}: N[i] <= 2 + H[i]/alpha[i]", "Rule (2) keeps the labels up.")
    rises = d.premise(
        f"{arms}: F[i,0] = 0 and (forall n in 1..M[i]: {_RISES.replace('[n', '[i,n')})",
        "An arm's floor $F$ rises only as far as the bets have won.",
    )
    stops = d.premise(
        f"{arms}, n in 1..M[i]: W[i,n](F[i,n]) < kappa/delta", "It rises about as far as that."
    )
    chosen = d.premise(
        f"{arms}: exists n in 0..M[i_star]: F[i,H[i]] <= F[i_star,n] + epsilon",
        "At its last pull, an arm's floor is no higher than the best arm's.",
    )

    fails = d.let("A = exists n in 0..M[i_star]: F[i_star,n] > m[i_star]")
    holds = d.use(
        floor_holds(), "", rises.at(i="i_star"), wealth, logs,
        X="k: X[i_star,k]", D="k: D[i_star,k]", F="n: F[i_star,n]", M="M[i_star]", m="m[i_star]",
        Z="j, n: Z[i_star,j,n]", W="n, y: W[i_star,n](y)",
    )  # fmt: skip
    rare = d.weaken("P(A) <= delta", holds, fails)
    mean = d.use(bounded_moments(), X="X[i_star,1]", low="0", b="1", mu="m[i_star]")
    signs = d.have(f"x >= 0 and ({arms}: Delta[i] > theta => m[i] > 0)", mean, rival, gaps)
    order = d.induct(
        f"{arms}, n in 0..M[i], l in n..M[i]: F[i,n] <= F[i,l]", rises.at(n="l + 1"), on="l"
    )
    low = d.have(
        f"{arms}, n in 1..H[i]: not A => 0 <= F[i,n] <= x",
        order.at(l="H[i]"), order.at(n="0", l="n"), rises, chosen, fails, rival, counts,
        why="While the best arm's floor holds, no floor passes $x$ before its arm's last pull.",
    )  # fmt: skip
    positive = d.have("forall z: exp(z) > 0")
    one = d.use(one_of_many(), "i in 1..K, n in 1..", positive, j="b[i]", f=f"j: {term('j')}")
    poor = d.have(f"{arms}, n in 1..H[i]: {term('b[i]')} < kappa/delta", one, stops, wealth, counts)
    share = d.use(one_of_many(), "i in 1..K", j="b[i]", f="w")
    goal = "kappa/(delta*w[b[i]])"
    large = d.have(f"{arms}: {goal} > 1", share)
    above = d.have("forall q: q > 1 => log(q) > 0").at(q=goal)
    levels = d.have(f"{arms}: L[i] >= log({goal}) > 0", level, large, above)
    gain = f"Z[i,b[i],n] - n*log({a} + F[i,n])"
    divided = d.have(f"{arms}, n in 1..H[i]: exp({gain}) < {goal}", poor)
    solved = d.have("forall z, q: exp(z) < q => z < log(q)", positive).at(z=gain, q=goal)
    cheaper = d.have(
        f"{arms}, n in 1..H[i]: not A => n*log({a} + F[i,n]) <= n*log({a} + x)",
        d.use(log_rises()).at(p=f"{a} + F[i,n]", q=f"{a} + x"), low,
    )  # fmt: skip
    stays = d.have(
        f"{arms}, n in 1..H[i]: not A => Z[i,b[i],n] - n*log({a} + x) < L[i]",
        divided, solved, cheaper, levels, why="So the chosen bet stays below its level.",
    )  # fmt: skip
    grows = d.use(
        block_sizes(), "i in 1..K", rows, rate, start,
        alpha="alpha[i]", g="r: g[i,r]", R="k: R[i,k]", rho="rho[i]", h="h[i]",
    )  # fmt: skip
    labels = d.use(
        labels_spent(), worse, signs, levels, counts, drift, grows, stays, logs,
        a=a, m="m[i]", L="L[i]", h="h[i]", rho="rho[i]", v="k: V[i,R[i,k]]", g="k: g[i,R[i,k]]",
        X="k: X[i,k]", D="k: D[i,k]", H="if(A, 0, H[i])", **{"lambda": weight},
    )  # fmt: skip
    pulls = d.meanwise(
        f"{arms}: E(if(A, 0, N[i])) <= 2 + E(if(A, 0, H[i]))/alpha[i]", rule, counts, size="T"
    )
    capped = d.have(
        f"{arms}: Delta[i] > theta => E(if(A, 0, N[i])) <= c[i]", pulls, labels, cap, largest
    )
    total = d.use(shared_rounds(), "", rare, counts, capped)
    d.have("E(sum(i in 1..K: Delta[i]*N[i])) <= U", total, bound)
    return d


@once
def one_of_many() -> Derivation:
    d = Derivation("whole J, whole j", "f[l]", name="one term of a sum")
    d.assume("1 <= j <= J and (forall l in 1..J: f[l] >= 0)")
    most = d.termwise("sum(l in 1..J: if(j = l, f[j], 0)) <= sum(l in 1..J: f[l])")
    d.have("f[j] <= sum(l in 1..J: f[l])", most, d.use(one_term(), K="J", x="f[j]"))
    return d
