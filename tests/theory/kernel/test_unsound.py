"""Unsound arguments, as a user would write them, each beside the nearest sound one."""

import pytest

from cuinference.errors import InputError
from theory.kernel import axioms
from validation.claims import Derivation, lemmas
from validation.claims.derived import checked

RANDOM = "must be fixed before the data are drawn"
FALSE = "does not follow from what the step cites. It is false"
UNCOVERED = "not shown to imply one whose probability is bounded"
DEPENDENT = "not shown to be independent"
CONTRADICTORY = "hypotheses contradict one another"

CASES = []


def slip(sound, unsound, reason):
    """The argument stands with `sound`. With `unsound` it fails, and the error matches `reason`."""

    def record(argument):
        CASES.append(pytest.param(argument, sound, unsound, reason, id=argument.__name__))
        return argument

    return record


def draws(independence="independent(k in 1..: X[k])", bounds="0 <= X[k] <= 1"):
    d = Derivation("whole m, mu, epsilon, w[k]", "X[k], whole N, R")
    d.assume("m >= 1 and N >= 1 and epsilon >= 0 and R >= 0")
    d.assume(independence)
    d.assume(f"forall k in 1..: {bounds} and E(X[k]) = mu")
    return d


def hoeffding(d, scope="", **values):
    d.use(lemmas.hoeffding(), scope, **{"n": "m", "low": "0", "high": "1", **values})


def at_each_time(share="delta/(n*(n + 1))"):
    d = Derivation("whole m, whole T, delta", "Z[n], whole N")
    d.assume("1 <= m <= T and 1 <= N <= T and 0 < delta < 1")
    return d, d.assume(f"forall n in 1..: P(Z[n] > 1) <= {share}")


# What must be fixed


@slip("m", "N", f"n {RANDOM}")
def random_count_by_use(count):
    hoeffding(draws(), n=count)


@slip("m", "N", f"n {RANDOM}")
def random_count_by_at(count):
    d, each = at_each_time("delta")
    d.have(f"P(Z[{count}] > 1) <= delta", each.at(n=count))


@slip("m", "N", f"n {RANDOM}")
def random_count_by_have(count):
    d, each = at_each_time("delta")
    d.have(f"P(Z[{count}] > 1) <= delta", each)


@slip("m", "N", f"n {RANDOM}")
def random_count_behind_a_definition(count):
    d, each = at_each_time("delta")
    stop = d.let(f"tau = min({count}, T)")
    d.have("P(Z[tau] > 1) <= delta", each.at(n="tau"), stop)


@slip("m", "N", FALSE)
def random_count_by_an_equation(count):
    d, each = at_each_time("delta")
    d.have(f"forall n in 1..: {count} = n => P(Z[{count}] > 1) <= delta", each)


@slip("epsilon", "R", f"epsilon {RANDOM}")
def random_radius(radius):
    hoeffding(draws(), epsilon=radius)


@slip("alpha", "A", f"delta {RANDOM}")
def random_level(level):
    d = Derivation("alpha", "Z, A")
    d.assume("alpha > 0 and A > 0")
    each = d.assume("forall delta: delta > 0 => P(Z > 1/delta) <= delta")
    d.have(f"P(Z > 1/{level}) <= {level}", each.at(delta=level))


@slip("1", "max(k in 1..m: X[k])", f"high {RANDOM}")
def range_read_off_the_data(high):
    hoeffding(draws(), high=high)


@slip("n <= m", "n = N", f"condition.* {RANDOM}")
def random_condition(condition):
    hoeffding(draws(), f"n in 1..: {condition}", n="n")


@slip("c", "X", FALSE)
def what_holds_at_one_outcome_taken_as_sure(term):
    d = Derivation("c", "X")
    d.have(f"{term} = 1 => P({term} > 2) = P(1 > 2)")


@slip("c", "W", RANDOM)
def random_factor_taken_out_of_a_mean(factor):
    d = Derivation("c", "X, W")
    d.assume("0 <= X <= 1 and 0 <= W <= 1 and 0 <= c <= 1")
    d.meanwise(f"E({factor}*X) = {factor}*E(X)", size="1")


# Unions


@slip("T*delta", "delta", FALSE)
def missing_union(bound):
    d, each = at_each_time("delta")
    d.union(f"P(exists n in 1..T: Z[n] > 1) <= {bound}", each)


@slip(True, False, UNCOVERED)
def random_count_with_no_union(has_union):
    d, line = at_each_time("delta/T")
    if has_union:
        line = d.union("P(exists n in 1..T: Z[n] > 1) <= delta", line)
    d.weaken("P(Z[N] > 1) <= delta", line)


@slip("1", "0", FALSE)
def union_that_miscounts(first):
    d = Derivation("whole T, delta", "Z[n]")
    d.assume("T >= 1 and delta > 0")
    each = d.assume("forall n in 0..T: P(Z[n] > 1) <= delta/T")
    d.union(f"P(exists n in {first}..T: Z[n] > 1) <= delta", each)


@slip("delta/(n*(n + 1))", "delta/n^2", FALSE)
def endless_union_with_too_small_a_share(share):
    d, each = at_each_time(share)
    d.union("P(exists n in 1..: Z[n] > 1) <= delta", each)


