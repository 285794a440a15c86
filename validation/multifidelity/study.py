"""Check first, then measure what each algorithm costs on an instance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from cuinference.arguments import whole
from cuinference.display import Brief, Measured, Result, Summary, plain_text
from cuinference.errors import InputError
from cuinference.kinds import Floats, Guarantee
from cuinference.multifidelity.algorithms import (
    ALGORITHMS,
    SE,
    Algorithm,
    EliminationAlgorithm,
    find_algorithm,
)
from cuinference.multifidelity.instance import MultiFidelityInstance
from cuinference.multifidelity.settings import Settings
from cuinference.multifidelity.simulator import require_simulable, simulate_runs
from cuinference.multifidelity.thresholds import MFE_FACTOR
from theory.bound import Bound, evaluate, shared_notes
from theory.multifidelity.problem import DEFAULT_DELTA, MultiFidelityProblem
from theory.multifidelity.registry import cost_bounds
from validation.bound_checks import (
    BoundCheck,
    Outcomes,
    check_bounds,
    check_covers,
    own_summaries,
    violations,
)
from validation.briefs import run_brief
from validation.engine import Engine, chunks, random_stream
from validation.gate import stopped
from validation.multifidelity.checks import CountedCheck, is_wrong, judge_rate
from validation.multifidelity.gate import gate_checks, gate_summary, upper_bound
from validation.multifidelity.pairs import CostDifference, paired_differences, paired_summary
from validation.options import RunOptions, distinct

DEFAULT_RUNS = 100
MAX_RUNS = 10**7
CHUNK = 10
QUICK_GRADIENT_WORK = 10**5  # Pulls times arms times fidelities: some hundredths of a second.


@dataclass(frozen=True)
class AlgorithmCost:
    """`wrong` and `capped` count runs. `mean_pulls` is by fidelity, summed over the arms."""

    algorithm: str
    guarantee: Guarantee
    mean_cost: float
    standard_error: float
    percent_of_se: float | None
    percent_standard_error: float | None
    cost_upper: float | None
    wrong: int
    capped: int
    mean_pulls: tuple[float, ...]
    caveat: str
    definition: Algorithm = field(repr=False, compare=False)
    costs: Floats = field(repr=False, compare=False)


@dataclass(frozen=True)
class CostStudy(Result):
    """`checks` is None if they were skipped. `failures` says what was stopped or erred.

    `differences` compare each search of a user's with the others that eliminate.
    """

    instance: str
    delta: float
    epsilon: float | None
    cost_cap: float | None
    runs: int
    seed: int
    results: tuple[AlgorithmCost, ...]
    checks: tuple[CountedCheck, ...] | None
    failures: tuple[str, ...]
    model: str = "multi-fidelity"
    differences: tuple[CostDifference, ...] = ()
    own_bounds: tuple[Bound[MultiFidelityProblem], ...] = ()
    bound_checks: tuple[BoundCheck, ...] = ()

    def brief(self) -> Brief:
        example = "sum(200*variance*top_cost*log(arms/delta)/effective_gap^2)"
        terms = MultiFidelityProblem.terms
        return run_brief(self._winner(), self.failures, self.bound_checks, terms, example)

    def _winner(self) -> str | None:
        if not self.results:
            return None
        best = min(self.results, key=lambda result: (result.capped > 0, result.mean_cost))
        cost = plain_text(Measured(best.mean_cost, best.standard_error))
        rank = f"the least mean cost of {len(self.results)} algorithms,"
        capped = f", but the cost cap ended {best.capped:,} of them early" * (best.capped > 0)
        return (
            f"On {self.instance or 'this instance'}, {best.algorithm} had "
            f"{rank if self.results[1:] and not capped else 'a mean cost of'} {cost}, and was "
            f"wrong in {best.wrong:,} of {self.runs:,} runs{capped}."
        )

    def summary(self) -> Summary:
        rows = [
            (
                r.algorithm,
                r.guarantee + ", as declared" * (r.guarantee != "none" and bool(r.caveat)),
                Measured(r.mean_cost, r.standard_error),
                r.percent_of_se and Measured(r.percent_of_se, r.percent_standard_error or 0.0),
                r.cost_upper,
                r.wrong,
            )
            for r in self.results
        ]
        notes = [
            *self.failures,
            f"Means of {self.runs:,} runs ± one standard error, seed {self.seed}. Percentages are "
            "ratios of means. An upper bound holds in each run with probability at least 1 − δ.",
            *(
                f"The cost cap of {self.cost_cap:g} ended {r.capped:,} runs of {r.algorithm} with "
                "several arms left, so its mean understates the cost of an answer."
                for r in self.results
                if r.capped
            ),
            *(f"{r.algorithm}: {r.caveat}" for r in self.results if r.caveat),
            *(["The checks were skipped."] if self.checks is None else []),
        ]
        accuracy = "" if self.epsilon is None else f", ε = {self.epsilon:g}"
        title = f"Cost on {self.instance or 'the instance'} at δ = {self.delta:g}{accuracy}"
        columns = ("Algorithm", "Guarantee", "Mean cost", "% of SE", "Upper bound", "Wrong runs")
        return Summary(title, columns, rows, notes if rows else self.failures)

    def summaries(self) -> Sequence[Summary]:
        gate = [gate_summary(self.checks)] if self.checks else []
        main = self.summary()
        main = replace(main, notes=main.notes[len(self.failures) :])  # The brief has those.
        own = own_summaries(self.bound_checks, shared_notes(self.own_bounds))
        return [*own, *[main] * bool(main.rows), *self.paired_summaries(), *gate]

    def paired_summaries(self) -> list[Summary]:
        return [paired_summary(self.differences, self.runs, self.seed)] if self.differences else []


def run_study(
    instance: MultiFidelityInstance, options: RunOptions, *, mfe_factor: float = MFE_FACTOR
) -> CostStudy:
    """Mean costs, by default of every algorithm that suits the instance, at δ = 0.01.

    An algorithm whose check finds a fault is not run, and is named in `failures`.
    """
    delta = DEFAULT_DELTA if options.delta is None else options.delta
    base = replace(Settings(SE, delta, options.epsilon, options.cost_cap), mfe_factor=mfe_factor)
    runs = whole("runs", DEFAULT_RUNS if options.runs is None else options.runs, most=MAX_RUNS)
    seed, engine = whole("seed", options.seed, least=0), options.engine or Engine()
    chosen = distinct(map(find_algorithm, options.algorithms)) or suitable_algorithms(
        instance, base
    )
    problem = MultiFidelityProblem(instance, base.delta, base.epsilon, mfe_factor)
    check_covers(options.own_bounds, [algorithm.name for algorithm in chosen])
    evaluate(options.own_bounds, problem)  # A fault in one shows before the long part.
    searches = [replace(base, choice=algorithm) for algorithm in chosen]
    for settings in searches:
        require_simulable(instance, settings)
    checks = None
    if not options.skip_checks:
        checks = tuple(gate_checks(instance, searches, seed=seed, engine=engine))
    objections = stopped(checks or (), (algorithm.name for algorithm in chosen))
    failures = list(objections.values())
    searches = [settings for settings in searches if settings.algorithm.name not in objections]
    results = measure_costs([(instance, settings) for settings in searches], runs, seed, engine)
    for result in results:
        verdict = judge_rate("correct", runs, result.wrong, base.delta, seed)
        if result.guarantee != "none" and not verdict.passed:
            failures.append(f"{result.algorithm} erred more often than δ allows. {verdict.detail}")
    outcomes = {
        r.algorithm: Outcomes(r.costs, not r.definition.is_users, cut_short=r.capped)
        for r in results
    }
    bounds = [*cost_bounds(instance), *options.own_bounds]
    verdicts = check_bounds(bounds, problem, base.delta, outcomes)
    heading = instance.name, base.delta, base.epsilon, base.cost_cap, runs, seed
    return CostStudy(
        *heading,
        _against_se(results),
        checks,
        (*failures, *violations(verdicts)),
        differences=paired_differences(instance, searches, runs, seed, engine),
        own_bounds=options.own_bounds,
        bound_checks=verdicts,
    )


def suitable_algorithms(instance: MultiFidelityInstance, base: Settings) -> list[Algorithm]:
    """Leaves out IISE-γ where it would be IISE, and MF-GRAD where a trial run is not quick."""

    def is_quick(algorithm: Algorithm) -> bool:
        try:
            settings = replace(base, choice=algorithm)
            next(simulate_runs(instance, settings, 1, 0, QUICK_GRADIENT_WORK))
        except InputError:
            return False
        return True

    return [
        each
        for each in ALGORITHMS.values()
        if each.by_default
        and each.suits(instance)
        and (isinstance(each, EliminationAlgorithm) or is_quick(each))
    ]


def measure_costs(
    cells: Sequence[tuple[MultiFidelityInstance, Settings]], runs: int, seed: int, engine: Engine
) -> list[AlgorithmCost]:
    """Run every cell. An algorithm's stream is its own, whatever others run beside it."""
    jobs = ((*cell, chunk) for cell in cells for chunk in chunks(runs, CHUNK))
    total = len(cells) * math.ceil(runs / CHUNK)
    outcomes = engine.map(partial(_play, seed), jobs, label="Costs", total=total, releases_gil=True)
    results = []
    for instance, settings in cells:
        # Sums about the first cost, so that the variance survives rounding.
        origin, sums = math.nan, np.zeros(4 + instance.n_fidelities)
        costs = np.empty(runs)
        for index, size in chunks(runs, CHUNK):
            rows = next(outcomes)
            costs[index * CHUNK :][:size] = rows[:, 0]
            origin = origin if index else rows[0, 0]
            offsets = rows[:, 0] - origin
            sums += [offsets.sum(), (offsets**2).sum(), *rows[:, 1:].sum(axis=0)]
        shift, square, wrong, capped, *pulls = sums.tolist()
        spread = max(square - shift**2 / runs, 0)
        results.append(
            AlgorithmCost(
                algorithm=settings.algorithm.name,
                guarantee=settings.algorithm.guarantee,
                mean_cost=float(origin + shift / runs),
                standard_error=math.sqrt(spread / (runs - 1) / runs) if runs > 1 else math.nan,
                percent_of_se=None,
                percent_standard_error=None,
                cost_upper=upper_bound(instance, settings),
                wrong=int(wrong),
                capped=int(capped),
                mean_pulls=tuple(count / runs for count in pulls),
                caveat=settings.algorithm.caveat,
                definition=settings.algorithm,
                costs=costs,
            )
        )
    next(outcomes, None)  # Lets the engine finish, and close its progress bar.
    return results


def _play(seed: int, job: tuple[MultiFidelityInstance, Settings, tuple[int, int]]) -> Floats:
    instance, settings, (index, size) = job
    rng = random_stream(seed, settings.algorithm.name, index)
    runs = simulate_runs(instance, settings, size, rng)
    return np.array(
        [
            [
                r.cost,
                is_wrong(instance, r),
                r.status == "cost-cap",
                *r.pulls.sum(axis=0, dtype=float),
            ]
            for r in runs
        ]
    )


def _against_se(results: Sequence[AlgorithmCost]) -> tuple[AlgorithmCost, ...]:
    """Each mean as a percentage of SE's, with the error of a ratio of independent means."""
    se = next((r for r in results if r.definition is SE and r.mean_cost > 0), None)
    if se is None:
        return tuple(results)

    def compared(result: AlgorithmCost) -> AlgorithmCost:
        ratio = result.mean_cost / se.mean_cost
        error = math.hypot(result.standard_error, ratio * se.standard_error) / se.mean_cost
        error = 0.0 if result is se else error
        return replace(result, percent_of_se=100 * ratio, percent_standard_error=100 * error)

    return tuple(map(compared, results))
