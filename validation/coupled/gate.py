"""The checks that come before a bandit: what its guarantee rests on, tried on this instance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cuinference.arguments import choose
from cuinference.coupled.algorithm import Algorithm
from cuinference.coupled.indices import CUUCB_BOUNDED
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.registry import is_built_in
from cuinference.coupled.simulator import index_paths, is_compiled
from cuinference.display import Result, Summary, number
from theory.coupled.assumptions import failed_assumptions
from theory.coupled.bounded import pull_caps
from validation.coupled.coverage import (
    InequalityCell,
    InequalityCoverage,
    check_inequalities,
    path_length,
)
from validation.coupled.feedback import first_breach, pulls_to_check
from validation.coupled.inequalities import INEQUALITIES
from validation.engine import Engine, chunks, random_stream
from validation.gate import VISIBLE_DELTA, Check
from validation.verdicts import Assessment, assess_grid


class _Probe(NamedTuple):
    """So many paths of each arm's index, in chunks, of a length for each arm."""

    id: str
    title: str
    paths: int
    chunk: int
    pulls: tuple[int, ...]


class _Paths(NamedTuple):
    probe: _Probe
    delta: float
    arm: int
    chunk: int
    size: int


@dataclass(frozen=True)
class Gate(Result):
    checks: tuple[Check, ...]
    inequalities: InequalityCoverage

    def summary(self) -> Summary:
        rows = [
            (c.name, ", ".join(c.algorithms), "passed" if c.passed else "FAILED", c.detail)
            for c in self.checks
        ]
        note = (
            f"Simulation finds faults and proves nothing. Seed {self.inequalities.seed}; error "
            "bars are exact 95% intervals, and verdicts are corrected for the number of cells."
        )
        return Summary("Checks before the run", ("Check", "For", "Result", "Detail"), rows, [note])


def check_algorithms(
    instance: CoupledInstance,
    algorithms: Sequence[Algorithm],
    *,
    horizon: int,
    delta: float,
    seed: int = 0,
    engine: Engine | None = None,
    every_inequality: bool = False,
) -> Gate:
    """Check what each algorithm that claims a guarantee rests on. Heuristics claim nothing."""
    engine = engine or Engine()
    claiming = [algorithm for algorithm in algorithms if algorithm.guarantee != "none"]
    needed = {n: choose("inequality", n, INEQUALITIES) for a in claiming for n in a.rests_on}
    names = [name for name in INEQUALITIES if every_inequality or name in needed]
    coverage = check_inequalities(instance, names, seed=seed, engine=engine)
    coupled = tuple(a.name for a in claiming if any(needed[name].coupled for name in a.rests_on))
    checks = [
        _assumptions(instance, coupled),
        _feedback(instance, tuple(algorithm.name for algorithm in claiming), horizon),
        *(check for algorithm in claiming for check in _inequalities(coverage, algorithm)),
        *(check for a in claiming for check in _indices(instance, a, horizon, delta, seed, engine)),
        *(_caps(instance, horizon, delta, seed) if CUUCB_BOUNDED in claiming else ()),
    ]
    return Gate(tuple(check for check in checks if check.algorithms), coverage)


def _assumptions(instance: CoupledInstance, algorithms: tuple[str, ...]) -> Check:
    failures = failed_assumptions(instance)
    detail = str(failures[0]) if failures else "Exact, from the arms' distributions."
    return Check("Assumptions 4.1 and 4.2", algorithms, not failures, detail)


def _feedback(instance: CoupledInstance, algorithms: tuple[str, ...], horizon: int) -> Check:
    name, reach = "Feedback ratio (Lemma 4.1)", horizon
    for fraction in sorted({arm.ground_fraction for arm in instance.arms}):
        pulls, settles = pulls_to_check(fraction, horizon)
        if breach := first_breach(fraction, pulls):
            return Check(name, algorithms, False, f"It fails at pull {breach} for α = {fraction}.")
        reach = reach if settles else pulls
    return Check(name, algorithms, True, f"Exact, for every pull up to {reach:,}.")


def _inequalities(coverage: InequalityCoverage, algorithm: Algorithm) -> Iterator[Check]:
    if cells := [cell for cell in coverage.cells if cell.inequality in algorithm.rests_on]:
        worst = min(cells, key=lambda cell: cell.coverage)
        passed = worst.verdict != "undercovers"
        name = (
            "The inequalities behind the index" if passed else INEQUALITIES[worst.inequality].title
        )
        yield Check(name, (algorithm.name,), passed, _held(worst, worst.arm, coverage.delta))


