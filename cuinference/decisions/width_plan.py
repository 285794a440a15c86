"""From a pilot: how many labels a given half-width takes, and whether the judge pays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from cuinference.arguments import positive
from cuinference.cautions import Caution
from cuinference.decisions import forecast
from cuinference.decisions.arm_plan import ArmPlan, Forecaster, at_one_look
from cuinference.decisions.judge import point_estimate
from cuinference.decisions.pairs import pair_count, paired_scores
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
from cuinference.decisions.remarks import study_notes, study_warnings
from cuinference.decisions.study import Study, check_margin
from cuinference.decisions.views import Drawable, size_for_rows
from cuinference.display import Brief, Cell, Measured, Summary, counted, listed, number
from cuinference.errors import InputError
from cuinference.intervals.sample import Request
from cuinference.intervals.wording import percent, worded
from cuinference.kinds import Guarantee
from cuinference.tables.scores import ArmScores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLE = "A forecast of the labels needed"
_HALVING = " That is half as wide as the widest interval that one look gives now."


@dataclass(frozen=True)
class Plan(Drawable):
    """A forecast, which guarantees nothing. `labels` is the most that any of `arms` needs."""

    verdict: str
    labels: int
    half_width: float
    arms: tuple[ArmPlan, ...]
    method: str
    confidence_level: float
    differences: bool
    anytime: bool
    ground_cost: float | None
    coarse_cost: float | None
    seed: int
    notes: tuple[str, ...]
    guarantee: Guarantee = "none"
    warnings: tuple[Caution, ...] = ()
    judged: bool = field(default=True, repr=False)
    answer: tuple[str, ...] = field(default=(), repr=False)
    advice: Steps = field(default=(), repr=False)

    def brief(self) -> Brief:
        short = [arm.n_items for arm in self.arms if arm.labels > arm.n_items]
        steps = [*self.advice]
        if short and self.judged and self.ground_cost is None:
            steps.append(
                "To see if it pays to judge more items than you label, give --ground-cost and "
                "--coarse-cost."
            )
        elif short and any(arm.judge_worth_using for arm in self.arms):
            steps.append("Or pay less: judge and label new items as in the second table.")
        terms = dict(PLAN_TERMS)
        if self.judged:
            terms["correlation"] = "of the judge's scores with the labels. Near 0, it cannot help."
        return Brief([*self.answer[:1], *map(str, self.warnings), *self.answer[1:]], steps, terms)

    def summary(self) -> Summary:
        columns = ["name", "n_ground", "correlation", "labels", "more_labels"]
        rows: list[list[Cell]] = [
            [
                *(a.name, a.n_ground, round(a.correlation, 3)),
                Measured(a.labels, round(a.labels_standard_error)),
                *(a.more_labels, a.labels_without_judge),
            ]
            for a in self.arms
        ]
        return Summary(_TITLE, [*columns, "labels_without_judge"], rows, self.notes)

    def summaries(self) -> list[Summary]:
        words = ["labels now", "correlation", "labels needed", "still to label", "with no judge"]
        needs = replace(self.summary(), columns=["pair" if self.differences else "arm", *words])
        afresh = self.anytime and any(arm.labels > arm.n_items for arm in self.arms)
        hide = ["correlation", "with no judge"] * (not self.judged) + ["still to label"] * afresh
        needs = worded(needs, self.brief(), hide)
        if self.ground_cost is None or not self.judged:
            return [needs]
        designs = Summary(
            f"The cheapest way from scratch, at {self.ground_cost:g} a label and "
            f"{self.coarse_cost:g} a score from the judge",
            ["name", "share labelled", "labels", "items", "cost", "with no judge", "judge pays"],
            [
                [a.name, *vars(a.cheapest).values(), a.judge_worth_using]
                for a in self.arms
                if a.cheapest
            ],
            self.notes,
        )
        return [replace(needs, notes=()), worded(designs, self.brief())]

    def plot_size(self) -> tuple[float, float]:
        return size_for_rows(len(self.arms) + 1)

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import Need, draw_plan

        needs = [
            Need(a.name, a.n_ground, a.labels, a.labels_standard_error, a.labels_without_judge)
            for a in self.arms
        ]
        draw_plan(axes, needs, self.half_width)


def plan_width(
    study: Study,
    target: float | None,
    costs: tuple[float, float] | None,
    *,
    differences: bool,
    anytime: bool,
    lower_is_better: bool,
    confidence_level: float,
    seed: int,
) -> Plan:
    def request_in(study: Study) -> Request:
        return (
            study.shared(1 / pair_count(study), difference=True) if differences else study.request
        )

    subjects, request = list(study.table.arms), request_in(study)
    if differences:
        subjects = _against_the_leader(study, request, anytime, lower_is_better)
    if target is not None:
        check_margin("half-width", target, (request.high - request.low) / 2, study.request)
    thin = [s.name for s in subjects if s.labelled.sum() < forecast.FEWEST_PILOT_LABELS]
    subjects = [s for s in subjects if s.name not in thin]
    if not subjects:
        raise InputError(NO_PILOT)
    halving = target is None
    if target is None:
        widest = max(b.high - b.low for b in (study.ends(s, request) for s in subjects))
        target = positive("The pilot's half-width", float(f"{widest / 4:.2g}"))
    forecaster = Forecaster(study.method, request, target, anytime, seed)
    arms = tuple(forecaster.plan(scores, costs) for scores in subjects)
    labels, judged = max(arm.labels for arm in arms), any(s.judged.any() for s in subjects)
    kind = f"{percent(confidence_level)} intervals{' for the differences' * differences}"
    answer = [_needs(arms, f"{kind} of ±{number(target)}", anytime) + _HALVING * halving]
    answer += [" ".join(filter(None, [_pool(arms), _judge(arms) if judged else None]))]
    if narrow := narrowed(study):
        within = replace(forecaster, request=request_in(narrow))
        answer += range_remark(
            study, narrow, labels, max(within.plan(s, None).labels for s in subjects)
        )
    answer = list(filter(None, answer))
    warnings = study_warnings(study, {})
    notes = [
        *study_notes(study, {}, warnings, looking=False),
        *forecast_notes(study, labels, anytime),
    ]
    notes.append("± after a count is its standard error, which a larger pilot would shrink.")
    if thin:
        fewest = counted(forecast.FEWEST_PILOT_LABELS, "label")
        notes.append(f"Left out, with fewer than {fewest} in the pilot: {listed(thin)}.")
    more, short = any(a.more_labels for a in arms), any(a.labels > a.n_items for a in arms)
    return Plan(
        verdict=" ".join(answer),
        labels=labels,
        half_width=target,
        arms=arms,
        method=study.method.name,
        confidence_level=confidence_level,
        differences=differences,
        anytime=anytime,
        ground_cost=costs and costs[0],
        coarse_cost=costs and costs[1],
        seed=seed,
        notes=tuple(notes),
        warnings=warnings,
        judged=judged,
        answer=tuple(answer),
        advice=how_to_label(study, labels, more, short, anytime),
    )


def _against_the_leader(
    study: Study, request: Request, anytime: bool, lower_is_better: bool
) -> list[ArmScores]:
    """The leader's differences that the pilot leaves open, or all of them if it leaves none."""
    arms, sign = study.table.arms, -1 if lower_is_better else 1
    labelled = [index for index, arm in enumerate(arms) if arm.labelled.any()]
    leader = max(labelled, key=lambda index: sign * point_estimate(arms[index]))
    pairs = [paired_scores(study, leader, other) for other in labelled if other != leader]
    if any(pair is None for pair in pairs):
        raise InputError(
            "A plan for differences needs them paired: an item column, labels on the same items "
            "in every arm, and a method other than union-anytime."
        )
    paired = [pair for pair in pairs if pair is not None]
    found = [study.ends(p, at_one_look(request, len(p.ground), anytime)) for p in paired]
    return [p for p, b in zip(paired, found, strict=True) if b.low <= 0 <= b.high] or paired


