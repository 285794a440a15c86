"""The report's part on a table itself: intervals by arm, the comparison and the plan."""

import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from cuinference.cautions import Caution
from cuinference.decisions.by_arm import ArmIntervals, arm_intervals
from cuinference.decisions.comparison import Comparison, compare
from cuinference.decisions.order import OrderSource
from cuinference.decisions.pairs import MAX_COMPARED_ARMS
from cuinference.decisions.planning import FEWEST_PILOT_LABELS, Plan, plan
from cuinference.decisions.views import Drawable
from cuinference.display import Result, Summary, Text, number
from cuinference.errors import PremiseWarning
from cuinference.intervals.wording import NO_GUARANTEE, percent
from cuinference.tables.scores import ScoreTable
from validation.documents.model import Block, Bullets, Paragraph, Plot, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class DecisionReport(Result):
    """A part that does not apply to the table is None."""

    intervals: ArmIntervals
    comparison: Comparison | None
    plan: Plan | None

    def summary(self) -> Summary:
        return (self.comparison or self.intervals).summaries()[0]

    def __post_init__(self) -> None:
        """Both parts rest on the same premises, so what one finds false voids the other too."""
        voiding = [caution for caution in self.warnings if caution.voids]
        for field in ("intervals", "comparison"):
            part = getattr(self, field)
            if voiding and part and part.guarantee != "none":
                notes, warnings = (*map(str, voiding), *part.notes), (*voiding, *part.warnings)
                part = replace(part, guarantee="none", notes=notes, warnings=warnings)
                if field == "comparison":
                    part = replace(part, verdict=NO_GUARANTEE + part.verdict)
                object.__setattr__(self, field, part)

    @property
    def warnings(self) -> list[Caution]:
        parts = filter(None, [self.comparison, self.intervals])
        return list(dict.fromkeys(caution for part in parts for caution in part.warnings))

    def findings(self) -> list[Text]:
        """The warnings, and then the answer."""
        found: list[Text] = list(map(str, self.warnings))
        if self.comparison:
            verdict, remark = self.comparison.verdict, self.comparison.judge_disagreement
            if self.comparison.guarantee != "none":
                verdict = f"At {_confidence(self.comparison)}: {verdict}"
            found.append(" ".join(filter(None, [verdict, remark])))
        elif len(self.intervals.arms) == 1:
            (arm,) = self.intervals.arms
            about = f"The mean ground score is about {number(arm.estimate, 3)}"
            ends = f"between {number(arm.low, 3)} and {number(arm.high, 3)}"
            found.append(
                f"{NO_GUARANTEE}{about}, and would otherwise lie {ends}."
                if self.intervals.guarantee == "none"
                else f"{about}, and at {_confidence(self.intervals)}, it lies {ends}."
            )
        if any(caution.voids for caution in self.warnings):
            # The plan's verdict is left out, since it names a level that these labels cannot give.
            return [*found, "Everything else here comes from the same rows, so doubt it too."]
        return found + ([self.plan.verdict] if self.plan else [])

    def sections(self) -> list[Section]:
        parts = [
            (self.comparison, "comparison", "Which arm is best", "Each arm against the leader."),
            (self.intervals, "intervals", "Each arm's mean", "Each interval is for one arm."),
            (self.plan, "plan", "How many more labels", "The labels that each arm needs."),
        ]
        blocks: list[Block] = [
            Paragraph(
                "This part uses the table as it is: a sample, with the uncertainty that comes "
                "with it. Nothing here treats the labelled rows as the truth."
            )
        ]
        notes: dict[Text, None] = {}
        for result, name, title, caption in parts:
            if result:
                blocks.append(Section(title, _blocks(result, name, caption)))
                notes |= dict.fromkeys(result.summary().notes)
        blocks.append(Section("Premises and notes", [Bullets(list(notes))]))
        return [Section("What the table shows", blocks)]


def decision_report(
    table: ScoreTable,
    *,
    value_range: tuple[float, float] | None = None,
    confidence_level: float = 0.95,
    tolerance: float = 0.0,
    lower_is_better: bool = False,
    anytime: bool = False,
    order: "OrderSource | None" = None,
    seed: int = 0,
) -> DecisionReport:
    """The plan is for a partly labelled table, and aims to halve its widest interval."""
    pilots = [arm for arm in table.arms if arm.labelled.sum() >= FEWEST_PILOT_LABELS]
    plannable = not all(arm.labelled.all() for arm in pilots)
    comparable = 2 <= len(table.arms) <= MAX_COMPARED_ARMS
    options: dict[str, Any] = {"value_range": value_range, "confidence_level": confidence_level}
    looks: dict[str, Any] = {"anytime": anytime, "order": order}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PremiseWarning)  # They are among the findings.
        return DecisionReport(
            arm_intervals(table, rng=seed, **options, **looks),
            compare(
                table,
                tolerance=tolerance,
                lower_is_better=lower_is_better,
                rng=seed,
                **options,
                **looks,
            )
            if comparable
            else None,
            plan(
                table,
                anytime=anytime or order is not None,
                lower_is_better=lower_is_better,
                rng=seed,
                **options,
            )
            if plannable
            else None,
        )


def _confidence(result: ArmIntervals | Comparison) -> str:
    looks = "however often you look" if result.guarantee == "anytime" else "for one look"
    guess = ", if no score can lie outside 0 to 1" * result.range_assumed
    return f"{percent(result.confidence_level)} confidence, {looks}{guess}"


def _blocks(result: Drawable, name: str, caption: str) -> list[Block]:
    def draw(figure: "Figure") -> None:
        result.draw(figure.subplots())

    first, *others = [replace(summary, notes=()) for summary in result.summaries()]
    return [first, Plot(name, caption, draw, result.plot_size()), *others]
