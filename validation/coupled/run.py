"""Check first, then run the bandits that passed, and set their regret against the bounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cuinference.coupled.algorithm import Algorithm, Need
from cuinference.coupled.feedback import DEFAULT_HORIZON
from cuinference.coupled.indices import CUUCB_BOUNDED
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.registry import USUAL, is_built_in
from cuinference.coupled.simulator import simulate
from cuinference.display import Brief, Measured, Result, Summary, listed, number, plain_text
from cuinference.storage import to_plain
from theory.coupled.assumptions import failed_assumptions
from theory.coupled.bounds import CoupledBounds, coupled_bounds
from theory.families import tightest
from validation.bound_checks import (
    BoundCheck,
    Outcomes,
    check_bounds,
    check_covers,
    own_summaries,
    violations,
)
from validation.briefs import run_brief
from validation.coupled.gate import Gate, check_algorithms
from validation.coupled.regret import DEFAULT_RUNS, RegretStudy, check_study, regret_study
from validation.gate import stopped
from validation.options import RunOptions

_TRIAL_ROUNDS = 300


@dataclass(frozen=True)
class CoupledRun(Result):
    """`failures` says which algorithms the gate stopped, and which broke their bound."""

    study: RegretStudy
    bounds: CoupledBounds
    gate: Gate | None
    failures: tuple[str, ...]
    bound_checks: tuple[BoundCheck, ...] = ()

    def brief(self) -> Brief:
        terms = {key: self.bounds.problem.terms[key] for key in ("regret", "theorems and lemmas")}
        example = "sum(8*log(horizon)/(ground_fraction*gap))"
        return run_brief(self._winner(), self.failures, self.bound_checks, terms, example)

    def _winner(self) -> str | None:
        study = self.study
        if not study.results:
            return None
        best = min(study.results, key=lambda result: result.mean_regret)
        regret = plain_text(Measured(best.mean_regret, best.standard_error))
        rank = f"the least mean regret of {len(study.results)} algorithms"
        caveat = "; it is a heuristic, with no guarantee" * (best.guarantee == "none")
        return (
            f"Over {study.horizon:,} rounds on {study.instance}, {best.algorithm} had "
            f"{f'{rank},' if study.results[1:] else 'a mean regret of'} {regret}, against "
            f"{number(self.bounds.bounds['regret_trivial'] or 0)} for always pulling the worst "
            f"arm{caveat}."
        )

    def summary(self) -> Summary:
        table = self.study.summary()
        trivial = self.bounds.bounds["regret_trivial"]
        rows = [
            (*row, proved_bound(self.bounds, result.definition), trivial)
            for row, result in zip(table.rows, self.study.results, strict=True)
        ]
        notes = [
            *self.failures,
            *table.notes,
            "The theorem's bound is the least that the bounds command gives for that algorithm. "
            "It says nothing if it is above the trivial one. The other algorithms have none.",
            *([] if self.gate else ["The checks were skipped."]),
            *self.bounds.notes,
        ]
        columns = (*table.columns, "Theorem's bound", "Trivial bound")
        return replace(table, columns=columns, rows=rows, notes=notes if rows else self.failures)

    def summaries(self) -> Sequence[Summary]:
        checks = [self.gate.summary()] if self.gate and self.gate.checks else []
        main = self.summary()
        main = replace(main, notes=main.notes[len(self.failures) :])  # The brief has those.
        own = own_summaries(self.bound_checks, self.bounds.own_notes())
        return [*own, *[main] * bool(main.rows), *self.study.paired_summaries(), *checks]

    def to_dict(self) -> dict[str, Any]:
        checks = self.gate.checks if self.gate else None
        rest: dict[str, Any] = {
            "bounds": self.bounds.bounds,
            "checks": checks,
            "failures": self.failures,
        }
        rest |= {"own_bounds": self.bounds.own_bounds, "bound_checks": self.bound_checks}
        return {
            "model": "coupled",
            **self.study.to_dict(),
            **to_plain({"differences": self.study.differences} | rest),
            "notes": [*self.study.notes, *self.bounds.notes],
        }


def proved_bound(bounds: CoupledBounds, algorithm: Algorithm) -> float | None:
    ours = [b for b in bounds.definitions if algorithm.name in b.covers and not b.is_users]
    return tightest(ours, bounds.bounds)[1] if ours else None


def run_coupled(
    instance: CoupledInstance, options: RunOptions, *, thorough: bool = False
) -> CoupledRun:
    """By default, the usual algorithms that the coarse scores allow.

    A `thorough` run checks every inequality, and has `cuucb-bounded` among the usual ones.
    """
    usual, left_out = ([], []) if options.algorithms else _usual(instance)
    usual += [CUUCB_BOUNDED] * thorough
    chosen, horizon, delta, runs = check_study(
        options.algorithms or usual,
        DEFAULT_HORIZON if options.horizon is None else options.horizon,
        options.delta,
        DEFAULT_RUNS if options.runs is None else options.runs,
    )
    check_covers(options.own_bounds, [algorithm.name for algorithm in chosen])
    bounds = coupled_bounds(instance, horizon=horizon, delta=delta, own=options.own_bounds)
    bounds = replace(bounds, notes=(*left_out, *bounds.notes))
    erratic = [
        a.name for a in chosen if not (is_built_in(a) or _repeats(instance, a, horizon, delta))
    ]
    seed, engine = options.seed, options.engine
    shared: dict[str, Any] = {"horizon": horizon, "delta": delta, "seed": seed, "engine": engine}
    gate = None
    if not options.skip_checks:
        gate = check_algorithms(instance, chosen, every_inequality=thorough, **shared)
    objections = stopped(gate.checks if gate else (), (algorithm.name for algorithm in chosen))
    passed = [algorithm for algorithm in chosen if algorithm.name not in objections]
    study = regret_study(instance, passed, runs=runs, **shared)
    if erratic:
        note = (
            f"{listed(erratic)} chose differently on the same seed, so these results will not "
            "repeat. Keep state in a class with ask and tell, and take all randomness from its rng."
        )
        study = replace(study, notes=(*study.notes, note))
    most = horizon * float(instance.gaps.max())
    outcomes = {
        result.algorithm: Outcomes(result.final_regrets, is_built_in(result.definition), most)
        for result in study.results
    }
    checks = check_bounds(bounds.definitions, bounds.problem, delta, outcomes)
    return CoupledRun(study, bounds, gate, (*objections.values(), *violations(checks)), checks)


def _usual(instance: CoupledInstance) -> tuple[list[Algorithm], list[str]]:
    """Those whose needs the instance meets, and notes on the others."""
    unmet: dict[Need, str] = {}
    if not instance.has_coarse_scores:
        unmet["coarse_scores"] = "coarse scores are lacking"
    if any(failure.assumption == "4.1" for failure in failed_assumptions(instance)):
        unmet["coarse_in_range"] = "coarse scores lie outside the value range"
    notes = []
    for need, reason in unmet.items():
        names = sorted(algorithm.name for algorithm in USUAL if need in algorithm.needs)
        notes.append(f"{listed(names)} {'are' if names[1:] else 'is'} left out: {reason}.")
    return [algorithm for algorithm in USUAL if unmet.keys().isdisjoint(algorithm.needs)], notes


def _repeats(instance: CoupledInstance, algorithm: Algorithm, horizon: int, delta: float) -> bool:
    """Whether two short runs on one seed agree. A fault in a user's code mostly shows here."""
    rounds = min(horizon, _TRIAL_ROUNDS)
    first, second = (simulate(instance, algorithm, horizon=rounds, delta=delta) for _ in range(2))
    return np.array_equal(first.pulls, second.pulls)