@slip(("delta/(n*(n + 1))", "delta/n"), ("delta", "delta*(2 - n)"), FALSE)
def endless_union_with_a_tail_that_turns_negative(bounds):
    share, tail = bounds
    d, each = at_each_time(share)
    d.union("P(exists n in 1..: Z[n] > 1) <= delta", each, tail=tail)


@slip("T", "N", f"n {RANDOM}")
def union_over_a_random_range(last):
    d, each = at_each_time("delta")
    d.union(f"P(exists n in 1..{last}: Z[n] > 1) <= {last}*delta", each)


@slip(2, 1, rf"{UNCOVERED}.* at Z = -")
def one_tail_for_two(count):
    d = Derivation("delta", "Z")
    tails = [d.assume("P(Z >= 1) <= delta"), d.assume("P(Z <= -1) <= delta")]
    d.weaken(f"P(|Z| >= 1) <= {count}*delta", *tails[:count])


@slip("Z > 1", "Z >= 1", rf"{UNCOVERED}.* at Z = 1\.")
def event_with_its_boundary_added(event):
    d = Derivation("delta", "Z")
    d.weaken(f"P({event}) <= delta", d.assume("P(|Z| > 1) <= delta"))


# Independence and means


@slip("w[k]", "R", DEPENDENT)
def dependent_weight(weight):
    d = draws()
    d.have(f"independent(k in 1..: {weight}*X[k])")


@slip("X[k]", "X[k + 1]", DEPENDENT)
def overlapping_draws(other):
    d = draws()
    d.have(f"independent(k in 1..: X[k]*{other})")


@slip("k: X[k]", "k: X[1]", DEPENDENT)
def one_draw_repeated(family):
    hoeffding(draws(), X=family)


@slip("independent(k in 1..: X[k])", "0 = 0", "It needs independent")
def dependent_draws(independence):
    hoeffding(draws(independence))


@slip(True, False, DEPENDENT)
def two_independent_sequences_taken_as_one(is_joint):
    d = Derivation("", "X[k], Y[k]")
    for terms in ["X[k], Y[k]"] if is_joint else ["X[k]", "Y[k]"]:
        d.assume(f"independent(k in 1..: {terms})")
    d.have("independent(k in 1..: X[k] + Y[k])")


@slip("0 <= X[k] <= 1", "0 <= X[k] <= 2", f"It needs .*{FALSE}")
def draws_outside_their_range(bounds):
    hoeffding(draws(bounds=bounds))


@slip("0 <= X <= 1", "0 <= X", FALSE)
def mean_of_an_unbounded_variable(bounds):
    d = Derivation("", "X")
    d.assume(bounds)
    d.meanwise("E(X + 1) = E(X) + 1", size="2")


# Bets and stopping


def ville(change):
    bets(**change)


def bets(joint="X[k], Y[k]", mean="1", shares="1", stake="c", target="c"):
    d = Derivation("c", "X[k], Y[k], R")
    d.assume(f"c > 0 and R > 0 and independent(k in 1..: {joint})")
    gain = f"exp({stake}*X[k] + Y[k])"
    d.assume(f"forall k in 1..: {gain} <= 2 and E({gain}) <= {mean}")
    total = d.termwise(f"sum(j in 1..1: {shares}) = {shares}")
    values = {"J": "1", "w": f"j: {shares}", "M": "j: 2", "step": f"j, x, y: {stake}*x + y"}
    d.use(axioms.ville(), "", total, t=target, **values)


for part, sound, unsound, reason in [
    ("joint", "X[k], Y[k]", "X[k]", "It needs independent"),
    ("mean", "1", "1.01", f"It needs .*{FALSE}"),
    ("shares", "1", "2", "It needs"),
    ("stake", "c", "R", f"step {RANDOM}"),
    ("target", "c", "R", f"t {RANDOM}"),
]:
    slip({part: sound}, {part: unsound}, reason)(ville)


def wald(change):
    stopped(**change)


def stopped(terms="X[k]", level="c", below="N - 1", last="N"):
    d = Derivation("whole T, c", "X[k], Y[k], whole N, R")
    d.assume(f"1 <= N <= T and independent(k in 1..: {terms})")
    d.assume("forall k in 1..: |X[k]| <= 1")
    d.assume(f"forall n in 1..{below}: sum(k in 1..n: X[k]) < {level}")
    d.assume(f"N = T or sum(k in 1..{last}: X[k]) >= {level}")
    d.use(axioms.wald(), L=level, M="1")


for part, sound, unsound, reason in [
    ("terms", "X[k]", "Y[k]", "It needs independent"),
    ("level", "c", "R", f"L {RANDOM}"),
    ("below", "N - 1", "N - 2", "It needs"),  # Not the first passage.
    ("last", "N", "N + 1", "It needs"),  # It looks a step ahead.
]:
    slip({part: sound}, {part: unsound}, reason)(wald)


# Logic


@slip("forall x: exists y: y > x", "exists y: forall x: y > x", FALSE)
def swapped_quantifiers(goal):
    d = Derivation()
    d.have(goal, y="x + 1")


