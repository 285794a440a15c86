"""Theorem 5.3 and Lemma B.3, with the errata of their statements and their slack."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from cuinference.coupled.arms import FiniteArm
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.policy import Policy
from cuinference.display import Measured, number, plain_text
from cuinference.inequalities import coupled_log_term
from theory.coupled import symbols as s
from theory.coupled.constants import derive_constants
from theory.coupled.regret import COUPLED, GROUND_ONLY, RegretBounds, Theorem, regret_bounds
from theory.proof import (
    Claim,
    Effort,
    Erratum,
    Outcome,
    Slack,
    Witness,
    monte_carlo,
)
from theory.proof.claim import COUPLED as PAPER
from theory.theorems.coupled.regret import lemma_b_3, theorem_5_3
from validation.catalogue.coupled.binary import CORNERS
from validation.catalogue.coupled.estimator import DENOMINATOR, REDUCED, REDUCED_AS_PRINTED
from validation.catalogue.coupled.plays import plays
from validation.catalogue.coupled.shipped import Formula
from validation.coupled.regret import regret_study
from validation.engine import Engine

_HORIZON = 100_000
_AT = _HORIZON, 1 / _HORIZON
_IN_TURN = "Each pull's scores arrive before the next pull is chosen."
_SIMULATED = "Two binary arms with a gap of 0.4, on which the bound is informative at $T = 10^5$."


def _two_arms(best: list[list[float]], other: list[list[float]]) -> CoupledInstance:
    arms = [FiniteArm("best", np.array(best)), FiniteArm("other", np.array(other))]
    return CoupledInstance(arms, (0, 1), 1)


def _binary(gap: float) -> CoupledInstance:
    """Arms either side of a half, whose two scores agree nine times in ten."""
    arms = [
        FiniteArm(name, CORNERS, np.array([mean - 0.05, 0.05, 0.05, 0.95 - mean]))
        for name, mean in (("best", (1 + gap) / 2), ("other", (1 - gap) / 2))
    ]
    return CoupledInstance(arms, (0, 1), 1).with_ground_fraction("1/2")


_INFORMATIVE = _binary(0.4)
_COIN = _two_arms([[0.45, 0], [0.65, 1]], [[0.4, 0], [0.6, 1]])
_CONSTANT = _two_arms([[0.6, 0.6]], [[0.5, 0.5]])


def _bounds(instance: CoupledInstance, algorithm: str) -> RegretBounds:
    coupled, alone = regret_bounds(instance)
    return coupled if algorithm == "cuucb" else alone


def _regret(instance: CoupledInstance, algorithm: str, runs: int, seed: int) -> Measured:
    study = regret_study(
        instance, [algorithm], horizon=_HORIZON, runs=runs, seed=seed, engine=Engine(workers=1)
    )
    return Measured(study[algorithm].mean_regret, study[algorithm].standard_error)


def _within(regret: Measured, bound: float, runs: int) -> Outcome:
    detail = f"the bound is {number(bound)}, and regret is {plain_text(regret)}"
    return Outcome(regret.value - 4 * regret.standard_error <= bound, runs, detail)


def _simulated(algorithm: str, theorem: Theorem, seed: int, effort: Effort) -> Outcome:
    runs = effort(20, least=3)
    bounds = replace(_bounds(_INFORMATIVE, algorithm), theorem=theorem)
    bound = min(bounds.gap_dependent(*_AT), bounds.gap_free(*_AT))
    return _within(_regret(_INFORMATIVE, algorithm, runs, seed), bound, runs)


def _parts(theorem: Theorem) -> dict[str, Any]:
    """The derivation takes the code's constants, and the runs compare it with the code's bounds."""
    return {
        "theorem": theorem,
        "policy": Policy,
        "by_variance": theorem.variance_constant,
        "by_range": theorem.range_constant,
        "free_range": theorem.free_range_constant,
    }


def _runs(
    algorithm: str, policy: Formula, theorem: Theorem, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    return plays(
        algorithm, policy, lambda on: replace(_bounds(on, algorithm), theorem=theorem), rng
    )


def _playing(algorithm: str) -> Formula:
    return lambda arms, _, **settings: Policy(arms, algorithm, **settings)


def _holds_with(reduced: sp.Expr, seed: int, effort: Effort) -> Outcome:
    """Theorem 5.3's gap-dependent form, with either formula for V*."""
    bounds, (_, _, *moments) = _bounds(_COIN, "cuucb"), _COIN.arms[1].moments
    symbols = s.ground_variance, s.coarse_variance, s.covariance, s.fraction
    variance = float(reduced.subs(dict(zip(symbols, (*moments, 0.1), strict=True))))
    bound = replace(bounds, arms=[replace(bounds.arms[1], variance=variance)]).gap_dependent(*_AT)
    runs = effort(10, least=3)
    return _within(_regret(_COIN, "cuucb", runs, seed), bound, runs)


def _holds_on_constant_arms(form: Formula, seed: int) -> Outcome:
    bound = form(_bounds(_CONSTANT, "ucb-v-proved"), *_AT)
    return _within(_regret(_CONSTANT, "ucb-v-proved", 2, seed), bound, 2)


def _log_is_bounded(pulls: int) -> Outcome:
    value, bound = coupled_log_term(pulls, 1 / 10), 4 * math.log(20)
    return Outcome(value <= bound, 1, f"{value:.3f} against {bound:.3f}")


