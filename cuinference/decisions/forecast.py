"""How wide a method's interval will be, found by running it on data like the pilot's."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cuinference.intervals.methods import Method
from cuinference.intervals.sample import Request, Sample
from cuinference.kinds import Floats, Integers
from cuinference.tables.scores import ArmScores

FEWEST_PILOT_LABELS = 10
MAX_LABELS = 10**12
MOST_SIMULATED_LABELS = 100_000  # Beyond this the width is scaled as 1 / √n.
_MOST_SIMULATED_ROWS = 1_000_000
_STRATA = 5


def cheapest_ground_fraction(correlation: float, cost_ratio: float) -> float:
    """α*, for a coarse score that costs `cost_ratio` labels. See decisions-ground-fraction."""
    explained = correlation**2
    return min(math.sqrt(cost_ratio * (1 - explained) / explained), 1.0) if explained else 1.0


@dataclass(frozen=True)
class Pilot:
    """The labelled rows, weighted so that their coarse scores are spread as the pool's are."""

    ground: Floats
    coarse: Floats
    weights: Floats

    @classmethod
    def of(cls, scores: ArmScores, request: Request) -> "Pilot":
        ground, coarse = scores.ground[scores.labelled], scores.coarse[scores.labelled]
        weights = np.ones(len(ground))
        judged = ~np.isnan(coarse)
        if judged.any():
            edges = np.unique(coarse[judged])
            if len(edges) > 2 * _STRATA:
                shares = np.arange(1, _STRATA + 1) / _STRATA
                edges = np.unique(np.quantile(coarse[judged], shares, method="lower"))
            strata = edges[:-1].searchsorted(coarse[judged])
            pool = np.bincount(edges[:-1].searchsorted(scores.coarse[scores.judged]))
            weights[judged] = (pool / pool.sum() * judged.sum() / np.bincount(strata))[strata]
        if np.ptp(ground) == 0 and math.isfinite(request.low):
            # Labels that have not varied yet may still do so: plan for one that does.
            far = max(request.low, request.high, key=lambda end: abs(end - ground[0]))
            ground, coarse = np.append(ground, far), np.append(coarse, coarse[0])
            weights = np.append(weights, 1)
        return cls(ground, coarse, weights / weights.sum())

    @property
    def mean(self) -> float:
        return float(self.weights @ self.ground)

    def error_variance(self, labels: int, items: int) -> float:
        """Of the estimate from this many labels among this many judged items."""
        explained = (1 - labels / items) * self.correlation() ** 2
        return float(self.weights @ (self.ground - self.mean) ** 2) * (1 - explained) / labels

    def without_judge(self) -> "Pilot":
        return Pilot(self.ground, np.full_like(self.coarse, np.nan), self.weights)

    def correlation(self) -> float:
        ground, coarse = self._standardised()
        return float(np.clip(self.weights @ (ground * coarse), -1, 1))

    def relative_error(self, ground_fraction: float) -> float:
        """The standard error of V*, and so of the labels needed, as a share: the delta method."""
        (ground, coarse), correlation = self._standardised(), self.correlation()
        residual = ground - correlation * coarse
        terms = ground_fraction * ground**2 + (1 - ground_fraction) * residual**2
        mean = self.weights @ terms
        return float(np.linalg.norm(self.weights * (terms - mean)) / mean) if mean > 0 else 0.0

    def _standardised(self) -> list[Floats]:
        columns = []
        for values in (self.ground, self.coarse):
            known = ~np.isnan(values)
            if not known.any() or np.ptp(values[known]) == 0:
                columns.append(np.zeros_like(values))
                continue
            centre = np.average(values[known], weights=self.weights[known])
            centred = np.where(known, values - centre, 0)
            columns.append(centred / math.sqrt(self.weights @ centred**2))
        return columns

    def draw(self, size: int, rng: np.random.Generator) -> Integers:
        """Rows in the pilot's proportions, as nearly as `size` allows, in a random order.

        Such samples all give about the typical width, so few of them are needed.
        """
        order = np.lexsort((self.coarse, self.ground))
        points = (np.arange(size) + rng.random()) / max(size, 1)
        places = np.cumsum(self.weights[order])[:-1].searchsorted(points, "right")
        return rng.permutation(order[places])


def simulated_ends(
    pilot: Pilot, method: Method, request: Request, labels: int, items: int, seed: int, runs: int
) -> Floats:
    """The low and the high ends, less the pilot's mean, with this many labels among these items."""
    n = min(labels, MOST_SIMULATED_LABELS)
    unlabelled = min(round((items - labels) * n / labels), 100 * n, _MOST_SIMULATED_ROWS)
    unlabelled *= not np.isnan(pilot.coarse).all()
    rng, found = np.random.default_rng(seed), []
    for _ in range(runs):
        rows = np.concatenate([pilot.draw(n, rng), pilot.draw(unlabelled, rng)])
        ground = np.where(np.arange(len(rows)) < n, pilot.ground[rows], np.nan)
        arrival = rng.permutation(len(rows))
        ends = method.ends(Sample(ground[arrival], pilot.coarse[rows][arrival]), request)
        found.append((max(ends.low, request.low), min(ends.high, request.high)))
    reach: Floats = (np.transpose(found) - pilot.mean) * math.sqrt(n / labels)
    return reach


def mean_half_width(
    pilot: Pilot, method: Method, request: Request, labels: int, items: int, seed: int
) -> float:
    """The method's typical half-width with this many labels among this many judged items."""
    runs = min(max(12_000 // labels, 2), 24)
    lows, highs = simulated_ends(pilot, method, request, labels, items, seed, runs)
    return float(np.mean(highs - lows)) / 2


def labels_for(half_width_at: Callable[[int], float], target: float, start: int) -> int:
    """Where a noisy, falling curve meets the target, by secant steps on logarithmic axes."""
    labels, slope, last = start, -0.6, None
    for _ in range(12):
        excess = math.log(max(half_width_at(labels) / target, 1e-9))
        if last and abs(math.log(labels / last[0])) > 0.2:
            slope = min(max((excess - last[1]) / math.log(labels / last[0]), -1.0), -0.25)
        last = labels, excess
        step = min(max(-excess / slope, -4.0), 4.0)
        labels = min(max(math.ceil(labels * math.exp(step)), 2), MAX_LABELS)
        if abs(excess) < 0.02 or labels == last[0]:
            break
    return labels
