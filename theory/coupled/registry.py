"""Every regret bound of the coupled model. To add one, define it and list it in `BOUNDS`."""

from collections.abc import Callable

from theory.bound import Bound, NotApplicableError
from theory.coupled.assumptions import failed_assumptions
from theory.coupled.problem import CoupledProblem
from theory.coupled.regret import RegretBounds, regret_bounds

_Form = Callable[[RegretBounds, float, float], float]

# Each form is concave in the horizon and linear in 1/α or its root, with coefficients of one sign.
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
    *(_theorem_5_3(*form) for form in _FORMS),
    *(_lemma_b_3(*form) for form in _FORMS),
    TRIVIAL,
)
