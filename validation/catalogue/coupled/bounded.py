"""Our own regret bound, for `cuucb-bounded`."""

import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from cuinference.coupled.arms import FiniteArm, PlainArm
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.policy import Policy
from cuinference.coupled.simulator import simulate
from cuinference.kinds import Floats
from theory.coupled import bounded, drift
from theory.coupled import symbols as s
from theory.proof import (
    Claim,
    Effort,
    Fact,
    Outcome,
    at_most,
    enumeration,
    for_all,
    identity,
    monte_carlo,
    search,
    symbolic,
)
from theory.proof.claim import OURS
from theory.theorems.coupled.bounded import HEIGHT, regret_of_bets
from validation.catalogue.coupled.binary import CORNERS
from validation.catalogue.coupled.bounded_plays import plays
from validation.catalogue.coupled.estimator import REDUCED
from validation.catalogue.coupled.shipped import Formula

Level = Callable[[float], Floats]

_HORIZON, _DELTA = 20_000, 1e-9


@symbolic(
    "The best parabola gives the mean gain of a law with two values. As the gap shrinks, an arm's "
    r"cap costs $2VL/(\alpha\Delta)$ at the best cushion, and at most 9/8 of that at the best of "
    r"cushions a factor of 2 apart. At the best weight, $V$ is $V^*$ if $1/\alpha$ is whole."
)
def derived() -> Iterator[Fact]:
    found, limit = drift.derive_drift(), drift.small_gap_regret()
    yield identity(found.parabola.subs(found.touch, found.best_touch), found.gain)
    gaussian = 2 * s.variance * s.log_term / (s.fraction * s.gap)
    yield identity(limit.subs(drift.stretch, 1), gaussian)
    doubling = {drift.stretch: (sp.Rational(3, 4), sp.Rational(3, 2))}
    yield at_most(sp.cancel(limit / gaussian), sp.Rational(9, 8), where=doubling)
    block = found.block_variance.subs(drift.rows, 1 / s.fraction - 1)
    [best] = sp.solve(block.diff(s.weight), s.weight)
    excess = (s.weight - best) ** 2 * s.coarse_variance / (1 - s.fraction)
    yield identity(block, REDUCED + excess)


@search(
    "On random laws of binary scores, a block's exact variance is the code's and the derived one. "
    "So is its least mean gain, which its exact mean gain is never below."
)
def exact_blocks(least_gain: Formula, rng: np.random.Generator, effort: Effort) -> Outcome:
    found = drift.derive_drift()
    moments = s.ground_variance, s.coarse_variance, s.covariance
    spread = sp.lambdify([*moments, s.weight, drift.rows], found.block_variance)
    gain = sp.lambdify([drift.cushion, drift.fall, drift.rival, s.gap, s.variance], found.gain)

    def holds(case: tuple[Floats, int, float, float]) -> bool:
        law, rows, cushion, weight = case
        truth = FiniteArm("arm", CORNERS, law).moments
        cells = np.array([*itertools.product(range(4), repeat=1 + rows)])
        ground, coarse = CORNERS[cells].transpose(2, 0, 1)
        values = 1 - ground[:, 0] + weight * (coarse[:, 0] - coarse[:, 1:].mean(axis=1))
        chances, loss = law[cells].prod(axis=1), 1 - truth.ground_mean
        variance, rival = chances @ (values - loss) ** 2, loss / 2
        least = least_gain(cushion, weight, loss, variance, rival)
        return bool(
            np.allclose(bounded.block_variance(truth, weight, rows), variance)
            and np.allclose(spread(*truth[2:], weight, rows), variance)
            and np.allclose(gain(cushion, loss + abs(weight), rival, loss - rival, variance), least)
            and chances @ np.log((cushion + values) / (cushion + rival)) >= least - 1e-12
        )

    cases = (
        (rng.dirichlet([0.5] * 4), int(rng.integers(1, 4)), a, min(a, 1) * rng.uniform(-1, 1))
        for a in 2 ** rng.uniform(-6, 6, effort(300, least=30))
    )
    return for_all(cases, holds)