def _slacks(algorithm: str, names: dict[str, str], seed: int, effort: Effort) -> Iterator[Slack]:
    """Simulation finds the least factor by which a whole bound could be multiplied."""
    instances = [_binary(gap) for gap in (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)]
    measured = [
        (_regret(instance, algorithm, effort(20, least=3), seed), _bounds(instance, algorithm))
        for instance in instances
    ]
    note = "Both terms scaled together, on the worst of six pairs of binary arms, at $T = 10^5$."
    for name, what in names.items():
        stated, sharp = (getattr(derive_constants(sharp=x), name).value for x in (False, True))
        form = RegretBounds.gap_free if name.startswith("free") else RegretBounds.gap_dependent
        needed = max(
            (scale * regret.value, scale * regret.standard_error)
            for regret, bounds in measured
            if (scale := float(stated) / form(bounds, *_AT))
        )
        yield Slack(what, float(stated), float(sharp), Measured(*needed), note)


THEOREM_5_3 = Claim(
    id="coupled-theorem-5.3",
    paper=PAPER,
    number="Theorem 5.3",
    title="Regret of CUUCB",
    statement="The expected regret of CUUCB has a bound that depends on the gaps, and one that "
    r"does not. The paper takes $\delta = 1/T$.",
    assumptions=[
        "The index is (3), and not the tuned one of the paper's experiments.",
        "A coarse score that is missing counts as the low end of the range.",
        _IN_TURN,
    ],
    uses=["coupled-lemma-5.2", "coupled-lemma-4.1", "coupled-algorithm-1", "coupled-equation-1"],
    implemented_by=["theory.coupled.bounds.coupled_bounds"],
    parts={**_parts(COUPLED), "root": COUPLED.root_constant},
    derivation=theorem_5_3,
    runs=partial(_runs, "cuucb"),
    checks=[monte_carlo(_SIMULATED, partial(_simulated, "cuucb"))],
    errata=[
        replace(
            DENOMINATOR,
            witness=Witness(
                r"$C$ is a fair coin, and $G$ is $0.45 + 0.2\,C$ or $0.4 + 0.2\,C$, with "
                r"$\alpha = 0.1$, $b = \gamma = 1$ and $T = 10^5$.",
                _holds_with,
                printed=REDUCED_AS_PRINTED,
                repaired=REDUCED,
            ),
        ),
        Erratum(
            "proof",
            where="The bound on the logarithm in the proof",
            printed=r"$L_t \le 4 \log 2T$ at every time up to $T$.",
            repaired="It holds for $N < T$, and no decision uses more pulls than that.",
            witness=Witness(
                "$T = 10$, with $N = 10$ or 9.", _log_is_bounded, printed=10, repaired=9
            ),
        ),
        Erratum(
            "copy",
            where="The last display of the proof",
            printed=r"The $O(\log T)$ term stands under the root.",
            repaired="It is added outside the root, as in the statement.",
        ),
        Erratum(
            "notation",
            where="The paragraph after the theorem",
            printed="The result is called Lemma 5.3.",
            repaired="It is Theorem 5.3.",
        ),
    ],
    faults={
        "128 lowered to 120": {"by_variance": 120 / 4},
        "the range term dropped": {"by_range": 0},
        "23 lowered to 22": {"root": 22 / 2},
        "132 lowered to 128": {"free_range": 128 / 4},
        "the logarithm of Lemma B.3": {
            "theorem": replace(COUPLED, log_bound=GROUND_ONLY.log_bound)
        },
        "the tuned index is played": {"policy": _playing("cuucb-tuned")},
    },
    exhibits=[
        partial(
            _slacks,
            "cuucb",
            {
                "gap_variance": "Gap-dependent, variance term",
                "gap_range": "Gap-dependent, range term",
                "free_root": "Gap-free, root term",
                "free_range": "Gap-free, range term",
            },
        )
    ],
)

LEMMA_B_3 = Claim(
    id="coupled-lemma-b.3",
    paper=PAPER,
    number="Lemma B.3",
    title="Regret without coarse scores",
    statement="The same two bounds for UCB-V with index (15) and rule (2). The paper states the "
    r"order alone, at $\delta = 1/T$. These constants follow from its proof.",
    assumptions=[_IN_TURN],
    uses=["coupled-bound-15", "coupled-lemma-4.1"],
    implemented_by=["theory.coupled.bounds.coupled_bounds"],
    parts=_parts(GROUND_ONLY),
    derivation=lemma_b_3,
    runs=partial(_runs, "ucb-v-proved"),
    checks=[monte_carlo(_SIMULATED, partial(_simulated, "ucb-v-proved"))],
    errata=[
        Erratum(
            "substance",
            where="The order of regret",
            printed=r"Regret is $O(\sqrt{C'_\alpha T \log T})$ with no other term, which fails as "
            r"$C'_\alpha \to 0$.",
            repaired=r"Add the term of order $\sum_i b \log T / \alpha_i$ that the proof has. On a "
            r"fixed instance with $C'_\alpha > 0$, the order stands.",
            witness=Witness(
                r"Constant arms 0.6 and 0.5, with $\alpha = 0.1$ and $T = 10^5$. The root is 0, "
                "whatever its constant.",
                _holds_on_constant_arms,
                printed=RegretBounds.root_term,
                repaired=RegretBounds.gap_free,
            ),
        )
    ],
    faults={
        "16 lowered to 15": {"by_range": 15},
        "the additive term dropped": {"free_range": 0},
        "a slip in the code's root term": {"theorem": replace(GROUND_ONLY, root_constant=11.3)},
        "the tuned index is played": {"policy": _playing("ucb-v")},
    },
    exhibits=[
        partial(
            _slacks,
            "ucb-v-proved",
            {
                "labels_variance": "Variance term (our constant)",
                "ground_labels_range": "Range term (our constant)",
            },
        )
    ],
)
