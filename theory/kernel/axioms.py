"""All that is taken on trust. `rules.specialise` puts values for an axiom's symbols."""

from functools import cache

from theory.kernel.reading import read, read_symbols
from theory.kernel.rules import Citation, Theorem, _theorem

_NUMBERS = ""  # Facts of arithmetic need no source.
_MEASURE = "Durrett, Probability: Theory and Examples, 5th edition"


def _axiom(citation: Citation, fixed: str, random: str, *texts: str) -> Theorem:
    """The last text is the conclusion, and the others are the hypotheses."""
    *hypotheses, conclusion = (read(text, read_symbols(fixed, random)) for text in texts)
    return _theorem(conclusion, hypotheses=hypotheses, axioms=[citation])


def _each(pattern: str, count: int, joint: str) -> str:
    return joint.join(pattern.replace("#", str(place)) for place in range(count))


_INDUCTION = Citation("Induction", "Over the whole numbers from any start, up or down.", _NUMBERS)
_SUMS = Citation(
    "Finite sums",
    "An empty sum is 0, and any other is its last term added to the rest. So sums can be "
    "compared term by term.",
    _NUMBERS,
)
_EXTREMES = Citation("Extremes", "Finitely many numbers have a least and a greatest.", _NUMBERS)
_PROBABILITY = Citation(
    "Probability",
    r"$P(A) \ge 0$ and $P(A) + P(\neg A) = 1$. If $A$ implies that one of some events holds, "
    r"$P(A)$ is at most the sum of their probabilities. They may be countably many.",
    _MEASURE,
)
_MEANS = Citation(
    "Expectation",
    "On bounded variables it is linear and keeps order. That of an indicator is a probability.",
    _MEASURE,
)
_INDEPENDENCE = Citation(
    "Independence",
    "Fixed functions of independent draws are independent. The variances of bounded ones add.",
    _MEASURE,
)


@cache
def induction(*, down: bool) -> Theorem:
    span, step = ("..m", "k - 1") if down else ("m..", "k + 1")
    steps = f"forall k in {span}: A[k] => A[{step}]"
    text = f"A[m] and ({steps}) => forall k in {span}: A[k]"
    return _axiom(_INDUCTION, "", "event A[k], whole m", text)


@cache
def sums() -> Theorem:
    return _axiom(
        _SUMS, "", "f[k]",
        "forall m in .., n in ..: "
        "sum(k in m..n: f[k]) = if(n < m, 0, sum(k in m..n - 1: f[k]) + f[n])",
    )  # fmt: skip


@cache
def termwise(count: int) -> Theorem:
    terms, totals = (_each(f"a# * {f} + ", count, "") for f in ("f#[k]", "sum(k in m..n: f#[k])"))
    return _axiom(
        _SUMS, "", f"{_each('a#, f#[k], ', count, '')} c, whole m, whole n",
        f"m <= n + 1 and (forall k in m..n: {terms} c >= 0) => {totals} c * (n - m + 1) >= 0",
    )  # fmt: skip


@cache
def extremes(which: str) -> Theorem:
    extreme, order = f"{which}(j in m..n: f[j])", {"min": "<=", "max": ">="}[which]
    return _axiom(
        _EXTREMES, "", "f[k], whole m, whole n",
        f"m <= n => (forall k in m..n: {extreme} {order} f[k]) "
        f"and (exists k in m..n: {extreme} = f[k])",
    )  # fmt: skip


@cache
def complement() -> Theorem:
    return _axiom(_PROBABILITY, "", "event A", "0 <= P(A) <= 1 and P(A) + P(not A) = 1")


@cache
def covering(count: int) -> Theorem:
    return _axiom(
        _PROBABILITY, "", f"event A {_each(', event B#', count, '')}",
        f"A => {_each('B# or ', count, '')} 0 = 1",
        f"P(A) <= {_each('P(B#) + ', count, '')} 0",
    )  # fmt: skip


@cache
def finite_union() -> Theorem:
    text = "P(exists k in m..n: A[k]) <= sum(k in m..n: P(A[k]))"
    return _axiom(_PROBABILITY, "whole m, whole n", "event A[k]", text)


@cache
def endless_union() -> Theorem:
    """The sum of the probabilities telescopes."""
    return _axiom(
        _PROBABILITY, "whole m, F[k]", "event A[k]",
        "forall k in m..: P(A[k]) <= F[k] - F[k + 1] and F[k] >= 0",
        "P(exists k in m..: A[k]) <= F[m]",
    )  # fmt: skip


@cache
def meanwise(count: int) -> Theorem:
    return _axiom(
        _MEANS, f"{_each('a#, ', count, '')} c, M", _each("X#", count, ", "),
        *(f"|X{place}| <= M" for place in range(count)),
        f"{_each('a# * X# + ', count, '')} c >= 0",
        f"{_each('a# * E(X#) + ', count, '')} c >= 0",
    )  # fmt: skip


@cache
def mean_of_sum() -> Theorem:
    return _axiom(
        _MEANS, "whole m, whole n, M", "X[k]",
        "forall k in m..n: |X[k]| <= M",
        "E(sum(k in m..n: X[k])) = sum(k in m..n: E(X[k]))",
    )  # fmt: skip


@cache
def indicator() -> Theorem:
    return _axiom(_MEANS, "", "event A", "E(if(A, 1, 0)) = P(A)")