@slip("forall n in 1..: P(Z[n] > 1)", "P(exists n in 1..: Z[n] > 1)", UNCOVERED)
def quantifier_moved_inside_a_probability(chance):
    d = Derivation("p", "Z[n]")
    d.weaken(f"{chance} <= p", d.assume("forall n in 1..: P(Z[n] > 0) <= p"))


@slip("G[0] = 0", "G[1] = G[0] + 1", rf"G\[0\] = 0 {FALSE}")
def induction_with_no_base(start):
    d = Derivation("G[n]")
    d.induct(
        "forall n in 0..: G[n] = n",
        d.assume(start),
        d.assume("forall n in 0..: G[n + 1] = G[n] + 1"),
        on="n",
    )


@slip("0", "1", FALSE)
def induction_that_skips_its_first_step(first):
    d = Derivation("G[n]")
    d.assume("G[0] = 0")
    step = d.assume(f"forall n in {first}..: G[n + 1] = G[n] + 1")
    d.induct("forall n in 0..: G[n] = n", step, on="n")


@slip("n >= 1", "n >= 0", FALSE)
def case_of_an_empty_range(size):
    d = Derivation("whole n, x[k]")
    d.assume(size)
    d.have("x[1] > 0", d.assume("forall k in 1..n: x[k] > 0"))


@slip("j", "k", "The name k is taken")
def variable_that_shadows_a_symbol(name):
    d = Derivation("whole k, x[i]")
    d.have(f"forall {name} in k..k: x[{name}] = x[k]")


@slip("x[k]", "x[j]", FALSE)
def variable_captured_by_a_sum(term):
    lemma = Derivation("c")
    lemma.termwise("sum(k in 1..2: c) = 2*c")
    d = Derivation("x[i]")
    each = d.use(lemma, "k in 1..2", c="x[k]")
    d.have(f"forall k in 1..2: sum(j in 1..2: {term}) = 2*x[k]", each)


# Numbers


@slip("x > 0", "x >= 0", r"no value at x = 0\b")
def division_by_zero(sign):
    d = Derivation("x")
    d.assume(sign)
    d.have("x/x = 1")


@slip("c > 0", "c >= 0", rf"{FALSE} at .*c = 0\b")
def zero_cancelled(sign):
    d = Derivation("a, b, c")
    d.assume(sign)
    d.have("a = b", d.assume("a*c = b*c"))


@slip("x >= 0", "x >= -1", r"no value at x = -")
def root_of_a_negative_number(sign):
    d = Derivation("x")
    d.assume(sign)
    d.have("sqrt(x)^2 = x")


@slip("x > 0", "x > -1", "Step 1 fails: x > 1")
def sign_inferred_from_a_logarithm(sign):
    d = Derivation("x")
    d.assume(sign)
    d.have("x > 1", d.assume("log(x) > 0"))


@slip("whole x", "x", rf"{FALSE} at x = ")
def real_number_taken_as_whole(symbol):
    d = Derivation(symbol)
    d.have("x > 0 => x >= 1")


@slip("ceil(mu^2) + 1", "mu^2 + 1", "n is whole, and its value is real")
def count_that_is_not_whole(count):
    hoeffding(draws(), n=count)


@slip("n >= 0", "n >= -1", rf"{FALSE} at n = -1\b")
def sum_over_a_backward_range(size):
    d = Derivation("whole n")
    d.assume(size)
    d.termwise("sum(k in 1..n: 1) = n")


# Statements that say nothing


@slip("x >= 1", "x >= 3", CONTRADICTORY)
def contradictory_assumptions(lower):
    d = Derivation("x")
    d.have("x*x <= 4", d.assume(lower), d.assume("x <= 2"))
    checked(d)


@slip("<", ">", CONTRADICTORY)
def assumptions_that_a_logarithm_contradicts(sign):
    d = Derivation("delta")
    d.assume("0 < delta < 1")
    d.have("delta*log(delta) < 0", d.assume(f"log(delta) {sign} 0"))
    checked(d)


@slip("N[t] >= 0", "N[t] > t", CONTRADICTORY)
def contradictory_premises(lower):
    d = Derivation("whole T", "whole N[t]")
    d.assume("T >= 1")
    few = d.premise("forall t in 1..T: N[t] <= t", "One pull a round.")
    d.have("|N[T]| <= T", few, d.premise(f"forall t in 1..T: {lower}", "A count."))
    checked(d)


@slip(
    "forall t in 0..T - 1: N[t + 1] <= N[t] + 1",
    "forall s in 0..T: not N[s] > s",
    "only restates the premise",
)
def premise_that_is_the_conclusion(premise):
    d = Derivation("whole T", "whole N[t]")
    d.assume("N[0] = 0")
    d.induct("forall t in 0..T: N[t] <= t", d.premise(premise, "The rule."), on="t")
    checked(d)


@pytest.mark.parametrize(("argument", "sound", "unsound", "reason"), CASES)
def test_only_the_sound_argument_stands(argument, sound, unsound, reason):
    argument(sound)
    with pytest.raises(InputError, match=reason):
        argument(unsound)
