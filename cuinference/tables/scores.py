"""A table of scores, by arm."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cuinference.arguments import ordered_pair
from cuinference.cautions import Caution
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Floats

Names: TypeAlias = NDArray[Any]
_OUT_OF_RANGE = (
    "If that marks a row with no label, leave the cell empty. "
    "Otherwise correct the score, or widen the range."
)


@dataclass(frozen=True, eq=False)
class ArmScores:
    """One arm's rows in the file's order, one row an item or cluster. NaN is a missing score.

    `steady` replaces `coarse` in a file that grows. `sizes` counts each cluster's items, and
    `judged_shares` says how many of those have a coarse score. `beside` replaces `coarse` at a
    single look, where a label belongs to one of an item's rows. `groups` is the `by` column.
    """

    name: str
    items: Names | None
    ground: Floats
    coarse: Floats
    steady: Floats | None = None
    sizes: Floats | None = None
    judged_shares: Floats | None = None
    beside: Floats | None = None
    groups: Names | None = None

    @property
    def labelled(self) -> Booleans:
        return ~np.isnan(self.ground)

    @property
    def judged(self) -> Booleans:
        return ~np.isnan(self.coarse)

    def take(self, rows: NDArray[Any]) -> "ArmScores":
        columns = {key: v[rows] for key, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **columns)

    def scored(self) -> "ArmScores":
        """Without the rows that have neither score."""
        rows = self.labelled | self.judged
        return self if rows.all() else self.take(rows)


@dataclass(frozen=True)
class Doubt:
    """Another reading of the labels. A range that holds `low` and `high` does not rule it out."""

    low: float
    high: float
    cause: str
    fix: str


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """`binary` (all are 0 or 1) and `extremes` describe the labels before repeats were averaged.

    It is not `in_order` if a second file had labels for rows that the first lacks: they come last.
    """

    arms: tuple[ArmScores, ...]
    notes: tuple[str, ...] = ()
    binary: bool = False
    name: str = "the table"
    extremes: tuple[float, ...] = ()
    warnings: tuple[Caution, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    in_order: bool = True

    def ground_range(self, value_range: tuple[float, float] | None) -> tuple[float, float]:
        """The declared range, checked against the labels. Only 0/1 labels have a default."""
        if value_range is None and self.binary:
            value_range = 0.0, 1.0
        if value_range is None:
            labels = np.concatenate([arm.ground[arm.labelled] for arm in self.arms])
            seen = f" (those seen run from {labels.min():g} to {labels.max():g})" * bool(
                len(labels)
            )
            raise InputError(
                f"The ground scores are not all 0 or 1{seen}, and a guarantee needs the ends of "
                "their scale. Give --range LOW HIGH, or value_range=(low, high) in Python."
            )
        low, high = ordered_pair("The value range", value_range)
        for doubt in self.doubts:
            if low <= doubt.low and doubt.high <= high:
                raise InputError(
                    f"{doubt.cause}, and the range is {low:g} to {high:g}. {doubt.fix}"
                )
        for arm in self.arms:
            for row in np.flatnonzero((arm.ground < low) | (arm.ground > high))[:1]:
                item = "" if arm.items is None else f" on item {arm.items[row]!r}"
                raise InputError(
                    f"Arm {arm.name!r} has the ground score {arm.ground[row]:g}{item}, outside "
                    f"the range {low:g} to {high:g}. {_OUT_OF_RANGE}"
                )
        for score in self.extremes:
            if not low <= score <= high:
                raise InputError(
                    f"A repeated row has the ground score {score:g}, outside the range {low:g} to "
                    f"{high:g}. {_OUT_OF_RANGE}"
                )
        return low, high
