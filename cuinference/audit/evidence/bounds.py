"""The bounds that an audit reports, by arm, as means of scores."""

from dataclasses import dataclass

import numpy as np

from cuinference.audit.evidence.ledger import Evidence
from cuinference.kinds import Floats


@dataclass(frozen=True)
class Bounds:
    """An arm is *behind* the best arm or, in a test, the reference and its level."""

    low: Floats
    high: Floats
    behind_at_least: Floats
    behind_at_most: Floats

    @classmethod
    def of(cls, evidence: Evidence, rounds: int | None = None) -> "Bounds":
        goal, arms = evidence.goal, slice(-1)
        means = evidence.lower_bounds(goal.spokes(goal.arms), goal.error / 2, rounds) / goal.items
        leads = evidence.lower_bounds(goal.pairs, goal.error, rounds) / goal.items
        if goal.reference is None:
            least, most = leads[arms, arms].max(axis=0), (0 - leads[arms, arms]).max(axis=1)
        else:
            least = goal.level + leads[goal.reference, arms]
            most = goal.level - leads[arms, goal.reference]
        low, high = means[arms, -1], -means[-1, arms]
        # Ends can cross only where one of them is wrong. Then the other end gives way too.
        return cls(np.minimum(low, high), np.maximum(low, high), np.minimum(least, most), most)

    def choice(self, evidence: Evidence) -> int | None:
        """Of the arms shown to be within the tolerance of the best, the one least behind."""
        passed = np.flatnonzero(evidence.goal.passed(evidence.shown))
        if evidence.goal.reference is not None or not len(passed):
            return None
        return int(passed[self.behind_at_most[passed].argmin()])
