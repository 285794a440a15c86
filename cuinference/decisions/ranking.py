"""Which arms may be best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, Context
from typing import TYPE_CHECKING

import numpy as np

from cuinference.cautions import Caution, what_stands
from cuinference.decisions.judge import judge_direction, judge_mean, judge_remark, point_estimate
from cuinference.decisions.pairs import Difference, pair_arms
from cuinference.decisions.progress import Steps, how_to_go_on, suggest
from cuinference.decisions.remarks import study_notes, study_warnings
from cuinference.decisions.study import Study
from cuinference.decisions.verdict import Question, close_verdict, shortfall, swayed_by_the_seed
from cuinference.decisions.views import Drawable, promise, size_for_rows, which_way
from cuinference.display import Brief, Cell, Summary, counted, listed, number
from cuinference.intervals import wording
from cuinference.kinds import Guarantee

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ALL_PAIRS_SHOWN = 15
_TOLERATE = (
    "If a small shortfall T does not matter, say so with --tolerance T. Forecast the labels that "
    "it takes"
)
_CONTRADICTION = Caution(
    "contradiction", "The intervals contradict each other, so there is no guarantee."
)


@dataclass(frozen=True)
class Standing:
    """One arm. It trails the best arm, whichever that is, by at most `behind_at_most`."""

    name: str
    estimate: float
    coarse_mean: float
    n_ground: int
    behind_at_most: float


@dataclass(frozen=True)
class Comparison(Drawable):
    """With the stated confidence, all of this holds at once.

    Every interval in `pairs` covers its difference, `best` holds every best arm, and every arm in
    `within_tolerance` is that close to the best. `arms` is ranked by estimate, best first.
    """

    verdict: str
    best: tuple[str, ...]
    within_tolerance: tuple[str, ...]
    judge_disagreement: str | None
    arms: tuple[Standing, ...]
    pairs: tuple[Difference, ...]
    guarantee: Guarantee
    method: str
    confidence_level: float
    tolerance: float
    lower_is_better: bool
    value_range: tuple[float, float]
    seed: int
    notes: tuple[str, ...]
    warnings: tuple[Caution, ...] = ()
    range_assumed: bool = False
    advice: Steps = field(default=(), repr=False)

    @property
    def choice(self) -> Standing:
        """The arm to take if one must be taken: of those that will do, the least risky."""
        close = self.within_tolerance if len(self.best) > 1 else ()
        return min(
            self.arms,
            key=lambda a: (a.name not in close, a.name not in self.best, a.behind_at_most),
        )

    @property
    def settled(self) -> bool:
        return len(self.best) == 1 or bool(self.within_tolerance)

    def claim(self) -> str:
        name = self.choice.name
        if len(self.best) == 1:
            return f"{name} is best"
        if self.within_tolerance:
            margin = number(self.tolerance, 10)
            return f"{name} is within {margin} of the best, which is close enough"
        if any(caution.kind == "contradiction" for caution in self.warnings):
            return "No arm can be named"
        loss = wording.rounded_up(self.choice.behind_at_most)
        return f"No arm is shown to be best yet, but choosing {name} loses at most {loss}"

    def brief(self) -> Brief:
        out = [arm.name for arm in self.arms if arm.name not in self.best]
        rest = f"; {listed(out, 4)} {'is' if len(out) == 1 else 'are'} ruled out" * bool(out)
        rivals = f"Any of {listed(self.best)} may be best{rest}." * (len(self.best) > 1)
        more = rivals, which_way(self.lower_is_better), self.judge_disagreement
        judged = not all(math.isnan(arm.coarse_mean) for arm in self.arms)
        flags = f"--tolerance {self.tolerance:g}" if self.tolerance else "--tolerance T"
        flags += " --lower-is-better" * self.lower_is_better
        flags += " --anytime" * (self.guarantee == "anytime")
        lead = "Forecast the labels that it takes" if self.tolerance else _TOLERATE
        steps = [*self.advice, *suggest(lead, "plan", flags)]
        if self.guarantee == "none":
            steps = ["Do as the warning says, and compare again."]
        elif self.settled:
            steps = [f"Choose {self.choice.name}. You can stop labelling."]
        terms = wording.terms(self, judged)
        return Brief(wording.answer(self, self.claim(), *more), steps, terms)

    def summary(self) -> Summary:
        return Summary(
            wording.title("Differences a − b", "{} intervals that all hold at once", self),
            ["a", "b", "estimate", "low", "high", "paired", "n_ground"],
            [[p.a, p.b, p.estimate, p.low, p.high, p.paired, p.n_ground] for p in self.pairs],
            self.notes,
        )

    def summaries(self) -> list[Summary]:
        """The choice leads both tables. Of many pairs, those that decide are shown."""
        arms, beaten, choice = self._choice_first(), self._beaten(), self.choice.name
        standings = Summary(
            "The arms",
            [
                "arm",
                "estimate",
                "behind the best by at most",
                "ruled out by",
                "judge's mean",
                "labels",
            ],
            [
                [
                    a.name,
                    a.estimate,
                    a.behind_at_most,
                    beaten.get(a.name),
                    a.coarse_mean,
                    a.n_ground,
                ]
                for a in arms
            ],
        )
        both_ways, names = _both_ways(self.pairs), [arm.name for arm in arms]
        pairs = [both_ways[a, b] for rank, a in enumerate(names) for b in names[rank + 1 :]]
        if len(pairs) > _ALL_PAIRS_SHOWN:
            deciding = {*beaten.items(), *((b, a) for a, b in beaten.items())}
            pairs = [p for p in pairs if p.a == choice or (p.a, p.b) in deciding]
        left_out = [f"--json gives all {len(self.pairs):,} pairs."]
        differences = replace(
            self.summary(),
            columns=["a", "b", "estimate", "low", "high", "shown better", "labels"],
            rows=[
                [p.a, p.b, p.estimate, p.low, p.high, self._better(p), p.n_ground] for p in pairs
            ],
            notes=[*left_out * (len(pairs) < len(self.pairs)), *self.notes],
        )
        brief = self.brief()
        return [wording.worded(standings, brief), wording.worded(differences, brief)]

    def _choice_first(self) -> list[Standing]:
        choice = self.choice
        return sorted(self.arms, key=lambda arm: arm is not choice)

    def _better(self, pair: Difference) -> Cell:
        higher = pair.a if pair.low > 0 else pair.b if pair.high < 0 else None
        return higher and ({pair.a, pair.b} - {higher}).pop() if self.lower_is_better else higher

    def _beaten(self) -> dict[str, str]:
        """For each arm that is ruled out, the first in the tables that is shown to be better."""
        both_ways, names = _both_ways(self.pairs), [arm.name for arm in self._choice_first()]
        return {
            b: a
            for b in names
            for a in reversed(names)
            if a != b and b not in self.best and self._better(both_ways[a, b]) == a
        }

    def plot_size(self) -> tuple[float, float]:
        return size_for_rows(len(self.arms))

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import Row, draw_comparison

        choice, *others = (arm.name for arm in self._choice_first())
        both_ways, beaten = _both_ways(self.pairs), self._beaten()
        rows = [Row(choice, 0, 0, 0, choice in self.best)]
        for p in (both_ways[name, choice] for name in others):
            by = f" (behind {beaten[p.a]})" if beaten.get(p.a, choice) != choice else ""
            rows.append(Row(p.a + by, p.estimate, p.low, p.high, p.a in self.best))
        draw_comparison(axes, rows, promise(self.confidence_level, self.guarantee))


def rank(
    study: Study,
    tolerance: float,
    lower_is_better: bool,
    confidence_level: float,
    seed: int,
    portion: float = 1.0,
) -> Comparison:
    """Compare every pair of arms, with this portion of the error rate."""
    question = Question([arm.name for arm in study.table.arms], lower_is_better, tolerance)
    pairing = pair_arms(study, portion)
    found = pairing.checked_ends()
    differences = [pairing.difference(pair, found) for pair in pairing.pairs]
    leads, sign = question.leads(differences), -1 if lower_is_better else 1
    arms = _standings(study, leads, sign)
    names = [arm.name for arm in arms]
    best, close = (tuple(n for n in names if n in some) for some in question.answer(differences))
    by_name = {pairing.subjects[key].scores.name: ends for key, ends in found.items()}
    warnings = study_warnings(study, by_name) + (() if best else (_CONTRADICTION,))
    guarantee = what_stands(study.guarantee, warnings)
    if guarantee != "none" and (swayed := swayed_by_the_seed(question, pairing, found, seed)):
        warnings += (close_verdict(swayed),)
    verdict = _verdict(arms, best, close, tolerance) if best else "No arm can be named."
    both_ways = _both_ways(differences)
    direction = sign * judge_direction(study.table)
    voided = wording.NO_GUARANTEE * (guarantee == "none")
    return Comparison(
        verdict=f"{voided}{verdict} {which_way(lower_is_better)}",
        best=best or tuple(names),
        within_tolerance=close if best else (),
        judge_disagreement=judge_remark(
            {arm.name: direction * arm.coarse_mean for arm in arms},
            [arm.name for arm in arms if arm.n_ground],
            leads,
        ),
        arms=arms,
        pairs=tuple(both_ways[a, b] for rank, a in enumerate(names) for b in names[rank + 1 :]),
        guarantee=guarantee,
        method=study.method.credited(found.values()),
        confidence_level=confidence_level,
        tolerance=float(tolerance),
        lower_is_better=lower_is_better,
        value_range=(study.request.low, study.request.high),
        seed=seed,
        notes=(*study_notes(study, by_name, warnings), *_pairing_notes(study, differences, arms)),
        warnings=warnings,
        range_assumed=study.range_assumed,
        advice=how_to_go_on(study),
    )


def _both_ways(pairs: Sequence[Difference]) -> dict[tuple[str, str], Difference]:
    return {(d.a, d.b): d for one in pairs for d in (one, one.reversed())}


def _standings(
    study: Study, leads: Mapping[tuple[str, str], float], sign: int
) -> tuple[Standing, ...]:
    standings, arms = [], study.counted_arms
    for arm in arms:
        behind = shortfall(arm.name, [other.name for other in arms], leads)
        estimate = float(np.clip(point_estimate(arm), study.request.low, study.request.high))
        labels = int(arm.labelled.sum())
        standings.append(Standing(arm.name, estimate, judge_mean(arm), labels, behind))
    return tuple(
        sorted(standings, key=lambda s: (-sign * s.estimate if s.n_ground else math.inf, s.name))
    )


def _verdict(
    arms: Sequence[Standing], best: Sequence[str], close: Sequence[str], tolerance: float
) -> str:
    if len(best) == 1:
        return f"{best[0]} is best."
    safest = min((arm for arm in arms if arm.name in best), key=lambda arm: arm.behind_at_most)
    open_question = f"{listed(best)} cannot be separated yet"
    if len(best) < len(arms):
        out = [arm.name for arm in arms if arm.name not in best]
        open_question += f"; {listed(out, 4)} {'is' if len(out) == 1 else 'are'} ruled out"
    if close:
        return (
            f"{listed(close)} {'is' if len(close) == 1 else 'are'} within {number(tolerance)} of "
            f"the best, which is close enough. {open_question}."
        )
    loss = float(Context(3, ROUND_CEILING).create_decimal(str(safest.behind_at_most)))
    return f"{open_question}. Choosing {safest.name} now loses at most {number(loss, 3)}."


def _pairing_notes(
    study: Study, differences: Sequence[Difference], arms: Sequence[Standing]
) -> list[str]:
    labels = {arm.name: arm.n_ground for arm in arms}
    usable = [d for d in differences if labels[d.a] and labels[d.b]]
    unpaired = sum(not d.paired for d in usable)
    partial = sum(d.paired and d.n_ground < max(labels[d.a], labels[d.b]) for d in usable)
    notes = []
    if unpaired and study.method.takes_differences:
        notes.append(
            f"{counted(unpaired, 'difference')} could not be paired by item. Labelling the same "
            "items in every arm, with an item column, gives narrower intervals."
        )
    if partial:
        notes.append(f"In {counted(partial, 'pair')}, labels that only one arm has went unused.")
    return notes
