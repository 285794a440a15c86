"""What the regret bounds promise on one instance, beside the trivial one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from cuinference.coupled.instance import CoupledInstance
from cuinference.display import Brief, Cell, Code, Result, Summary, Text, listed, number
from cuinference.intervals.estimators import optimal_weight
from cuinference.kinds import Guarantee
from theory.bound import Bound, evaluate, own_finding, shared_notes
from theory.coupled.assumptions import FailedAssumption, failed_assumptions, failures_in_words
from theory.coupled.bounded import pulls_bounded
from theory.coupled.problem import PAPER, CoupledProblem, correlation
from theory.coupled.registry import BOUNDS, TRIVIAL
from theory.coupled.regret import regret_bounds
from theory.families import tightest
from theory.search import Ladder


@dataclass(frozen=True)
class ArmBounds:
    """One arm. Expected pulls are bounded only if it is not a best arm and the assumptions hold."""

    name: str
    gap: float
    ground_fraction: float
    correlation: float | None
    ground_variance: float
    best_weight: float
    reduced_variance: float
    pulls: float | None
    pulls_ground_only: float | None
    pulls_bounded: float | None


@dataclass(frozen=True)
class CoupledBounds(Result):
    """Bounds on expected regret, by id. A bound is None if an assumption that it needs fails.

    A bound is `vacuous` unless it is below the trivial one, and `informative_from` is the horizon
    from which one of ours is below, or None if there is none. `saving` is 1 - C_alpha / C'_alpha.
    `own_bounds` are the user's, which are unproved.
    """

    horizon: int
    delta: float
    bounds: Mapping[str, float | None]
    vacuous: Mapping[str, bool]
    informative_from: Mapping[str, int | None]
    saving: float
    arms: tuple[ArmBounds, ...]
    failed_assumptions: tuple[FailedAssumption, ...]
    notes: tuple[str, ...]
    guarantee: Guarantee
    own_bounds: tuple[Bound[CoupledProblem], ...]
    problem: CoupledProblem = field(repr=False, compare=False)
    reasons: Mapping[str, str] = field(repr=False, compare=False)

    @property
    def definitions(self) -> tuple[Bound[CoupledProblem], ...]:
        return *BOUNDS, *self.own_bounds

    def brief(self) -> Brief:
        own = [own_finding(bound, self.bounds[bound.id]) for bound in self.own_bounds]
        steps: list[Text | Code] = [
            "To see how the bounds grow with the horizon, add:",
            Code("--sweep horizon=1e3..1e7/9"),
        ]
        if worst := (self.bounds[TRIVIAL.id] or 0) / self.horizon:
            steps += [
                "To find the rounds that bring regret per round to a hundredth of the worst, add:",
                Code(f"--least horizon --target {worst / 100:.2g}"),
            ]
        steps += ["To measure regret, use the command `cuinference run` on the same input."]
        return Brief([self._answer(), *own], steps, self.problem.terms)

    def summary(self) -> Summary:
        shown = [bound for bound in self.definitions if bound.kind != "term"]
        rows: list[Sequence[Cell]] = [
            (bound.heading, self.bounds[bound.id], self._standing(bound), self._start(bound))
            for bound in shown
        ]
        ours = [bound for bound in shown if not bound.is_users]
        reasons = (self.reasons[bound.id] for bound in ours if bound.id in self.reasons)
        said = set(map(str, self.failed_assumptions))
        notes = [
            *failures_in_words(self.problem.instance),
            "A bound is vacuous unless it is below the trivial one, which holds for any algorithm. "
            "It is below from the horizon shown. Lower-order terms are included.",
            "Theorem 5.3 covers cuucb and Lemma B.3 covers ucb-v-proved. Neither covers the tuned "
            "indices.",
            *shared_notes(bound for bound in ours if bound.id not in self.reasons),
            *(reason for reason in reasons if reason not in said),
            *self.own_notes(),
            *self.notes,
        ]
        title = f"Expected regret over {self.horizon:,} rounds, with delta = {self.delta:.3g}"
        columns = ("Bound", "Regret", "Standing", "From horizon")
        return Summary(title, columns, rows, list(dict.fromkeys(notes)))

    def own_notes(self) -> list[str]:
        lacking = [self.reasons[bound.id] for bound in self.own_bounds if bound.id in self.reasons]
        return [*shared_notes(self.own_bounds), *lacking]

    def _standing(self, bound: Bound[CoupledProblem]) -> str | None:
        if bound.id in self.reasons:
            return "does not apply"
        if bound.id in self.vacuous:
            return "vacuous" if self.vacuous[bound.id] else "informative"
        return "a limit" if bound.guarantee == "asymptotic" else None

    def _start(self, bound: Bound[CoupledProblem]) -> Cell:
        if bound.id not in self.informative_from:
            return None
        return self.informative_from[bound.id] or "never"

    def summaries(self) -> Sequence[Summary]:
        columns = ("Arm", "Gap", "Ground fraction", "Correlation", "Ground variance", "V*")
        rows = [
            (
                arm.name,
                arm.gap,
                arm.ground_fraction,
                arm.correlation,
                arm.ground_variance,
                arm.reduced_variance,
                arm.pulls_bounded,
                arm.pulls,
                arm.pulls_ground_only,
            )
            for arm in self.arms
        ]
        notes = [
            self._saving(),
            "V* is the variance left for each ground score once the coarse scores have helped. "
            "Pulls are upper bounds on the expected number, for cuucb-bounded, cuucb and "
            "ucb-v-proved. One that reaches the horizon says nothing.",
        ]
        pulls = "Pulls, bounded", "Pulls, CUUCB", "Pulls, ground only"
        by_arm = Summary("By arm", (*columns, *pulls), rows, notes)
        return [self.summary(), by_arm]

    def findings(self) -> list[str]:
        """The bounds in plain words: the best of them, and then the paper's."""
        papers = [self._theorem()] if self.bounds[TRIVIAL.id] else []
        return [self._answer(), *papers, self._saving()]

    def _answer(self) -> str:
        if not (trivial := self.bounds[TRIVIAL.id]):
            return "No arm is worse than the best, so regret is zero."
        best, value = tightest([b for b in BOUNDS if b.kind == "upper"], self.bounds)
        over = f"Over {number(self.horizon)} rounds on {self.problem.instance.name}"
        if value is not None and value < trivial:
            return (
                f"{over}, a theorem bounds the expected regret of {listed(best.covers)} by "
                f"{number(value)}, against {number(trivial)} for always pulling the worst arm."
            )
        starts = list(filter(None, self.informative_from.values()))
        later = f"the first to beat that needs {number(min(starts))} rounds" if starts else ""
        return (
            f"{over}, no theorem's bound is below the regret of always pulling the worst arm, "
            f"{number(trivial)}; {later or 'at this δ none ever is'}."
        )

    def _theorem(self) -> str:
        if self.failed_assumptions:
            first, *others = self.failed_assumptions
            more = f" Further failures: {len(others)}." if others else ""
            return f"Theorem 5.3 does not apply. {first}{more}"
        trivial = self.bounds[TRIVIAL.id] or 0.0
        forms = ("regret_gap_dependent", "regret_gap_free")
        best = min(self.bounds[name] or 0.0 for name in forms)
        starts = [start for name in forms if (start := self.informative_from[name])]
        text = f"Theorem 5.3 of {PAPER} bounds CUUCB's expected regret by {number(best)}"
        if best < trivial:
            text += f", against {number(trivial)} for always pulling the worst arm."
        else:
            text += f". That is vacuous: always pulling the worst arm costs {number(trivial)}. "
            text += (
                f"The bound is informative from {number(min(starts))} rounds."
                if starts
                else "No horizon makes it informative at this delta."
            )
        return text

    def _saving(self) -> str:
        coupled, alone = (self.bounds[name] or 0.0 for name in ("c_alpha", "c_alpha_ground_only"))
        return (
            f"Coarse scores cut the variance term C_α from {number(alone)} to {number(coupled)}, "
            f"a saving of {self.saving:.0%}. This compares leading terms of upper bounds, not "
            "regrets."
        )


