"""The two bets as docs/proofs/intervals.md states them, written apart from the code that runs.

The proofs allow any tuning that earlier rows fix, so the fitted line and each round's size, caps
and pace come from the shipped code. The line is shown earlier rows only. Scores are on [0, 1].
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from cuinference.intervals.betting import fit, stream
from cuinference.intervals.betting.anytime import CAPACITY
from cuinference.kinds import Floats


class Round(NamedTuple):
    """Each Gᵢ − fᵢ, then f̄, R, D and p."""

    residuals: list[float]
    average: float
    rise: float
    fall: float
    pace: float


def _predictions(line: tuple[float, ...], scores: Sequence[float]) -> list[float]:
    slope, centre, fall, rise = line
    return [max(-fall, min(rise, slope * (score - centre))) for score in scores]


def fixed_rounds(ground: Floats, coarse: Floats, pool: Floats, plan: Floats) -> Iterator[Round]:
    """The rounds with this plan's tuning. Its cap (k + 1) D says how far it trusts the line."""
    past, start = np.zeros(fit.FIT_SIZE), 0
    for end, _, rise, cap, pace in plan.tolist():
        stop, size = int(end), int(end) - start
        labels, scores = ground[start:stop].tolist(), coarse[start:stop].tolist()
        share = pool[len(pool) * start // len(ground) : len(pool) * stop // len(ground)].tolist()
        slope, centre, below, above = map(float, fit.fitted_line(past, len(share) / size))
        fall = cap / (size + 1)
        trust = fall / below if below else 0.0
        line = trust * slope, centre, fall, trust * above
        average = math.fsum(_predictions(line, share)) / len(share) if share else 0.0
        residuals = [
            label - (average if math.isnan(score) else predicted)
            for label, score, predicted in zip(
                labels, scores, _predictions(line, scores), strict=True
            )
        ]
        yield Round(residuals, average, max(rise, trust * above), fall, pace)
        for score in share:
            fit.learn_score(past, score)
        for label, score in zip(labels, scores, strict=True):
            fit.learn_label(past, label, score)
        start = stop


def fixed_rejects(rounds: Sequence[Round], mean: float, miss: float) -> bool:
    shortfall = math.log(1 / miss)
    for residuals, average, rise, fall, pace in rounds:
        size = len(residuals)
        reserve = max(pace / math.sqrt(shortfall), mean + rise, (size + 1) * fall)
        brackets = [1 + (residual - mean) / reserve for residual in residuals]
        if min(brackets) <= 0:
            return False
        shortfall -= math.log((1 + size * average / reserve) * math.prod(brackets))
        if not 0 < shortfall <= math.log(1 / miss) + 30:
            break
    return shortfall <= 0


def anytime_gains(ground: Floats, coarse: Floats, capacity: int = CAPACITY) -> Floats:
    """log ∏ᵢ≤ₜ (Gᵢ + θₐᵢ Δᵢ + a), with a row for each label t and a column for each cushion a."""
    past = np.zeros(fit.FIT_SIZE)
    waiting: list[float] = []
    labels: list[tuple[float, float, float]] = []
    arrived = fresh = 0
    for label, score in zip(ground.tolist(), coarse.tolist(), strict=True):
        if math.isnan(label):
            if not math.isnan(score):
                arrived, fresh = arrived + 1, fresh + 1
                waiting += [score] * (len(waiting) < capacity)
            continue
        count = min(len(waiting), max(arrived // max(len(labels), 1), 1), max(fresh, 9), 64)
        taken, fresh = [waiting.pop() for _ in range(count)][::-1], 0
        line = fit.fitted_line(past, count)
        correction = 0.0
        if taken and not math.isnan(score):
            own, *others = _predictions(line, [score, *taken])
            correction = math.fsum(others) / count - own
        labels.append((label, correction, line[2] + line[3]))
        for other in taken:
            fit.learn_score(past, other)
        fit.learn_label(past, label, score)
    scores, corrections, reaches = np.array(labels).T[:, :, None]
    trust = 0.9 * stream.CUSHIONS / np.maximum(reaches, 0.9 * stream.CUSHIONS)
    return np.cumsum(np.log(scores + trust * corrections + stream.CUSHIONS), axis=0)


def anytime_rejects(gains: Floats, mean: float, miss: float) -> bool:
    """Whether Wₜ(mean) has reached 1/δ at some t."""
    logs = gains - np.outer(np.arange(1, len(gains) + 1), np.log(mean + stream.CUSHIONS))
    weights = stream.WEIGHTS / stream.WEIGHTS.sum()
    return bool(logsumexp(logs + np.log(weights), axis=1).max() >= math.log(1 / miss))
