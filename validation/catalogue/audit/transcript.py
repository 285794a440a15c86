"""An audit's wealth as docs/proofs/audit.md defines it, in plain loops and from every score."""

import math

import numpy as np

from cuinference.audit.evidence.ledger import GIVEN, Ledger
from cuinference.kinds import Floats


def wealth(ledger: Ledger, scores: Floats, a: int, b: int, lead: float) -> list[float]:
    """Of the bet against this lead of a over b, after each round."""
    y = [*scores.tolist(), [0.0] * ledger.goal.items]
    known = sum(y[a][i] for i, t in enumerate(ledger.drawn_in[a]) if t == GIVEN)
    known -= sum(y[b][i] for i, t in enumerate(ledger.drawn_in[b]) if t == GIVEN)
    path = [0.0]
    for drawn in ledger.rounds:
        stake = drawn.stakes[a, b]
        expected = known + drawn.predicted[a] - drawn.predicted[b]
        brackets = [1.0] * ledger.goal.items
        for arm, i, q, p in zip(
            drawn.arms, drawn.items, drawn.chances, drawn.predictions, strict=True
        ):
            sign = int(arm == a) - int(arm == b)
            brackets[i] += stake * sign * (y[arm][i] - p) / q
            known += sign * y[arm][i]
        factor = math.prod(brackets) * math.exp(stake * (expected - lead))
        path.append((path[-1] + drawn.deposits[a, b]) * factor)
    return path[1:]


def exceeds(ledger: Ledger, scores: Floats, a: int, b: int, mean: float, error: float) -> bool:
    """Whether the proof lets one say that a's mean exceeds b's by this much, up to rounding."""
    rows = np.vstack([scores, np.zeros(ledger.goal.items)])
    unknown = np.isnan(ledger.scores) | ledger.lost
    least = np.where(unknown[a], 0, rows[a]) - np.where(unknown[b], 1, rows[b])
    if ledger.same is not None:
        least[ledger.same[a] == ledger.same[b]] = 0
    lead = (mean - 1e-8) * ledger.goal.items
    return bool(least.sum() >= lead or max(wealth(ledger, scores, a, b, lead)) * error >= 1)
