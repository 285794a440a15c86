"""What an audit is asked, in the user's units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cuinference.arguments import choose, finite, ordered_pair, probability
from cuinference.audit.evidence.goal import Goal
from cuinference.errors import InputError
from cuinference.kinds import Numbers

MOST_ARMS = 100  # Each round keeps a stake for every pair.


@dataclass(frozen=True)
class Question:
    """With no `baseline`, `above` or `below`: which arm is within `tolerance` of the best?

    Otherwise each arm passes or fails. It passes if its mean is no worse than the baseline's, at
    least `above`, or at most `below`, and it may miss that by up to `tolerance`.
    """

    tolerance: float
    value_range: tuple[float, float]
    confidence_level: float = 0.95
    baseline: str | None = None
    above: float | None = None
    below: float | None = None
    lower_is_better: bool = False

    def __post_init__(self) -> None:
        given = [key for key in ("baseline", "above", "below") if getattr(self, key) is not None]
        if len(given) > 1:
            raise InputError(f"An audit answers one question: give one of {' and '.join(given)}.")
        checks = {
            "tolerance": finite,
            "value_range": ordered_pair,
            "confidence_level": probability,
        } | {key: finite for key in given if key != "baseline"}
        for key, check in checks.items():
            object.__setattr__(self, key, check(key, getattr(self, key)))
        low, high = self.value_range
        finite("The width of the range", high - low)
        if not 0 <= self.tolerance < high - low:
            raise InputError(
                f"tolerance must be at least 0 and less than the width of the range, "
                f"{high - low:g}, not {self.tolerance:g}. It is in the units of the labels."
            )
        if self.threshold is not None and not low <= self.threshold <= high:
            raise InputError(
                f"{given[0]} is {self.threshold:g}, outside the range {low:g} to {high:g}. "
                "It is in the units of the labels."
            )

    @property
    def threshold(self) -> float | None:
        return self.below if self.above is None else self.above

    @property
    def width(self) -> float:
        return self.value_range[1] - self.value_range[0]

    @property
    def reversed(self) -> bool:
        """Whether low labels are the ones wanted."""
        return self.lower_is_better if self.threshold is None else self.above is None

    def to_unit(self, labels: Numbers) -> Numbers:
        """Labels as scores, from 0 for the worst possible to 1 for the best."""
        low, high = self.value_range
        scores = (high - labels if self.reversed else labels - low) / self.width
        return np.clip(scores, 0, 1)  # A table's labels may lie a rounding error outside.

    def from_unit(self, scores: Numbers) -> Numbers:
        low, high = self.value_range
        return high - scores * self.width if self.reversed else low + scores * self.width

    def goal(self, arms: Sequence[str], items: int) -> Goal:
        """The same question about totals of scores."""
        if len(arms) > MOST_ARMS:
            raise InputError(
                f"The table has {len(arms):,} arms, above an audit's limit of {MOST_ARMS}. "
                "Leave out those that cannot matter."
            )
        reference, level = None, 0.0
        if self.threshold is not None:
            reference, level = len(arms), self.to_unit(self.threshold)
        elif len(arms) < 2:
            raise InputError(
                "The table has one arm, so there is nothing to compare it with. "
                "Ask whether its mean is above or below a threshold."
            )
        elif self.baseline is not None:
            reference = choose("baseline", self.baseline, {arm: a for a, arm in enumerate(arms)})
        tolerance = self.tolerance / self.width
        return Goal(len(arms), items, tolerance, 1 - self.confidence_level, reference, level)
