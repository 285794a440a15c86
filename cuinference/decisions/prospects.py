"""The chance that more labels bring a decision. A heuristic: docs/reference/decisions.md.

The pilot leaves the true means in doubt, so the estimates will move as labels are added. They are
drawn from the normal law of that movement, and given the ends that the real method gives on
samples like the pilot.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from cuinference.decisions.arm_plan import at_one_look
from cuinference.decisions.baseline import candidates
from cuinference.decisions.forecast import Pilot, simulated_ends
from cuinference.decisions.gate import Limits, misses
from cuinference.decisions.judge import point_estimate
from cuinference.decisions.pairs import pair_arms
from cuinference.decisions.study import Study
from cuinference.intervals.sample import Request
from cuinference.kinds import Floats
from cuinference.tables.scores import ArmScores

DRAWS = 4000
CONTENDERS = 5  # Only so many leaders are asked whether they are close to the best.
# From the labels an arm to the chance of a decision, and of a pass if it is a gate's.
Chances: TypeAlias = Callable[[int], tuple[float, float | None]]


@dataclass(frozen=True)
class Prospects:
    study: Study
    anytime: bool
    seed: int

    def of_a_choice(self, tolerance: float, lower_is_better: bool) -> Chances:
        """That some arm is shown to be within the tolerance of the best."""
        arms, pairing = self.study.table.arms, pair_arms(self.study)
        ranked = sorted(arms, key=point_estimate, reverse=not lower_is_better)
        leaders = [arm.name for arm in ranked[:CONTENDERS]]
        pairs = [pair for pair in pairing.pairs if {*pair} & {*leaders}]
        needed, moves = {names for pair in pairs for names in pairing.behind(pair)}, self._moves()

        def chances(labels: int) -> tuple[float, None]:
            ends = {
                names: self._ends(
                    s.scores, s.request, [moves[n] for n in names], labels, len(needed)
                )
                for names, s in pairing.subjects.items()
                if names in needed
            }
            close = {name: np.ones(DRAWS, dtype=bool) for name in leaders}
            for pair in pairs:
                low, high = _difference([ends[names] for names in pairing.behind(pair)])
                shortfalls = (high, -low) if lower_is_better else (-low, high)
                for name, shortfall in zip(pair, shortfalls, strict=True):
                    if name in close:
                        close[name] &= shortfall <= tolerance
            return float(np.any(list(close.values()), axis=0).mean()), None

        return chances

    def of_a_verdict(self, base: int, limits: Limits, confidence_level: float) -> Chances:
        """That the gate on this baseline passes or fails."""
        rows, moves = candidates(self.study, base), self._moves()
        baseline = self.study.table.arms[base].name

        def bounds(name: str, miss: float, labels: int) -> Floats:
            row, own = rows[name], [moves[name], moves[baseline]]
            parts = zip(row.parts, [own] if row.paired else [own[:1], own[1:]], strict=True)
            request = row.request(miss)
            return _difference([self._ends(s, request, m, labels, len(rows)) for s, m in parts])

        def chances(labels: int) -> tuple[float, float]:
            whole, shared = misses(limits, len(rows), confidence_level)
            passes = np.all([limits.cleared(*bounds(n, whole, labels)) for n in rows], axis=0)
            fails = np.any([limits.broken(*bounds(n, shared, labels)) for n in rows], axis=0)
            return float(np.mean(passes | fails)), float(np.mean(passes))

        return chances

    def _moves(self) -> dict[str, Floats]:
        """Normal draws for each arm, that move together as the means of their labels do."""
        arms = self.study.table.arms
        starts = np.cumsum([0, *(len(arm.ground) for arm in arms)])
        codes = self.study.codes or np.split(np.arange(starts[-1]), starts[1:-1])
        items = np.unique(np.concatenate([c[a.labelled] for a, c in zip(arms, codes, strict=True)]))
        influence = np.zeros((len(arms), len(items)))
        for row, arm, own in zip(influence, arms, codes, strict=True):
            labels = arm.ground[arm.labelled]
            row[items.searchsorted(own[arm.labelled])] = (labels - labels.mean()) / len(labels)
        influence /= np.abs(influence).max() or 1.0
        # A little noise of each arm's own, for labels that have not varied yet.
        covariance = influence @ influence.T + 1e-6 * np.eye(len(arms))
        draws = np.random.default_rng(self.seed).multivariate_normal(
            np.zeros(len(arms)), covariance, DRAWS, method="cholesky"
        )
        return {arm.name: own for arm, own in zip(arms, draws.T, strict=True)}

    def _ends(
        self, scores: ArmScores, request: Request, moves: Sequence[Floats], labels: int, among: int
    ) -> Floats:
        """Draws of the low and the high end, for an arm's `moves` or a pair's."""
        pilot, have = Pilot.of(scores, request), int(scores.labelled.sum())
        labels, judged = max(labels, have), len(scores.scored().ground)
        items, runs = max(labels, judged), min(max(min(30_000 // labels, 240 // among), 4), 24)
        request = at_one_look(request, max(labels, len(scores.ground)), self.anytime)
        reach = simulated_ends(pilot, self.study.method, request, labels, items, self.seed, runs)
        learnt = pilot.error_variance(have, judged) - pilot.error_variance(labels, items)
        move = moves[0] - sum(moves[1:])
        noise = np.random.default_rng([self.seed, *scores.name.encode(errors="replace")])
        # The variance is in doubt too, and a method with a seed varies by itself.
        doubt = pilot.relative_error(have / judged) / 2 * math.sqrt(1 - have / labels)
        scale = np.exp(doubt * noise.standard_normal(DRAWS))
        jitter = reach.std(axis=1, ddof=1)[:, None] * noise.standard_normal(DRAWS)
        offsets = move / move.std() * math.sqrt(max(learnt, 0)) + reach.mean(axis=1)[:, None]
        ends: Floats = point_estimate(scores) + scale * (offsets + jitter)
        return ends


def _difference(parts: Sequence[Floats]) -> Floats:
    """A pair's own ends, or the first arm's less the opposite ends of the second."""
    return parts[0] if len(parts) == 1 else parts[0] - parts[1][::-1]
