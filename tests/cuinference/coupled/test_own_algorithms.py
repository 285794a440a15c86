"""Users' indices and policies, and the baselines that are written as theirs are."""

import functools
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, special, stats

from cuinference import Algorithm, CoupledInstance, InputError, PlainArm, Policy, simulate
from cuinference.coupled import ArmStatistics, Setting, plug_in, sample_moments
from cuinference.coupled.arms import FiniteArm
from cuinference.coupled.baselines import Thompson, kl_ucb
from cuinference.coupled.registry import as_algorithm
from cuinference.inequalities import hoeffding_radius
from validation.benchmarks import regret as benchmark
from validation.options import distinct

OUTCOMES = [[1, 1], [1, 0], [0, 1], [0, 0]]
WEIGHTS = [55, 5, 5, 35], [35, 5, 5, 55], [25, 5, 15, 55]
COINS = CoupledInstance(
    [FiniteArm(str(n), OUTCOMES, w, ground_fraction=0.25) for n, w in enumerate(WEIGHTS)], (0, 1), 1
)
MANUAL = (Path(__file__).parents[3] / "docs/guides/try-an-algorithm.md").read_text("utf-8")
BONUS = 2.0


def manuals_index():
    scope = {"__name__": "mine"}
    exec(re.search(r"```python file=mine.py\n(.*?)```", MANUAL, re.DOTALL)[1], scope)
    return scope["index"]


def decisions(algorithm, horizon=400, rng=0):
    run = simulate(COINS, algorithm, horizon=horizon, points=horizon, rng=rng)
    return np.diff(run.pulls, axis=0, prepend=0).argmax(axis=1).tolist()


def in_python(index):
    return functools.partial(index)


def plain_loop(horizon, rng):
    """The manual's index on COINS, from running sums and with nothing of the package."""
    sums, regret = [[0] * 7 for _ in WEIGHTS], 0.0

    def index(arm, t):
        n, g, c, gc, m, lone, _ = sums[arm]
        if n == 0:
            return math.inf
        g, c, lone, share = g / n, c / n, lone / (m or 1), m / (n + m)
        covariance = gc / n - g * c
        pooled = share * c * (1 - c) + (1 - share) * lone * (1 - lone)
        weight = share * max(-1, min(1, covariance / pooled)) if pooled else 0
        variance = g * (1 - g) - 2 * weight * covariance + weight**2 * pooled / (share or 1)
        level = math.log(t) / n
        return g - weight * (c - lone) + math.sqrt(2 * max(variance, 0) * level) + level / 2

    for t in range(1, horizon + 1):
        arm = max(range(3), key=lambda arm: (index(arm, t), -sums[arm][6]))
        [(g, c)] = rng.choices(OUTCOMES, WEIGHTS[arm])
        row = (1, g, c, g * c, 0, 0, 1) if sums[arm][6] % 4 == 0 else (0, 0, 0, 0, 1, c, 1)
        sums[arm] = [a + b for a, b in zip(sums[arm], row, strict=True)]
        regret += (0, 0.2, 0.3)[arm]
    return regret


def test_the_manuals_index_matches_an_independent_loop():
    index, rng = manuals_index(), random.Random(0)
    theirs = [plain_loop(600, rng) for _ in range(150)]
    runs = [simulate(COINS, index, horizon=600, rng=seed, points=1) for seed in range(400)]
    ours = [run.regret[-1] for run in runs]
    error = math.hypot(stats.sem(ours), stats.sem(theirs))
    assert abs(np.mean(ours) - np.mean(theirs)) < 3 * error < 0.15 * np.mean(theirs)
    assert runs[0].notes == ()


def test_the_benchmark_times_the_manuals_index_and_python_decides_alike():
    index = manuals_index()
    assert decisions(index, 9000) == decisions(in_python(benchmark.index), 9000)


def test_an_index_sees_every_arm_in_every_round_with_its_statistics():
    seen = []

    def index(arm, t, delta):
        seen.append((t, delta, arm))
        return -arm.pulls

    run = simulate(COINS, index, horizon=6, delta=0.3)
    assert [t for t, _, _ in seen] == [2, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6]
    assert {delta for _, delta, _ in seen} == {0.3}
    assert re.match(r"index ran in Python.*could not compile it: .", run.notes[0])

    policy = Policy(1, index, value_range=(0, 2), ground_fraction=0.5, sd_ratio_bound=3)
    ground, coarse = [0.8, np.nan, 0.2, np.nan, 0.6], [0.7, 0.4, 0.3, 0.8, 0.9]
    for g, c in zip(ground, coarse, strict=True):
        policy.tell(ground=g, coarse=c)
    assert policy.indices == {"arm 1": -5}
    _, *coupled = plug_in(sample_moments(ground, coarse), 3)
    plain = np.nanmean(ground), np.nanvar(ground)
    expected = 5, 3, *plain, *coupled, np.mean(coarse), np.var(coarse), 0, 2, 3
    assert seen[-1][2] == pytest.approx(expected)