def _indices(
    instance: CoupledInstance,
    algorithm: Algorithm,
    horizon: int,
    delta: float,
    seed: int,
    engine: Engine,
) -> Iterator[Check]:
    """Whether the index that plays ever falls below an arm's mean."""
    compiled = is_compiled(instance, algorithm, horizon, delta)
    levels, arms = sorted({VISIBLE_DELTA, delta}), len(instance.arms)
    probes = list(_probes(instance, algorithm, horizon, compiled))
    cells = [(probe, level) for probe in probes for level in levels]
    jobs = [
        (row, _Paths(probe, level, arm, *chunk))
        for row, (probe, level) in enumerate(cells)
        for arm in range(arms)
        for chunk in chunks(probe.paths, probe.chunk)
    ]
    counts = engine.map(
        partial(_paths_above_mean, instance, algorithm, horizon, seed),
        [paths for _, paths in jobs],
        label=f"Index of {algorithm.name}",
        total=len(jobs),
        releases_gil=compiled,
    )
    hits = np.zeros((len(cells), arms), dtype=int)
    for (row, paths), count in zip(jobs, counts, strict=True):
        hits[row, paths.arm] += count
    judged = assess_grid(hits, [[p.paths] for p, _ in cells], [[1 - level] for _, level in cells])
    for row, (probe, level) in enumerate(cells):
        arm = int(hits[row].argmin())
        worst = judged[row * arms + arm]
        detail = _held(worst, instance.arms[arm].name, level)
        yield Check(probe.title, (algorithm.name,), worst.verdict != "undercovers", detail)


def _probes(
    instance: CoupledInstance, algorithm: Algorithm, horizon: int, compiled: bool
) -> Iterator[_Probe]:
    early = tuple(path_length(instance, arm) for arm in instance.arms)
    yield _Probe("index", "The index stays above the mean", 400, 100, early)
    # A radius that shrinks too fast fails only late, and a declared one has no proof to say not.
    paths, budget = (100, 400_000) if compiled else (20, 50_000)
    pulls = min(horizon, budget // len(early))
    if not is_built_in(algorithm) and pulls > min(early):
        title = f"The index stays above the mean for {pulls:,} pulls"
        yield _Probe("long index", title, paths, 5, (pulls,) * len(early))


def _paths_above_mean(
    instance: CoupledInstance, algorithm: Algorithm, horizon: int, seed: int, job: _Paths
) -> int:
    arm = instance.arms[job.arm]
    indices = index_paths(
        instance,
        arm,
        algorithm,
        paths=job.size,
        pulls=job.probe.pulls[job.arm],
        horizon=horizon,
        delta=job.delta,
        rng=random_stream(seed, f"{job.probe.id} {job.arm}", job.chunk),
    )
    return int((indices >= arm.moments.ground_mean - 1e-12 * instance.span).all(axis=1).sum())


def _caps(instance: CoupledInstance, horizon: int, delta: float, seed: int) -> Iterator[Check]:
    """Whether a worse arm's index falls below the best mean as soon as `regret_bounded` says."""
    tried, paths = [], 20
    pulls = min(horizon, 200_000 // len(instance.arms))  # A path that is cut short only helps.
    for position, cap in enumerate(pull_caps(instance, delta).tolist()):
        if cap < pulls:
            indices = index_paths(
                instance,
                instance.arms[position],
                CUUCB_BOUNDED,
                paths=paths,
                pulls=min(pulls, math.ceil(3 * cap)),
                horizon=horizon,
                delta=delta,
                rng=random_stream(seed, f"cap {position}", 0),
            )
            shares = (1 + (indices >= instance.means.max()).sum(axis=1)) / cap
            error = shares.std(ddof=1) / math.sqrt(paths)
            tried.append((shares.mean(), error, instance.arms[position].name))
    if tried:
        share, error, name = max(tried, key=lambda each: each[0] - 5 * each[1])
        detail = f"Arm {name!r} takes {share:.2f} ± {error:.2f} of its cap at δ = {delta:.3g}."
        passed = bool(share - 5 * error <= 1)
        yield Check("A worse arm is dropped in time", (CUUCB_BOUNDED.name,), passed, detail)


def _held(worst: InequalityCell | Assessment, arm: str, delta: float) -> str:
    bar = f"{number(worst.coverage_low)} to {number(worst.coverage_high)}"
    fault = f" It undercovers on arm {arm!r}." if worst.verdict == "undercovers" else ""
    return f"Worst coverage {number(worst.coverage)} ({bar}) at δ = {delta:.3g}.{fault}"