def _pulls_and_cap(instance: CoupledInstance, level: Level, seed: int) -> tuple[int, float]:
    run = simulate(instance, "cuucb-bounded", horizon=_HORIZON, delta=_DELTA, rng=seed, points=1)
    return run.pulls[-1, 1], bounded.caps_by_bet(instance, level(_DELTA))[1].min()


@enumeration("On constant arms nothing is random, and the pulls are within their cap.")
def constant_arms(level: Level) -> Outcome:
    def holds(case: tuple[float, str]) -> bool:
        arms = [PlainArm("best", np.ones(1)), PlainArm("other", np.array([case[0]]))]
        instance = CoupledInstance(arms, (0, 1)).with_ground_fraction(case[1])
        pulls, cap = _pulls_and_cap(instance, level, 0)
        return pulls <= cap

    return for_all(itertools.product((0, 0.5, 0.9, 0.99), ("1", "2/3", "0.37", "0.1")), holds)


@monte_carlo(
    "Against a best arm that never fails, the mean pulls of a noisy arm are within its cap."
)
def noisy_arms(level: Level, seed: int, effort: Effort) -> Outcome:
    def holds(case: tuple[list[int], str]) -> bool:
        other = FiniteArm("other", CORNERS, np.array(case[0]), ground_fraction=Fraction(case[1]))
        instance = CoupledInstance([FiniteArm("best", np.ones((1, 2))), other], (0, 1))
        runs = [_pulls_and_cap(instance, level, seed + run) for run in range(effort(30, least=8))]
        pulls, caps = np.transpose(runs)
        return bool(pulls.mean() - 4 * pulls.std(ddof=1) / np.sqrt(len(runs)) <= caps[0])

    return for_all([([70, 10, 0, 20], "0.1"), ([5, 45, 45, 5], "0.37")], holds)


def _with_delta_doubled(*arguments: Any, delta: float, **options: Any) -> Policy:
    return Policy(*arguments, delta=2 * delta, **options)


def _with_delta_halved(*arguments: Any, delta: float, **options: Any) -> Policy:
    return Policy(*arguments, delta=delta / 2, **options)


def _gaussian_gain(cushion: float, _: float, loss: float, variance: float, rival: float) -> float:
    stake, gap = 1 / (cushion + rival), loss - rival
    return stake * gap - stake**2 * (variance + gap**2) / 2


REGRET_BOUNDED = Claim(
    id="regret-bounded",
    paper=OURS,
    title="Regret of cuucb-bounded",
    statement="The expected regret of cuucb-bounded has a bound that needs only each arm's "
    "means, variances and covariance. Scores are scaled to $[0, 1]$, and a loss is 1 less a score.",
    assumptions=[
        "Each pull's scores arrive before the next pull is chosen.",
        "Coarse scores are clipped to the range. An arm whose scores that changes is bounded by a "
        "bet of weight 0. One that is given by its moments alone must keep its coarse scores in "
        "the range, if those moments allow that.",
    ],
    uses=["coupled-independence"],
    implemented_by=["theory.coupled.bounded.regret_bounded", "cuinference.coupled.bets.bet_on"],
    parts={
        "height": HEIGHT,
        "level": bounded.level,
        "least_gain": bounded.drift,
        "policy": Policy,
    },
    derivation=regret_of_bets,
    runs=plays,
    missing="The step from independent pulls to blocks and their moments, which is argued in "
    "words, and rounding, which is not modelled.",
    checks=[derived, exact_blocks, constant_arms, noisy_arms],
    faults={
        "L halved in the theorem": {"height": f"{HEIGHT}/2"},
        "L halved in the code": {"level": lambda delta: bounded.level(delta) / 2},
        "the gain of a Gaussian block": {"least_gain": _gaussian_gain},
        "the index spends twice its delta": {"policy": _with_delta_doubled},
        "the index spends half its delta": {"policy": _with_delta_halved},
    },
)

CLAIMS = (REGRET_BOUNDED,)