def _needs(arms: Sequence[ArmPlan], intervals: str, anytime: bool) -> str:
    labels, more = max(arm.labels for arm in arms), max(arm.more_labels for arm in arms)
    aim = f"for {intervals}{' that you may keep looking at' * anytime}"
    if not more:
        return f"You have the {labels:,} labels an arm that are forecast {aim}."
    afresh = anytime and any(arm.labels > arm.n_items for arm in arms)
    return f"{it_takes(labels, f'up to {more:,}', afresh)}, {aim}."


def _pool(arms: Sequence[ArmPlan]) -> str | None:
    short = [arm.name for arm in arms if arm.labels > arm.n_items]
    whose = f" for {listed(short, 4)}" * (len(short) < len(arms))
    return f"The table has too few items{whose}, so that takes new ones." if short else None


def _judge(arms: Sequence[ArmPlan]) -> str:
    """The counts are for the table's own items, and a design is for as many as it pays to judge."""
    useless = [arm.name for arm in arms if not arm.judge_worth_using]
    priced = " at these prices" * (arms[0].cheapest is not None)
    if len(useless) == len(arms):
        return f"The judge is not worth using{priced}."
    but = f" It is not worth using for {listed(useless, 4)}." * bool(useless)
    if designs := [arm.cheapest for arm in arms if arm.cheapest]:
        cost, alone = (
            sum(x) for x in zip(*((d.cost, d.cost_without_judge) for d in designs), strict=True)
        )
        return (
            f"Starting afresh, with more items judged than labelled, would cost {number(cost)}, "
            f"against {number(alone)} with no judge.{but}"
        )
    labels, plain = max(a.labels for a in arms), max(a.labels_without_judge for a in arms)
    if labels < plain:
        return f"With no judge it would take {plain:,}.{but}"
    return f"The judge helps only where it scores more items than you label.{but}"
