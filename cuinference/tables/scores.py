"""A table of scores, by arm."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cuinference.arguments import ordered_pair
from cuinference.cautions import Caution
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Floats
from cuinference.tables.offers import offer

Names: TypeAlias = NDArray[Any]
ROUNDING = 1e-6  # Of the range: a few steps of a 32-bit float.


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
    """Another reading of the labels. A range that holds `low` and `high` does not rule it out.

    An `origin` is no other reading. It says how a cell came to be the score `low`, in case that
    proves to be outside the range.
    """

    low: float
    high: float
    cause: str
    fix: str
    origin: bool = False

    def stands(self, low: float, high: float) -> bool:
        return not self.origin and low <= self.low and self.high <= high


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """`binary` (all are 0 or 1) and `extremes` describe the labels before repeats were averaged.

    It is not `in_order` if a second file had labels for rows that the first lacks: they come last.
    `in_unit` says that the labels are words, or wins and losses, whose scale is 0 to 1. `truth`
    is the ground column if the user named none. `aliases` maps the files to their arms.
    """

    arms: tuple[ArmScores, ...]
    notes: tuple[str, ...] = ()
    binary: bool = False
    name: str = "the table"
    extremes: tuple[float, ...] = ()
    warnings: tuple[Caution, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    in_order: bool = True
    in_unit: bool = False
    truth: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)

    def arm_named(self, text: str) -> str:
        """The arm that has this name, or that was read from this file. Other text is left as is."""
        return text if any(arm.name == text for arm in self.arms) else self.aliases.get(text, text)

    def inside(self, value_range: tuple[float, float]) -> "ScoreTable":
        """With the labels that `ground_range` let pass, a rounding error outside, on its ends."""
        low, high = value_range
        if not self.extremes or (low <= self.extremes[0] and self.extremes[-1] <= high):
            return self
        arms = tuple(replace(arm, ground=np.clip(arm.ground, low, high)) for arm in self.arms)
        note = "Labels that lay a rounding error outside the range were moved onto its ends."
        return replace(self, arms=arms, extremes=(), notes=(*self.notes, note))

    def ground_range(self, value_range: tuple[float, float] | None) -> tuple[float, float]:
        """The declared range, checked against the labels. 0/1, words and no labels need none."""
        if value_range is None and (self.binary or self.in_unit):
            value_range = 0.0, 1.0
        if value_range is None:
            labels = np.concatenate([[], *(arm.ground[arm.labelled] for arm in self.arms)])
            if not len(labels):
                return 0.0, 1.0
            seen = f" (those seen run from {labels.min():g} to {labels.max():g})"
            raise InputError(
                f"The ground scores are not all 0 or 1{seen}, and a guarantee needs the ends of "
                "their scale. Give value_range=(low, high) in Python, or --range LOW HIGH"
            )
        low, high = ordered_pair("The value range", value_range)
        for doubt in self.doubts:
            if doubt.stands(low, high):
                raise InputError(
                    f"{doubt.cause}, and the range is {low:g} to {high:g}. {doubt.fix}"
                )
        least, most = low - ROUNDING * (high - low), high + ROUNDING * (high - low)
        # The extremes come first: a mean of repeats is in no cell, so no option can name it.
        for scores in (np.array(self.extremes), *(arm.ground for arm in self.arms)):
            for score in scores[(scores < least) | (scores > most)][:1]:
                raise self._outside(score, f"outside the range {low:g} to {high:g}")
        return low, high

    def _outside(self, score: float, outside: str) -> InputError:
        for doubt in self.doubts:
            if doubt.origin and doubt.low == score:
                return InputError(f"{doubt.cause}, {outside}. {doubt.fix}")
        holders = (
            (f"Arm {arm.name!r}", "" if arm.items is None else f" on item {arm.items[row]!r}")
            for arm in self.arms
            for row in np.flatnonzero(arm.ground == score)
        )
        holder, item = next(holders, ("A repeated row", ""))
        return InputError(
            f"{holder} has the ground score {score:.10g}{item}, {outside}. Correct the score, or "
            "widen --range. "
            + offer(("if it marks a row with no label", {"words": [f"{score:.10g}=gap"]}))
        )


def are_binary(labels: Floats) -> bool:
    """Whether all are 0 or 1, or a rounding error beyond. Tiny scores alone are no zeros."""
    odd = labels[(labels != 0) & (labels != 1)]
    beyond = (odd < 0) | (odd > 1)
    near = np.abs(odd - 0.5) <= 0.5 + ROUNDING
    return not len(odd) or bool((beyond & near).all() and labels.max() >= 1)
