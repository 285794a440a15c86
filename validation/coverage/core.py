"""The core of every coverage check: run experiments until they are settled, and judge them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from cuinference.arguments import probability
from validation import verdicts
from validation.coverage.cells import CoverageCell, Place
from validation.coverage.results import Coverage
from validation.coverage.simulate import Experiment, simulate
from validation.coverage.tally import Tally
from validation.engine import Engine

JOINT = "all at once"


class Case(Protocol):
    """What a result says of one experiment, beside its tally."""

    @property
    def place(self) -> Place: ...

    def replay(self, settings: Mapping[str, Any]) -> tuple[str, str | None]:
        """The Python, and any command, that run it again."""


@dataclass(frozen=True)
class Standard:
    """The level claimed, the coverage demanded, and how sure a verdict on that must be.

    Of several intervals from one run it is demanded of each or, if `simultaneous`, of all at once.
    """

    confidence_level: float
    nominal: float
    tolerance: float | None = None
    error_rate: float = verdicts.ERROR_RATE
    simultaneous: bool = False

    @classmethod
    def of(
        cls,
        confidence_level: float,
        at_least: float | None = None,
        tolerance: float | None = None,
        error_rate: float = verdicts.ERROR_RATE,
        simultaneous: bool = False,
    ) -> "Standard":
        level = probability("confidence_level", confidence_level)
        nominal = level if at_least is None else probability("at_least", at_least)
        verdicts.resolve_tolerance(nominal, tolerance)
        return cls(level, nominal, tolerance, probability("error_rate", error_rate), simultaneous)

    @property
    def margin(self) -> float:
        return verdicts.resolve_tolerance(self.nominal, self.tolerance)

    def explain(self) -> str:
        return verdicts.explain(self.margin, self.error_rate)

    def judged(self, tally: Tally) -> list[Tally]:
        return [tally] if self.simultaneous or not tally.parts else list(tally.parts.values())

    def assess(self, tally: Tally, cells: int, looks: int) -> verdicts.Assessment:
        return verdicts.assess(
            tally.runs - round(tally.sums["missed"]),
            tally.runs,
            self.nominal,
            cells=cells,
            looks=looks,
            tolerance=self.tolerance,
            error_rate=self.error_rate,
        )


def settle(
    experiments: Sequence[Experiment[Tally]],
    standard: Standard,
    schedules: Sequence[Sequence[int]],
    seed: int,
    engine: Engine,
) -> list[Tally]:
    """Each experiment has an equal share of the error rate, and splits it among its verdicts."""

    def is_settled(cell: int, tally: Tally) -> bool:
        parts = standard.judged(tally)
        tests = len(experiments) * len(parts), len(schedules[cell])
        return all(standard.assess(part, *tests).verdict != "inconclusive" for part in parts)

    return simulate(experiments, schedules, is_settled, seed=seed, engine=engine)


def conclude(
    name: str,
    cases: Sequence[Case],
    tallies: Sequence[Tally],
    standard: Standard,
    schedules: Sequence[Sequence[int]] | None,
    seed: int,
    notes: Iterable[str],
) -> Coverage:
    """With no schedules, the tallies are exact."""
    cells = []
    for index, (case, tally) in enumerate(zip(cases, tallies, strict=True)):
        judged = standard.judged(tally)
        tests = (len(cases) * len(judged), len(schedules[index])) if schedules else None
        replay = case.replay(_settings(standard, tally.runs if tests else None, seed))
        rows = {JOINT if tally.parts else case.place.part: tally}.items()
        for part, own in [*tally.parts.items(), *rows]:
            cell = _cell(replace(case.place, part=part), own, standard, tests, replay)
            cells.append(cell if any(own is j for j in judged) else replace(cell, verdict=None))
    return Coverage(
        procedure=name,
        guarantee="none",
        verdict=verdicts.overall(cell.verdict for cell in cells if cell.verdict),
        confidence_level=standard.confidence_level,
        nominal=standard.nominal,
        tolerance=standard.margin if schedules else 0.0,
        error_rate=standard.error_rate if schedules else 0.0,
        exact=schedules is None,
        anytime=False,
        seed=seed,
        cells=tuple(cells),
        notes=tuple(notes),
        total_failure=_total_failure(name, tallies),
        by_midpoint=any(tally.sums["by midpoint"] for tally in tallies),
    )


def _settings(standard: Standard, runs: int | None, seed: int) -> dict[str, Any]:
    demand = {
        "confidence_level": standard.confidence_level,
        "at_least": None if standard.nominal == standard.confidence_level else standard.nominal,
        "tolerance": standard.tolerance,
        "simultaneous": standard.simultaneous,
    }
    if runs is None:
        return demand | {"exact": True}
    error_rate = None if standard.error_rate == verdicts.ERROR_RATE else standard.error_rate
    return demand | {"error_rate": error_rate, "runs": runs, "seed": seed}


def _total_failure(name: str, tallies: Sequence[Tally]) -> str | None:
    """If no call gave an interval, the fault is in the code, and that should be read first."""
    if any(tally.sums["returned"] for tally in tallies):
        return None
    return (
        f"Every call of {name} failed: {next(iter(tallies[0].trouble.kinds.values()))}. No "
        "interval was ever returned, so the figures below only count failures as misses."
    )


def _cell(
    place: Place,
    tally: Tally,
    standard: Standard,
    tests: tuple[int, int] | None,
    replay: tuple[str, str | None],
) -> CoverageCell:
    """`tests` holds the numbers of cells and of looks, or is None for an exact tally."""
    coverage = low = high = 1 - tally.rate("missed")
    (width, width_error), (bias, bias_error) = tally.mean("width"), tally.mean("error")
    if tests is None:
        short = tally.rate("missed") > (1 - standard.nominal) * (1 + 1e-9)
        verdict: verdicts.Verdict = "undercovers" if short else "covers"
        width_error = bias_error = 0.0
    else:
        assessed = standard.assess(tally, *tests)
        coverage, low, high = assessed.coverage, assessed.coverage_low, assessed.coverage_high
        verdict = assessed.verdict
    spare = tally.spare_width(standard.nominal, exact=not tests, looks=tests[1] if tests else 1)
    missed_by = (tally.missed_by / tally.sums["all"]).tolist()
    truth, ends = tally.truth, tally.examples[:, :2]
    examples = ends - tally.examples[:, 2:] if math.isnan(truth) else ends
    return CoverageCell(
        **vars(place),
        truth=truth,
        runs=tally.runs,
        coverage=coverage,
        coverage_low=low,
        coverage_high=high,
        verdict=verdict,
        too_high=tally.rate("too high"),
        too_low=tally.rate("too low"),
        failures=tally.failures,
        failure_rate=tally.rate("failed"),
        mean_width=width,
        mean_width_error=width_error,
        bias=0.0 if abs(bias) < 1e-12 * width else bias,
        bias_error=bias_error,
        slack=spare[0],
        slack_low=spare[1],
        slack_high=spare[2],
        missed_by=dict(zip(tally.milestones, missed_by, strict=True)),
        replay=replay[0],
        replay_command=replay[1],
        examples=examples if tests else np.empty((0, 2)),
    )
