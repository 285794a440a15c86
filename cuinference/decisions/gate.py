"""Pass, fail or undecided: whether every one of some means keeps within given limits.

A wrong pass needs a miss by the bound of a mean that is truly out, so passing pays for one bound
however many there are. A wrong fail can come from any of them, so failing pays for all. Section 4
of docs/proofs/decisions.md has the proof.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cuinference.cautions import Caution
from cuinference.decisions.study import Study
from cuinference.decisions.verdict import NEAR, OTHER_SEEDS, close_verdict
from cuinference.intervals.betting.anytime import CROSSED
from cuinference.intervals.sample import Ends, Request
from cuinference.kinds import Guarantee, Numbers, Verdict
from cuinference.tables.scores import ArmScores


@dataclass(frozen=True)
class Limits:
    """A mean is to lie above the one and below the other. Ends may be arrays."""

    above: float = -math.inf
    below: float = math.inf

    @property
    def given(self) -> list[float]:
        return [limit for limit in (self.above, self.below) if math.isfinite(limit)]

    def cleared(self, low: Numbers, high: Numbers) -> Numbers:
        return (low > self.above) & (high < self.below)

    def broken(self, low: Numbers, high: Numbers) -> Numbers:
        return (high < self.above) | (low > self.below)

    def verdict(self, ends: Ends) -> Verdict:
        if self.broken(ends.low, ends.high):
            return "fail"
        return "pass" if self.cleared(ends.low, ends.high) else "undecided"


@dataclass(frozen=True)
class Quantity:
    """The mean of some scores, or with two `parts` the first one's mean minus the second's."""

    name: str
    study: Study
    parts: tuple[ArmScores, ...]
    paired: bool = False

    @property
    def n_ground(self) -> int:
        return min(int(self.study.counted(part).labelled.sum()) for part in self.parts)

    def request(self, miss: float) -> Request:
        """For each of the parts, so that each end of the whole has this chance to miss."""
        each = miss / len(self.parts)
        return replace(self.study.shared(1, difference=self.paired), miss_low=each, miss_high=each)

    def ends(self, miss: float, seed: int | None = None) -> Ends:
        request = self.request(miss) if seed is None else replace(self.request(miss), rng=seed)
        x, *rest = (_one_by_one(self.study, part, request) for part in self.parts)
        for y in rest:
            figures = x.estimate - y.estimate, x.low - y.high, x.high - y.low
            return _joined(x, y, *figures)
        return x


def _one_by_one(study: Study, scores: ArmScores, request: Request) -> Ends:
    """Asked for both ends at once, a closed form may bound only the sum of their misses."""
    lower = study.ends(scores, replace(request, miss_high=0))
    upper = study.ends(scores, replace(request, miss_low=0))
    low, high = sorted((lower.low, upper.high))
    ends = _joined(lower, upper, min(max(lower.estimate, low), high), low, high)
    worths = [e.extra_labels for e in (lower, upper) if e.extra_labels is not None]
    return replace(
        ends,
        warnings=ends.warnings + (CROSSED,) * (lower.low > upper.high),
        extra_labels=sum(worths) / len(worths) if worths else None,
    )


def _joined(x: Ends, y: Ends, estimate: float, low: float, high: float) -> Ends:
    notes, warnings = dict.fromkeys(x.notes + y.notes), dict.fromkeys(x.warnings + y.warnings)
    method, seeded = x.method if x.method == y.method else None, x.seeded or y.seeded
    return Ends(estimate, low, high, tuple(notes), tuple(warnings), None, seeded, method)


def misses(limits: Limits, quantities: int, confidence_level: float) -> tuple[float, float]:
    """How often an end may miss: to pass the gate, and to judge one quantity among them all."""
    whole = 1 - confidence_level
    return whole, whole / (quantities * len(limits.given))


@dataclass(frozen=True)
class Ruling:
    """Each of the `ends` has the chance `miss` to miss. `in_doubt` is what holds up a pass."""

    verdict: Verdict
    verdicts: tuple[Verdict, ...]
    ends: tuple[Ends, ...]
    miss: float
    in_doubt: tuple[str, ...]

    def under(self, guarantee: Guarantee) -> "Ruling":
        """Bounds with no guarantee decide nothing."""
        if guarantee in ("finite-sample", "anytime"):
            return self
        return replace(self, verdict="undecided", verdicts=tuple("undecided" for _ in self.ends))


@dataclass(frozen=True)
class Gate:
    quantities: Sequence[Quantity]
    limits: Limits
    confidence_level: float

    def bounds(self, quantity: Quantity, seed: int | None = None) -> tuple[Ends, Ends]:
        """At both of the `misses`. The second is widened to hold the first, so they never clash."""
        whole, shared = misses(self.limits, len(self.quantities), self.confidence_level)
        alone = quantity.ends(whole, seed)
        joint = alone if shared == whole else quantity.ends(shared, seed)
        return alone, replace(
            joint,
            low=min(joint.low, alone.low),
            high=max(joint.high, alone.high),
            warnings=tuple(dict.fromkeys(alone.warnings + joint.warnings)),
        )

    def rule(self, found: Sequence[tuple[Ends, Ends]]) -> Ruling:
        """The joint bounds are shown, unless the gate passes and they would not show why."""
        whole, shared = misses(self.limits, len(self.quantities), self.confidence_level)
        alone, joint = zip(*found, strict=True)
        in_doubt = tuple(
            quantity.name
            for quantity, ends in zip(self.quantities, alone, strict=True)
            if self.limits.verdict(ends) != "pass"
        )
        verdicts = tuple(map(self.limits.verdict, joint))
        if in_doubt:
            verdict: Verdict = "fail" if "fail" in verdicts else "undecided"
            return Ruling(verdict, verdicts, joint, shared, in_doubt)
        shown, miss = (alone, whole) if "undecided" in verdicts else (joint, shared)
        return Ruling("pass", tuple("pass" for _ in shown), shown, miss, ())

    def swayed(self, found: Sequence[tuple[Ends, Ends]], seed: int) -> Iterator[Caution]:
        """A warning if another seed changes the verdict. A heuristic: it tries `OTHER_SEEDS`."""
        near = [place for place, both in enumerate(found) if any(map(self._near, both))]
        verdict, again = self.rule(found).verdict, list(found)
        for other in range(seed + 1, seed + 1 + OTHER_SEEDS.get() * bool(near)):
            for place in near:
                again[place] = self.bounds(self.quantities[place], other)
            if self.rule(again).verdict != verdict:
                yield close_verdict([self.quantities[place].name for place in near])
                return

    def _near(self, ends: Ends) -> bool:
        gaps = (abs(end - limit) for end in (ends.low, ends.high) for limit in self.limits.given)
        return ends.seeded and min(gaps) < NEAR * (ends.high - ends.low)
