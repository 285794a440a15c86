"""Which arms may be best in each group, for all groups at once."""

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from cuinference.cautions import Caution, what_stands
from cuinference.decisions.groups import Groups, cells
from cuinference.decisions.progress import Steps, how_to_go_on
from cuinference.decisions.ranking import Comparison, rank
from cuinference.decisions.remarks import study_notes
from cuinference.decisions.views import Drawable, promise, size_for_rows, which_way
from cuinference.display import Brief, Summary, counted, listed
from cuinference.intervals import wording
from cuinference.kinds import Guarantee

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class GroupComparisons(Drawable):
    """With the stated confidence, every group's comparison is right at once."""

    groups: dict[str, Comparison]
    guarantee: Guarantee
    method: str
    confidence_level: float
    lower_is_better: bool
    notes: tuple[str, ...]
    warnings: tuple[Caution, ...]
    range_assumed: bool
    advice: Steps = field(repr=False)

    def brief(self) -> Brief:
        settled: dict[str, list[str]] = {}
        for group, own in self.groups.items():
            if own.settled:
                claim = own.claim().removesuffix(", which is close enough")
                settled.setdefault(claim, []).append(group)
        claims = [f"{claim} in {listed(groups, 4)}" for claim, groups in settled.items()]
        left = len(self.groups) - sum(map(len, settled.values()))
        rest = f"In {counted(left, 'group')} no arm is shown to be best yet."
        way = which_way(self.lower_is_better)
        if claims:
            answer = wording.answer(self, "; ".join(claims), rest * bool(left), way)
        else:
            answer = wording.paragraphs(self, "No arm is shown to be best yet in any group.", way)
        arms = (arm for own in self.groups.values() for arm in own.arms)
        judged = not all(math.isnan(arm.coarse_mean) for arm in arms)
        return Brief(answer, self.advice if left else (), wording.terms(self, judged))

    def summary(self) -> Summary:
        tables = {group: own.summary() for group, own in self.groups.items()}
        return Summary(
            wording.title("Differences a − b", "{} intervals that all hold at once", self),
            ["group", *next(iter(tables.values())).columns],
            [[group, *row] for group, table in tables.items() for row in table.rows],
            self.notes,
        )

    def summaries(self) -> list[Summary]:
        tables = []
        for group, own in self.groups.items():
            for table in own.summaries():
                tables.append(replace(table, title=f"Group {group}. {table.title}", notes=()))
        notes = wording.worded(self.summary(), self.brief()).notes
        return [*tables[:-1], replace(tables[-1], notes=notes)]

    def plot_size(self) -> tuple[float, float]:
        return size_for_rows(len(self.summary().rows))

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import Row, draw_differences

        rows = [
            Row(f"{p.a} − {p.b} in {group}", p.estimate, p.low, p.high, not p.low <= 0 <= p.high)
            for group, own in self.groups.items()
            for p in own.pairs
        ]
        draw_differences(axes, rows, promise(self.confidence_level, self.guarantee))


def rank_by_group(
    groups: Groups, tolerance: float, lower_is_better: bool, confidence_level: float, seed: int
) -> GroupComparisons:
    asked = tolerance, lower_is_better, confidence_level, seed, 1 / len(groups)
    found = {str(group): rank(study, *asked) for group, study in groups.items()}
    whole = cells(groups)
    warnings = whole.table.warnings + tuple(
        replace(caution, text=f"In the group {group!r}: {caution.text}")
        for group, own in found.items()
        for caution in own.warnings
        if caution not in whole.table.warnings
    )
    guarantee = what_stands(whole.guarantee, warnings)
    methods = {own.method for own in found.values()}
    return GroupComparisons(
        groups={group: replace(own, guarantee=guarantee) for group, own in found.items()},
        guarantee=guarantee,
        method=methods.pop() if len(methods) == 1 else whole.method.name,
        confidence_level=confidence_level,
        lower_is_better=lower_is_better,
        notes=study_notes(whole, {}, warnings),
        warnings=warnings,
        range_assumed=whole.range_assumed,
        advice=how_to_go_on(whole),
    )
