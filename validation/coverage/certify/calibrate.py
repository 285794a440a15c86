"""The nominal level at which a procedure's certificate reaches the target, and its cost in width.

Coverage need not rise with the level. So the search only proposes levels, and what is reported is
a certificate at the very level reported.

It bisects miss rates from 1e-9 to 0.5. With simulation, pilot runs aim at 0.7, then 0.5, then 0.25
of the allowed misses, and fresh runs certify each attempt. The mean width is over 400 evenly spaced
points, or nine if simulated.
"""

import dataclasses
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cuinference.kinds import Booleans, Floats
from validation.coverage.certify.boxes import Table, bracket_exactly
from validation.coverage.certify.bracket import Bracket
from validation.coverage.certify.calls import Caller
from validation.coverage.certify.counts import tabulate
from validation.coverage.certify.ranges import Point
from validation.coverage.certify.tiles import Simulation, bracket_by_tiles, draw_intervals
from validation.coverage.certify.tilt import Tile
from validation.engine import random_stream

LEAST_MISS, MOST_MISS = 1e-9, 0.5  # The nominal miss rates between which the search stays.
# A simulated floor lies under the coverage, so pilots aim at these shares of the misses allowed.
_AIMS = (0.7, 0.5, 0.25)
_PILOT_POINTS = 9
_PILOT_MISSES = 500
_WIDTH_POINTS = 400
_WIDTH_RUNS = 2000


@dataclass(frozen=True)
class Cost:
    """The mean width over the range at the level found, and its ratio to that at the first one."""

    width: float
    width_ratio: float
    width_ratio_error: float


def calibrate_exactly(caller: Caller, target: float) -> tuple[float, Bracket, Cost]:
    @functools.cache
    def table(level: float) -> Table:
        return Table(tabulate(dataclasses.replace(caller, level=level)), caller.sizes, caller.span)

    bracket = functools.cache(lambda level: bracket_exactly(table(level), target))
    level = _search(lambda level: bracket(level).low >= target, caller.level, digits=3)
    weights = sum(table(level).chances(np.array([p]))[0] for p in caller.span.grid(_WIDTH_POINTS))
    widths = np.array([table(each).intervals.widths for each in (level, caller.level)])
    return level, bracket(level), _cost(widths, np.asarray(weights), exact=True)


def calibrate_by_tiles(
    caller: Caller, target: float, simulation: Simulation
) -> tuple[float, Bracket, Cost]:
    grid = caller.span.grid(_PILOT_POINTS)
    pilot_runs = min(math.ceil(_PILOT_MISSES / (1 - target)), -(-simulation.max_runs // 100))

    def pilot(level: float, point: Point, runs: int) -> tuple[Booleans, Floats]:
        """Misses and widths, on the same samples at every level."""
        # No trial has so many chunks, so the certificate's runs are not these.
        rng = random_stream(simulation.seed, 0, 2**31 + points.index(point))
        found = list(draw_intervals(dataclasses.replace(caller, level=level), point, runs, rng))
        under, over = Tile(caller.span, caller.sizes[0], point, point).truths()
        misses = np.concatenate([each.miss(over, under) for each in found])
        return misses, np.concatenate([each.widths for each in found])

    @functools.cache
    def miss_rate(level: float, point: Point) -> float:
        return float(pilot(level, point, pilot_runs)[0].mean())

    def seems_enough(aim: float, level: float) -> bool:
        return all(miss_rate(level, point) <= aim * (1 - target) for point in reversed(points))

    points = list(grid)
    for attempt, aim in enumerate(_AIMS):
        level = _search(functools.partial(seems_enough, aim), caller.level, digits=2)
        share = simulation.error_rate / len(_AIMS)
        fresh = dataclasses.replace(simulation, error_rate=share, stream=attempt)
        bracket = bracket_by_tiles(dataclasses.replace(caller, level=level), target, fresh)
        if bracket.low >= target or not seems_enough(aim, level):
            break
        points.append(bracket.at)
    widths = np.array(
        [
            np.concatenate([pilot(each, point, _WIDTH_RUNS)[1] for point in grid])
            for each in (level, caller.level)
        ]
    )
    return level, bracket, _cost(widths, np.ones(widths.shape[1]), exact=False)


def _search(passes: Callable[[float], bool], start: float, digits: int) -> float:
    """A level that passes, beside a lower one that does not. If none does, the highest tried.

    It doubles or halves the miss rate until the answer changes, and then bisects.
    """

    def rounded(miss: float) -> float:
        return round(1 - float(f"{min(max(miss, LEAST_MISS), MOST_MISS):.{digits}g}"), 14)

    first, level = passes(start), start
    while passes(other := rounded((1 - level) * (2 if first else 0.5))) == first:
        if other == level:
            return level
        level = other
    good, bad = (level, other) if first else (other, level)
    while min(good, bad) < (middle := rounded(1 - (good + bad) / 2)) < max(good, bad):
        good, bad = (middle, bad) if passes(middle) else (good, middle)
    return good


@np.errstate(all="ignore")
def _cost(widths: Floats, weights: Floats, *, exact: bool) -> Cost:
    """From paired widths at the two levels, over the runs that gave an interval at both."""
    kept = ~np.isnan(widths).any(axis=0) & (weights > 0)
    new, old = widths[:, kept] @ weights[kept] / weights[kept].sum()
    residuals = (widths[0, kept] - new / old * widths[1, kept]) / old
    error = 0.0 if exact else float(np.sqrt((residuals**2).sum()) / kept.sum())
    return Cost(float(new), float(new / old), error)
