"""How the bounds narrowed, round by round."""

from dataclasses import dataclass

import numpy as np

from cuinference.audit.evidence.bounds import Bounds
from cuinference.audit.evidence.ledger import Evidence
from cuinference.audit.question import Question
from cuinference.kinds import Integers

_MOST_MOMENTS = 40


@dataclass(frozen=True)
class Moment:
    """The bounds, by arm, from the first rounds and the `labels` that those rounds have by now."""

    labels: int
    low: tuple[float, ...]
    high: tuple[float, ...]
    behind_at_most: tuple[float, ...]


@dataclass(frozen=True)
class History:
    evidence: Evidence
    question: Question
    labels: Integers  # Up to the end of each round.

    def moments(self) -> tuple[Moment, ...]:
        counts = [0, *self.labels.tolist()]
        moments = []
        for rounds in np.unique(np.linspace(0, len(self.labels), _MOST_MOMENTS).astype(int)):
            bounds = in_units(Bounds.of(self.evidence, rounds), self.question)
            parts = bounds.low, bounds.high, bounds.behind_at_most
            moments.append(Moment(counts[rounds], *(tuple(part.tolist()) for part in parts)))
        return tuple(moments)


def in_units(bounds: Bounds, question: Question) -> Bounds:
    """From scores to the units of the labels."""
    low, high = np.sort(question.from_unit(np.array([bounds.low, bounds.high])), axis=0)
    width = question.width
    return Bounds(low, high, bounds.behind_at_least * width, bounds.behind_at_most * width)
