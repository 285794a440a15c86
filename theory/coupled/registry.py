"""Every regret bound of the coupled model. To add one, define it and list it in `BOUNDS`."""

import functools
import math
from collections.abc import Callable

from theory.bound import Bound, NotApplicableError
from theory.coupled.assumptions import failed_assumptions
from theory.coupled.bounded import regret_bounded
from theory.coupled.lower_bound import regret_constant
from theory.coupled.problem import CoupledProblem
from theory.coupled.regret import RegretBounds, regret_bounds

_Form = Callable[[RegretBounds, float, float], float]

# Each form grows more slowly than the horizon, and rises with V*/α and 1/α, which fall with α.
_BOTH = ("horizon", "ground_fraction")


def _theorem_5_3(key: str, title: str, form: _Form) -> Bound[CoupledProblem]:
    def value(problem: CoupledProblem) -> float:
        for failure in failed_assumptions(problem.instance)[:1]:
            raise NotApplicableError(str(failure))
        return form(regret_bounds(problem.instance)[0], problem.horizon, problem.delta)

    title = f"CUUCB, {title} (Theorem 5.3)"
    return Bound(key, title, "upper", value, covers=("cuucb",), falls_with=_BOTH)


def _lemma_b_3(key: str, title: str, form: _Form) -> Bound[CoupledProblem]:
    return Bound(
        f"{key}_ground_only",
        f"Ground only, {title} (Lemma B.3)",
        "upper",
        lambda problem: form(regret_bounds(problem.instance)[1], problem.horizon, problem.delta),
        covers=("ucb-v-proved",),
        falls_with=_BOTH,
        note="The paper leaves Lemma B.3's constants open; these follow from its proof. They can "
        "undercut Theorem 5.3's, which pays for fitting the weight.",
    )


_regret_constant = functools.lru_cache(maxsize=1)(regret_constant)


def _lower_constant(problem: CoupledProblem) -> float:
    if (constant := _regret_constant(problem.instance)) is None:
        raise NotApplicableError("The lower rate needs arms that have finitely many outcomes.")
    return constant


_LOWER_RATE: Bound[CoupledProblem] = Bound(
    "regret_lower_rate",
    "Lower rate as the horizon grows",
    "lower",
    lambda problem: _lower_constant(problem) * math.log(problem.horizon),
    guarantee="asymptotic",
    note="The lower rate is a limit, for algorithms that do well on every instance with finitely "
    "many outcomes in this range. At a given horizon they can be below it, and so can an upper "
    "bound.",
)
_BOUNDED: Bound[CoupledProblem] = Bound(
    "regret_bounded",
    "cuucb-bounded (our theorem)",
    "upper",
    lambda problem: regret_bounded(problem.instance, problem.horizon, problem.delta),
    covers=("cuucb-bounded",),
    # An arm's cap is the least of some a + b log(c / δ), with a ≥ 0 and c ≥ e, so its share of the
    # rounds falls. Blocks have whole sizes, so the bound need not fall with the ground fraction.
    falls_with=("horizon",),
)
_FORMS: list[tuple[str, str, _Form]] = [
    ("regret_gap_dependent", "gap-dependent", RegretBounds.gap_dependent),
    ("regret_gap_free", "gap-free", RegretBounds.gap_free),
]
TRIVIAL: Bound[CoupledProblem] = Bound(
    "regret_trivial",
    "Trivial: horizon × largest gap",
    "trivial",
    lambda problem: problem.horizon * max(a.gap for a in regret_bounds(problem.instance)[0].arms),
    falls_with=_BOTH,
)

BOUNDS: tuple[Bound[CoupledProblem], ...] = (
    Bound("c_alpha", "C_α", "term", lambda p: regret_bounds(p.instance)[0].complexity),
    Bound("c_alpha_ground_only", "C′_α", "term", lambda p: regret_bounds(p.instance)[1].complexity),
    Bound("c_lower", "The lower rate's constant", "term", _lower_constant),
    _LOWER_RATE,
    _BOUNDED,
    *(_theorem_5_3(*form) for form in _FORMS),
    *(_lemma_b_3(*form) for form in _FORMS),
    TRIVIAL,
)
