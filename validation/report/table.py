"""The report's part on a table itself: the decision, and then the evidence for it."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from cuinference.cautions import Caution
from cuinference.decisions.baseline import BaselineGate
from cuinference.decisions.by_arm import arm_intervals
from cuinference.decisions.comparison import compare
from cuinference.decisions.decision_plan import DecisionPlan
from cuinference.decisions.means import ArmIntervals
from cuinference.decisions.order import OrderSource
from cuinference.decisions.pairs import MAX_COMPARED_ARMS
from cuinference.decisions.planning import FEWEST_PILOT_LABELS, Plan, plan
from cuinference.decisions.ranking import Comparison
from cuinference.decisions.views import Drawable
from cuinference.display import NEXT, Brief, Result, Summary, Text
from cuinference.errors import InputError, PremiseWarning
from cuinference.intervals.wording import NO_GUARANTEE
from cuinference.tables.scores import ScoreTable
from validation.documents.model import Block, Bullets, Paragraph, Plot, Section
from validation.documents.results import closing_blocks
from validation.report import opening
from validation.report.picture import picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ASSUMES = "What this assumes"
_PLOT_WIDTH = 5.6  # Inches, at which a phone can still show it.


@dataclass(frozen=True)
class DecisionReport(Result):
    """A part that does not apply to the table is None. With a baseline, `comparison` is a gate.

    `plan` aims to halve the widest interval, and `decision_plan` to settle an open decision.
    """

    intervals: ArmIntervals
    comparison: Comparison | BaselineGate | None
    plan: Plan | None
    decision_plan: DecisionPlan | None
    scores: ScoreTable = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        """Both parts rest on the same premises, so what one finds false voids the other too."""
        voiding = [caution for caution in self.warnings if caution.voids]
        for name in ("intervals", "comparison"):
            part = getattr(self, name)
            if voiding and part and part.guarantee != "none":
                object.__setattr__(self, name, _voided(part, voiding))

    @property
    def decision(self) -> opening.Decision:
        return self.comparison or self.intervals

    @property
    def warnings(self) -> list[Caution]:
        parts = filter(None, [self.comparison, self.intervals])
        return list(dict.fromkeys(caution for part in parts for caution in part.warnings))

    def brief(self) -> Brief:
        decision = replace(self.decision, warnings=tuple(self.warnings))
        how = self._how()
        steps = how if how and not self.decision_plan else [self._next_step(), *how]
        return Brief(opening.answer(decision), steps)

    def summary(self) -> Summary:
        """The table that shows the answer."""
        table = self.decision.summaries()[-1 if isinstance(self.decision, BaselineGate) else 0]
        return replace(table, notes=self._judge_remarks())

    def summaries(self) -> list[Summary]:
        return [self.summary(), Summary(_ASSUMES, (), (), self._assumptions())]

    def findings(self) -> list[Text]:
        return list(self.brief().answer)

    def preface(self) -> list[Block]:
        """What follows the answer, and with it makes a page that can be read alone."""
        caution = (
            " Adding scores and looking again takes care, or the confidence stated is lost: see "
            "the end of the evidence."
        ) * (opening.is_open(self.decision) and self.decision.guarantee != "anytime")
        return [
            picture(self.decision),
            Section(_ASSUMES, [Bullets(self._assumptions())]),
            Section(NEXT, [Paragraph(self._next_step() + caution * bool(self.plan))]),
        ]

    def sections(self) -> list[Section]:
        shown = [part for part in (self.comparison, self.intervals, self._plan()) if part]
        terms: dict[str, Text] = {"arm": "an option: one of the models or systems in the table."}
        terms |= {term: text for part in shown for term, text in part.brief().terms.items()}
        notes = (note for part in shown for table in part.summaries() for note in table.notes)
        blocks = [
            *closing_blocks(Brief(terms=terms)),
            *self._comparison(),
            *self._means(),
            *self._forecast(),
            Section("Notes on the data and the method", [Bullets(list(dict.fromkeys(notes)))]),
            *closing_blocks(Brief(next_steps=self._how())),
        ]
        return [Section("The evidence", blocks)]

    def _assumptions(self) -> list[str]:
        return list(opening.assumptions(self.scores, self.decision))

    def _next_step(self) -> str:
        return opening.next_step(self.decision, self.decision_plan)

    def _how(self) -> list[Any]:
        """The commands behind the next step."""
        decision = self.decision
        if not opening.is_open(decision):
            return []
        return list(self.comparison.brief().next_steps if self.comparison else decision.advice)

    def _judge_remarks(self) -> list[str]:
        remark = isinstance(self.comparison, Comparison) and self.comparison.judge_disagreement
        return [remark] if remark else []

    def _plan(self) -> Plan | DecisionPlan | None:
        """More labels are no use once the decision is made, nor while their premises fail."""
        return self.decision_plan or self.plan if opening.is_open(self.decision) else None

    def _comparison(self) -> list[Block]:
        if self.comparison is None:
            return []
        blocks = [*map(Paragraph, self._judge_remarks()), *_tables(self.comparison)]
        return [Section("The arms compared", blocks)]

    def _means(self) -> list[Block]:
        blocks = _tables(self.intervals)
        if self.comparison:
            caption = (
                "Each interval is for its arm alone. Two may overlap though one arm is shown to be "
                "better, since the comparison above works on the differences themselves."
            )
            blocks.append(_plot(self.intervals, "intervals", caption))
        return [Section("Each arm's average", blocks)]

    def _forecast(self) -> list[Block]:
        if not (forecast := self._plan()):
            return []
        blocks = [*map(Paragraph, forecast.brief().answer), *_tables(forecast)]
        aim = "settle it" if self.decision_plan else "halve the widest interval"
        plot = _plot(forecast, "plan", f"A forecast of the labels that it takes to {aim}.")
        return [Section(f"What it takes to {aim}", [*blocks, plot])]


def decision_report(
    table: ScoreTable,
    *,
    value_range: tuple[float, float] | None = None,
    confidence_level: float = 0.95,
    baseline: str | None = None,
    tolerance: float = 0.0,
    lower_is_better: bool = False,
    anytime: bool = False,
    order: "OrderSource | None" = None,
    seed: int = 0,
) -> DecisionReport:
    """There are plans only if arms have labels enough to go by."""
    pilots = [arm for arm in table.arms if arm.labelled.sum() >= FEWEST_PILOT_LABELS]
    shared: dict[str, Any] = {
        "value_range": value_range,
        "confidence_level": confidence_level,
        "rng": seed,
    }
    looks: dict[str, Any] = {"anytime": anytime, "order": order}
    asked: dict[str, Any] = {"baseline": baseline, "tolerance": tolerance}
    planned = partial(
        plan, table, anytime=anytime or order is not None, lower_is_better=lower_is_better, **shared
    )
    comparison: Any = None
    narrowing: Any = None
    settling: Any = None
    with warnings.catch_warnings(action="ignore", category=PremiseWarning):  # The answer has them.
        intervals = arm_intervals(table, **shared, **looks)
        if baseline is not None or 2 <= len(table.arms) <= MAX_COMPARED_ARMS:
            comparison = compare(table, lower_is_better=lower_is_better, **asked, **shared, **looks)
        if not all(arm.labelled.all() for arm in pilots):
            narrowing = planned()
        if comparison and opening.is_open(comparison) and (tolerance or baseline is not None):
            with suppress(InputError):  # Too few labels to go by, or too many needed.
                settling = planned(**asked)
    return DecisionReport(intervals, comparison, narrowing, settling, table)


def _voided(part: opening.Decision, voiding: list[Caution]) -> opening.Decision:
    notes, cautions = (*map(str, voiding), *part.notes), (*voiding, *part.warnings)
    part = replace(part, guarantee="none", notes=notes, warnings=cautions)
    if isinstance(part, BaselineGate):
        pairs = tuple(replace(pair, verdict="undecided") for pair in part.pairs)
        return replace(part, verdict="undecided", pairs=pairs)
    if isinstance(part, Comparison):
        return replace(part, verdict=NO_GUARANTEE + part.verdict)
    return part


def _tables(result: Result) -> list[Block]:
    return [replace(summary, notes=()) for summary in result.summaries()]


def _plot(result: Drawable, name: str, caption: str) -> Plot:
    def draw(figure: "Figure") -> None:
        result.draw(figure.subplots())

    return Plot(name, caption, draw, (_PLOT_WIDTH, 0.85 * result.plot_size()[1]))