def test_an_index_that_falls_with_t_is_read_afresh_for_arms_at_rest():
    def alternating(arm, t, delta):
        return arm.pulls * (1 if t % 5 else -1)

    assert decisions(alternating) == decisions(in_python(alternating))
    assert decisions(alternating)[:10] == [0, 1, 2, 0, 1, 0, 0, 0, 0, 2]


def radius(n, t):
    return hoeffding_radius(n, 1 / t**12) * BONUS / 4  # That power overflows an integer.


def with_helpers(arm, t, delta, scale=1.0):
    return arm.ground_mean + scale * radius(arm.n_ground, t)


def test_helpers_compile_and_a_changed_constant_is_seen(monkeypatch):
    before = decisions(with_helpers)
    assert simulate(COINS, with_helpers, horizon=9).notes == ()
    assert before == decisions(in_python(with_helpers))
    monkeypatch.setitem(globals(), "BONUS", 0.5)
    assert decisions(with_helpers) == decisions(in_python(with_helpers)) != before


def peeling(arm, t, delta):
    return arm.ground_mean + 2 ** -(math.floor(math.log2(arm.n_ground)) // 2)


def test_an_index_that_numba_would_compute_otherwise_runs_in_python():
    assert decisions(peeling) == decisions(in_python(peeling))
    assert "2.0**-k" in simulate(COINS, peeling, horizon=9).notes[0]


def test_a_random_index_is_called_random():
    [note] = simulate(COINS, lambda arm, t, delta: random.random(), horizon=9).notes
    assert "it is random" in note


def test_a_field_that_is_missing_is_answered_with_those_that_exist():
    with pytest.raises(InputError, match=f"It has: {', '.join(ArmStatistics._fields)}"):
        simulate(COINS, in_python(lambda arm, t, delta: arm.mean), horizon=9)


def raises(arm, t, delta):
    if t == 50:
        raise ValueError("too late")  # The line to name: raises
    return -arm.pulls


def takes_log_of_zero(arm, t, delta):
    return max(0.0, math.log(50 - t, 2))  # The line to name: takes_log_of_zero


def returns_nan(arm, t, delta):
    if t == 50:
        return math.nan  # The line to name: returns_nan
    return 1.0


def returns_nothing(arm, t, delta):
    if t == 50:
        return None  # The line to name: returns_nothing
    return 1.0


def line_of(name):
    lines = Path(__file__).read_text("utf-8").splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if line.endswith(f"to name: {name}")]
    return f"{__file__}, line {number}: "


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("index", "message"),
    [
        (raises, "raised ValueError at t = 50 .*too late"),
        (takes_log_of_zero, "raised ValueError at t = 50"),
        (returns_nan, "returned NaN at t = 50"),
        (returns_nothing, "returned None at t = 50"),
    ],
)
def test_a_fault_in_an_index_is_named_with_its_file_and_line(index, message, compiled):
    step = index if compiled else in_python(index)
    assert (simulate(COINS, step, horizon=49).notes == ()) == compiled
    with pytest.raises(InputError, match=message) as caught:
        simulate(COINS, step, horizon=100)
    assert str(caught.value).startswith(line_of(index.__name__))


class Fixed:
    def __init__(self, setting, rng, arm=0, limit=math.inf):
        self.arm, self.limit = arm, limit

    def ask(self):  # The line to name: ask
        return self.arm

    def tell(self, arm, ground, coarse):
        assert ground < self.limit  # The line to name: tell


@pytest.mark.parametrize("arm", [3, -1, 1.0, True, None, "0"])
def test_a_policy_that_asks_for_a_bad_arm_is_named(arm):
    with pytest.raises(InputError, match="from 0 to 2") as caught:
        simulate(COINS, functools.partial(Fixed, arm=arm))
    assert str(caught.value).startswith(f"{line_of('ask')}Fixed.ask returned {arm!r} in round 1")