@cache
def functions_of_draws(count: int) -> Theorem:
    draw = _each("X#[k]", count, ", ")
    return _axiom(
        _INDEPENDENCE, f"weight[k]({_each('x#', count, ', ')})", f"{draw}, Y[k]",
        f"independent(k in 1..: {draw})",
        f"forall k in 1..: Y[k] = weight[k]({draw})",
        "independent(k in 1..: Y[k])",
    )  # fmt: skip


@cache
def variance_of_sum() -> Theorem:
    return _axiom(
        _INDEPENDENCE, "whole n, M", "X[k]",
        "independent(k in 1..: X[k])",
        "forall k in 1..n: |X[k]| <= M and E(X[k]) = 0",
        "E(sum(k in 1..n: X[k])^2) = sum(k in 1..n: E(X[k]^2))",
    )  # fmt: skip


@cache
def hoeffding() -> Theorem:
    citation = Citation(
        "Hoeffding's inequality",
        r"Let independent $X_k$ have mean 0, and lie in fixed ranges whose squared lengths sum to "
        r"at most $v$. Their sum reaches $t \ge 0$ with probability at most $\exp(-2t^2/v)$.",
        "Hoeffding, Probability inequalities for sums of bounded random variables, 1963",
    )
    return _axiom(
        citation, "whole n, low[k], high[k], v, t", "X[k]",
        "independent(k in 1..: X[k])",
        "forall k in 1..n: low[k] <= X[k] <= high[k] and E(X[k]) = 0",
        "sum(k in 1..n: (high[k] - low[k])^2) <= v and v > 0 and t >= 0",
        "P(sum(k in 1..n: X[k]) >= t) <= exp(-2 * t^2 / v)",
    )  # fmt: skip


@cache
def subgaussian_tails() -> Theorem:
    citation = Citation(
        "Hoeffding's inequality for sub-Gaussian terms",
        r"Let independent $X_k - \mu$ be centred and $\sigma^2$-sub-Gaussian. "
        r"A sum of $n$ reaches $t \ge 0$ "
        r"with probability at most $\exp(-t^2/(2n\sigma^2))$, and so does its negative.",
        "Wainwright, High-Dimensional Statistics, chapter 2",
    )
    total, tail = "sum(k in 1..n: X[k]) - n * mu", "exp(-t^2 / (2 * n * sigma^2))"
    return _axiom(
        citation, "whole n, mu, sigma, t", "X[k]",
        "independent(k in 1..: X[k])",
        "forall k in 1..n: subgaussian((X[k] - mu) / sigma)",
        "n >= 1 and sigma > 0 and t >= 0",
        f"P({total} >= t) <= {tail} and P({total} <= -t) <= {tail}",
    )  # fmt: skip


@cache
def bennett() -> Theorem:
    citation = Citation(
        "Bennett's inequality",
        r"Let independent $X_k$ have mean 0, sizes at most $B$ and variances that sum to at most "
        r"$v$. Their sum reaches $uv/B$, for $u \ge 0$, with probability at most "
        r"$\exp(-v h(u)/B^2)$, where $h(u) = (1+u)\log(1+u) - u$.",
        "Bennett, Probability inequalities for the sum of independent random variables, 1962",
    )
    return _axiom(
        citation, "whole n, B, v, u", "X[k]",
        "independent(k in 1..: X[k])",
        "forall k in 1..n: |X[k]| <= B and E(X[k]) = 0",
        "sum(k in 1..n: E(X[k]^2)) <= v and v > 0 and B > 0 and u >= 0",
        "P(sum(k in 1..n: X[k]) >= u * v / B) <= exp(-v / B^2 * ((1 + u) * log(1 + u) - u))",
    )  # fmt: skip


@cache
def ville() -> Theorem:
    citation = Citation(
        "Ville's inequality",
        r"Let each of some bets multiply its wealth by a fixed, positive and bounded function of "
        r"each of some independent draws, with mean at most 1. If they start with at most 1 in "
        r"all, their total wealth ever reaches $t > 0$ with probability at most $1/t$.",
        "Ville, Étude critique de la notion de collectif, 1939",
    )
    step = "step[j](X[k], Y[k])"
    return _axiom(
        citation, "whole J, w[j], M[j], step[j](x, y), t", "X[k], Y[k]",
        "independent(k in 1..: X[k], Y[k])",
        f"forall j in 1..J, k in 1..: exp({step}) <= M[j] and E(exp({step})) <= 1",
        "(forall j in 1..J: w[j] >= 0) and sum(j in 1..J: w[j]) <= 1 and t > 0",
        f"P(exists n in 1..: sum(j in 1..J: w[j] * exp(sum(k in 1..n: {step}))) >= t) <= 1 / t",
    )  # fmt: skip


@cache
def wald() -> Theorem:
    citation = Citation(
        "Wald's identity",
        r"Add up independent, bounded $X_k$ until their sum reaches a fixed level, or a fixed "
        r"number have been added. The sum of $X_k - E X_k$ over those terms has mean 0.",
        "Wald, On cumulative sums of random variables, 1944. For terms of unequal laws it is the "
        f"optional stopping theorem: {_MEASURE}",
    )
    return _axiom(
        citation, "whole T, L, M", "X[k], whole N",
        "independent(k in 1..: X[k])",
        "forall k in 1..T: |X[k]| <= M",
        "1 <= N <= T and (forall n in 1..N - 1: sum(k in 1..n: X[k]) < L)",
        "N = T or sum(k in 1..N: X[k]) >= L",
        "E(sum(k in 1..N: X[k] - E(X[k]))) = 0",
    )  # fmt: skip