def coupled_bounds(
    instance: CoupledInstance,
    *,
    horizon: int | None = None,
    delta: float | None = None,
    own: Sequence[Bound[CoupledProblem]] = (),
) -> CoupledBounds:
    """Every bound on expected regret, and then the user's `own`.

    `delta` is the index's error rate for one arm. *Learning with Coupled Uncertainty* takes
    1 / horizon, the default; any other value changes the logarithm and the cost of the runs that
    fail.
    """
    problem = CoupledProblem.checked(instance, horizon, delta)
    definitions = (*BOUNDS, *own)
    values, reasons = evaluate(definitions, problem)
    follows_horizon = math.isclose(problem.delta * problem.horizon, 1)
    moving = replace(problem, fixed_delta=None) if follows_horizon else problem
    uppers = [b for b in definitions if b.kind == "upper" and b.id not in reasons]
    coupled, alone = regret_bounds(instance)
    own_delta = (
        "The paper takes delta = 1 / horizon. With this delta the bounds pay for the runs whose "
        "intervals fail, which adds a term linear in the horizon; delta is held fixed in "
        "'From horizon'."
    )
    return CoupledBounds(
        horizon=problem.horizon,
        delta=problem.delta,
        bounds=values,
        vacuous={bound.id: not _beats_trivial(bound, moving) for bound in uppers},
        informative_from={
            bound.id: _first_informative(bound, moving)
            for bound in uppers
            if "horizon" in bound.falls_with
        },
        saving=1 - coupled.complexity / alone.complexity if alone.complexity else 0.0,
        arms=_arms(problem),
        failed_assumptions=failed_assumptions(instance),
        notes=(*problem.notes(), *([] if follows_horizon else [own_delta])),
        guarantee="finite-sample",
        own_bounds=tuple(own),
        problem=moving,
        reasons=reasons,
    )


def _beats_trivial(bound: Bound[CoupledProblem], problem: CoupledProblem) -> bool:
    value = bound.at(problem)
    return value is not None and value < TRIVIAL.value(problem)


def _first_informative(bound: Bound[CoupledProblem], problem: CoupledProblem) -> int | None:
    """For a bound that falls per round, and so stays below the trivial one once it is."""
    start = Ladder(2, 1e100, whole=True).least(
        lambda rounds: _beats_trivial(bound, replace(problem, horizon=int(rounds))), monotone=True
    )
    return None if start is None else int(start)


def _arms(problem: CoupledProblem) -> tuple[ArmBounds, ...]:
    instance, at = problem.instance, (problem.horizon, problem.delta)
    coupled, alone = regret_bounds(instance)
    applies = not failed_assumptions(instance)
    return tuple(
        ArmBounds(
            name=arm.name,
            gap=terms.gap,
            ground_fraction=terms.ground_fraction,
            correlation=correlation(arm.moments),
            ground_variance=ground.variance,
            best_weight=float(optimal_weight(arm.moments, terms.ground_fraction)),
            reduced_variance=terms.variance,
            pulls=coupled.pulls(terms, *at) if terms.gap and applies else None,
            pulls_ground_only=alone.pulls(ground, *at) if terms.gap else None,
            pulls_bounded=capped,
        )
        for arm, terms, ground, capped in zip(
            instance.arms, coupled.arms, alone.arms, pulls_bounded(instance, *at), strict=True
        )
    )