def test_a_policy_that_takes_no_setting_is_told_what_it_needs():
    bare = type("Bare", (), {"ask": Fixed.ask, "tell": Fixed.tell})
    with pytest.raises(InputError, match=r"__init__\(self, setting, rng\)") as caught:
        simulate(COINS, bare)
    assert str(caught.value).startswith(line_of("ask"))


def test_a_policy_that_raises_is_named():
    with pytest.raises(InputError, match="raised TypeError in round 2") as caught:
        simulate(COINS, Fixed)
    assert str(caught.value).startswith(line_of("tell"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: 7, "is a name, a function"),
        (lambda: dict, "is a name, a function"),
        (lambda: Fixed(None, None), "the class itself"),
        (lambda: "mine.py:index", "Import the algorithm"),
        (lambda: lambda arm: 0, r"called as index\(arm, t, delta\)"),
        (lambda: Algorithm(Fixed, guarantee="anytime"), "Only an index"),
        (lambda: Algorithm(raises, guarantee="sure"), "Choose from: anytime, none"),
    ],
)
def test_what_is_no_algorithm_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        simulate(COINS, make(), horizon=9)


def test_a_policy_gets_the_scores_that_an_index_gets():
    class Greedy:
        def __init__(self, setting, rng):
            self.rng, self.labels = rng, [[] for _ in range(setting.arms)]
            self.pulls = [0] * setting.arms

        def ask(self):
            self.rng.random()  # Its own randomness leaves the scores alone.
            values = [(sum(g) + 3) / len(g) if g else math.inf for g in self.labels]
            return max(range(3), key=lambda arm: (round(values[arm], 9), -self.pulls[arm]))

        def tell(self, arm, ground, coarse):
            self.pulls[arm] += 1
            self.labels[arm] += [] if ground is None else [ground]

    index = in_python(lambda arm, t, delta: round(arm.ground_mean + 3 / arm.n_ground, 9))
    assert decisions(Greedy, 6000) == decisions(index, 6000)


def test_no_two_algorithms_share_a_name_and_none_passes_for_ours():
    given = ["ucb", Algorithm(raises, "cuucb"), lambda *_: 0, lambda *_: 1, "ucb", raises, raises]
    names = [algorithm.name for algorithm in distinct(map(as_algorithm, given))]
    assert names == ["ucb", "cuucb (yours)", "<lambda>", "<lambda> (2)", "raises"]


@pytest.mark.parametrize("p", [0, 1e-9, 0.1, 0.5, 0.999, 1])
@pytest.mark.parametrize(("n", "t"), [(1, 2), (1, 10**9), (30, 1000), (10**8, 10**9)])
def test_kl_ucb_inverts_the_divergence(p, n, t):
    def excess(q):
        return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q) - math.log(t) / n

    top = 1 - 1e-15
    root = optimize.brentq(excess, p, top, xtol=1e-14) if p < 1 and excess(top) > 0 else 1
    arm = ArmStatistics(n, n, -4 + 10 * p, 0, 0, 0, 0, 0, -4, 6, 1)
    assert kl_ucb(arm, t, 0.1) == pytest.approx(-4 + 10 * root, abs=1e-8)


def test_thompson_draws_from_the_posterior_and_rounds_other_scores_at_random():
    policy = Thompson(Setting(2, 100, 2, 4, 0.1, 1), np.random.default_rng(0))
    for ground in (4, 4, None, 2):
        policy.tell(0, ground, 0.0)
    firsts = sum(policy.ask() == 0 for _ in range(4000))
    assert stats.binomtest(firsts, 4000, 3 / 5).pvalue > 1e-3  # Beta(3, 2) against a uniform.
    for _ in range(4000):
        policy.tell(1, 2.5, 0.0)
    assert stats.binomtest(int(policy.wins[1]) - 1, 4000, 1 / 4).pvalue > 1e-3


@pytest.mark.parametrize("algorithm", ["kl-ucb", "thompson"])
def test_the_baselines_have_regret_of_the_order_of_lai_and_robbins(algorithm):
    plain = CoupledInstance([PlainArm.bernoulli("a", 0.1), PlainArm.bernoulli("b", 0.02)], (0, 1))
    runs = [simulate(plain, algorithm, horizon=3000, rng=seed) for seed in range(15)]
    limit = 0.08 * math.log(3000) / (special.rel_entr(0.02, 0.1) + special.rel_entr(0.98, 0.9))
    assert limit / 5 < np.mean([run.regret[-1] for run in runs]) < 1.2 * limit
    assert {(run.guarantee, run.notes) for run in runs} == {("none", ())}
