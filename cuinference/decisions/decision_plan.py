"""From a pilot: how many labels give a stated chance that `compare` reaches its decision."""

import math
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from cuinference.cautions import Caution
from cuinference.decisions.baseline import against_baseline, baseline_limits, find_baseline
from cuinference.decisions.forecast import FEWEST_PILOT_LABELS
from cuinference.decisions.order import checkpoints
from cuinference.decisions.pairs import pair_count
from cuinference.decisions.plan_words import (
    NO_PILOT,
    PLAN_TERMS,
    forecast_notes,
    how_to_label,
    it_takes,
    narrowed,
    range_remark,
)
from cuinference.decisions.progress import Steps
from cuinference.decisions.prospects import Chances, Prospects
from cuinference.decisions.ranking import rank
from cuinference.decisions.remarks import study_notes, study_warnings
from cuinference.decisions.study import Study
from cuinference.decisions.views import Drawable
from cuinference.display import Brief, Summary, listed, number
from cuinference.errors import InputError
from cuinference.intervals.wording import percent, worded
from cuinference.kinds import Guarantee

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 10**9
_STRIDE = 3  # Round counts, which about double it.


@dataclass(frozen=True)
class Chance:
    """The forecast at one count of labels an arm. `passing` is None unless there is a gate."""

    labels: int
    deciding: float
    passing: float | None


@dataclass(frozen=True)
class DecisionPlan(Drawable):
    """A forecast, which guarantees nothing. `labels` is for each arm, and counts the pilot's.

    An `anytime` plan beyond `n_items` needs a new pool, so there `more_labels` is all of `labels`.
    """

    verdict: str
    labels: int
    more_labels: int
    n_items: int
    chance: float
    chances: tuple[Chance, ...]
    tolerance: float
    baseline: str | None
    lower_is_better: bool
    method: str
    confidence_level: float
    anytime: bool
    seed: int
    notes: tuple[str, ...]
    warnings: tuple[Caution, ...]
    answer: tuple[str, ...] = field(repr=False)
    advice: Steps = field(repr=False)
    guarantee: Guarantee = "none"

    def brief(self) -> Brief:
        steps = [*self.advice]
        steps += ["A larger --tolerance takes fewer labels."] * (self.more_labels > 0)
        answer = [*self.answer[:1], *map(str, self.warnings), *self.answer[1:]]
        return Brief(answer, steps, PLAN_TERMS)

    def summary(self) -> Summary:
        rows = [[c.labels, c.deciding, c.passing] for c in self.chances]
        title = "A forecast of the chance of a decision"
        return Summary(title, ["labels", "deciding", "passing"], rows, self.notes)

    def summaries(self) -> list[Summary]:
        table = replace(
            self.summary(),
            columns=["labels an arm", "chance of a decision", "of a pass"],
            rows=[[c.labels, _roughly(c.deciding), _roughly(c.passing)] for c in self.chances],
        )
        return [worded(table, self.brief())]

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import draw_chances

        labels, chances = zip(*((c.labels, c.deciding) for c in self.chances), strict=True)
        draw_chances(axes, labels, chances, self.chance)


def _roughly(chance: float | None) -> str | None:
    """Rounded down, so that a count that falls short of the chance wanted shows it."""
    if chance is None:
        return None
    whole = math.floor(round(100 * chance, 9))
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{whole}%"


def plan_decision(
    study: Study,
    tolerance: float,
    baseline: str | None,
    chance: float,
    *,
    anytime: bool,
    lower_is_better: bool,
    confidence_level: float,
    seed: int,
) -> DecisionPlan:
    arms, asked = study.table.arms, (tolerance, lower_is_better, confidence_level, seed)
    if baseline is None:
        pair_count(study)
    base = None if baseline is None else find_baseline(study, baseline)
    if thin := [arm.name for arm in arms if arm.labelled.sum() < FEWEST_PILOT_LABELS]:
        raise InputError(f"There are too few labels for {listed(thin, 4)}. {NO_PILOT}")
    have, size = min(int(arm.labelled.sum()) for arm in arms), min(len(a.ground) for a in arms)

    def search(study: Study) -> tuple[int, tuple[Chance, ...]]:
        prospects = Prospects(study, anytime, seed)
        if base is None:
            chances = prospects.of_a_choice(tolerance, lower_is_better)
        else:
            limits = baseline_limits(tolerance, lower_is_better)
            chances = prospects.of_a_verdict(base, limits, confidence_level)
        return _least_labels(chances, chance, have + (not anytime), size)

    if base is None:
        aim = f"naming an arm within {number(tolerance)} of the best"
        aim = aim if tolerance else "naming the best arm"
        now = Chance(have, 1.0, None) if not anytime and rank(study, *asked).settled else None
    else:
        baseline, aim = arms[base].name, f"a pass or a fail against {arms[base].name}"
        verdict = not anytime and against_baseline({None: study}, baseline, *asked).verdict
        now = Chance(have, 1.0, float(verdict == "pass")) if verdict in ("pass", "fail") else None
    labels, chances = (have, (now,)) if now else search(study)
    afresh = anytime and labels > size
    more = labels if afresh else labels - have
    if more:
        label = it_takes(labels, f"{more:,}", afresh)
        answer = [f"{label}, for a forecast {percent(chance)} chance of {aim}."]
    else:
        answer = [f"Your {have:,} labels an arm {'are' if now else 'look'} enough for {aim}."]
    if labels > size:
        best = next((c.deciding for c in chances if c.labels == size), None)
        gives = f" Labelling them all gives a chance of {_roughly(best)}." * (best is not None)
        answer.append(f"The table has only {size:,} items, so that takes new ones.{gives}")
    if labels > have and (narrow := narrowed(study)):
        answer += range_remark(study, narrow, labels, search(narrow)[0])
    warnings = study_warnings(study, {})
    notes = study_notes(study, {}, warnings, looking=False)
    return DecisionPlan(
        verdict=" ".join(answer),
        labels=labels,
        more_labels=more,
        n_items=size,
        chance=chance,
        chances=chances,
        tolerance=tolerance,
        baseline=baseline,
        lower_is_better=lower_is_better,
        method=study.method.name,
        confidence_level=confidence_level,
        anytime=anytime,
        seed=seed,
        notes=notes if now else (*notes, *forecast_notes(study, labels, anytime)),
        warnings=warnings,
        answer=tuple(answer),
        advice=how_to_label(study, labels, more > 0, labels > size, anytime),
    )


def _least_labels(
    chances: Chances, wanted: float, least: int, pool: int
) -> tuple[int, tuple[Chance, ...]]:
    """The first round count with the chance wanted, and the forecasts made on the way to it."""
    counts = sorted(n for n in {*checkpoints(_MOST_LABELS), pool} if n >= least)
    tried: list[Chance] = []

    @cache
    def enough(labels: int) -> bool:
        tried.append(Chance(labels, *chances(labels)))
        return tried[-1].deciding >= wanted

    for place in range(0, len(counts), _STRIDE):
        if enough(counts[place]):
            labels = next(filter(enough, counts[max(place - _STRIDE, 0) : place + 1]))
            if least <= pool < labels and enough(pool):
                labels = pool
            return labels, tuple(sorted(tried, key=lambda chance: chance.labels))
    raise InputError(
        f"That decision would take over {_MOST_LABELS:.0e} labels. Ask for a larger tolerance, or "
        "a smaller chance."
    )
