"""From a pilot: how many labels a given half-width takes, and whether the judge pays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cuinference.arguments import positive
from cuinference.cautions import Caution, announce
from cuinference.decisions import forecast
from cuinference.decisions.arm_plan import ArmPlan, Forecaster, at_one_look
from cuinference.decisions.judge import point_estimate
from cuinference.decisions.pairs import pair_count, paired_scores
from cuinference.decisions.remarks import study_notes, study_warnings
from cuinference.decisions.study import Study, check_margin, method_run, open_study
from cuinference.decisions.views import Drawable, size_for_rows
from cuinference.display import Cell, Measured, Summary, counted, listed, number
from cuinference.errors import InputError
from cuinference.intervals.methods import MethodLike
from cuinference.intervals.sample import Request
from cuinference.intervals.wording import percent, worded
from cuinference.kinds import Guarantee
from cuinference.tables.read import TableSource
from cuinference.tables.scores import ArmScores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEWEST_PILOT_LABELS = 10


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
        return Summary(self.verdict, [*columns, "labels_without_judge"], rows, self.notes)

    def summaries(self) -> list[Summary]:
        if self.ground_cost is None:
            return [worded(self.summary(), self.brief())]
        designs = Summary(
            f"The cheapest design from scratch, at {self.ground_cost:g} a label and "
            f"{self.coarse_cost:g} a coarse score",
            ["name", "ground fraction", "labels", "items", "cost", "without judge", "judge pays"],
            [
                [a.name, *vars(a.cheapest).values(), a.judge_worth_using]
                for a in self.arms
                if a.cheapest
            ],
            self.notes,
        )
        return [worded(replace(self.summary(), notes=()), self.brief()), designs]

    def plot_size(self) -> tuple[float, float]:
        return size_for_rows(len(self.arms) + 1)

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import Need, draw_plan

        needs = [
            Need(a.name, a.n_ground, a.labels, a.labels_standard_error, a.labels_without_judge)
            for a in self.arms
        ]
        draw_plan(axes, needs, self.half_width)


def plan(
    table: TableSource,
    *,
    half_width: float | None = None,
    ground_cost: float | None = None,
    coarse_cost: float | None = None,
    differences: bool = False,
    anytime: bool = False,
    lower_is_better: bool = False,
    value_range: tuple[float, float] | None = None,
    method: MethodLike = "auto",
    confidence_level: float = 0.95,
    rng: int = 0,
    sd_ratio_bound: float | None = None,
) -> Plan:
    """Forecast the labels needed, by running `method` on samples like the table's labelled rows.

    Args:
        table: The pilot, with the whole pool's coarse scores.
        half_width: The target. By default, half the widest that the pilot gives now.
        ground_cost: The price of a label. With `coarse_cost`, the cheapest design is found too.
        coarse_cost: The price of a coarse score, in the same unit.
        differences: Plan for `compare`'s intervals between the leader and the arms still in doubt.
        anytime: Plan for the intervals that `anytime` or `order` give.

    The other arguments are those of `compare`.
    """
    costs, method = _checked_costs(ground_cost, coarse_cost), method_run(method, pool=anytime)
    target = None if half_width is None else positive("half_width", half_width)
    study = open_study(
        table,
        value_range=value_range,
        method=method,
        confidence_level=confidence_level,
        rng=rng,
        sd_ratio_bound=sd_ratio_bound,
    )
    subjects, request = list(study.table.arms), study.request
    if differences:
        request = study.shared(1 / pair_count(study), difference=True)
        subjects = _against_the_leader(study, request, anytime, lower_is_better)
    if target is not None:
        check_margin("half-width", target, (request.high - request.low) / 2, study.request)
    thin = [s.name for s in subjects if s.labelled.sum() < FEWEST_PILOT_LABELS]
    subjects = [s for s in subjects if s.name not in thin]
    if not subjects:
        raise InputError(
            f"A plan needs a pilot of at least {FEWEST_PILOT_LABELS} labels an arm, and 50 is "
            "better. `cuinference order` says which items to label."
        )
    if target is None:
        widest = max(b.high - b.low for b in (study.ends(s, request) for s in subjects))
        target = positive("The pilot's half-width", float(f"{widest / 4:.2g}"))
    forecaster = Forecaster(method, request, target, anytime, int(rng))
    arms = tuple(forecaster.plan(scores, costs) for scores in subjects)
    intervals = f"{percent(confidence_level)} {'anytime ' * anytime}intervals by {method.name}"
    warnings = study_warnings(study, {})
    announce(warnings)
    notes = study_notes(study, {}, warnings, looking=False)
    return Plan(
        verdict=_verdict(arms, target, intervals + " for the differences" * differences),
        labels=max(arm.labels for arm in arms),
        half_width=target,
        arms=arms,
        method=method.name,
        confidence_level=confidence_level,
        differences=differences,
        anytime=anytime,
        ground_cost=ground_cost,
        coarse_cost=coarse_cost,
        seed=int(rng),
        notes=(*notes, *_notes(arms, thin, anytime or study.growing)),
        warnings=warnings,
    )


def _checked_costs(ground: float | None, coarse: float | None) -> tuple[float, float] | None:
    if ground is None and coarse is None:
        return None
    if ground is None or coarse is None:
        raise InputError("Give both costs or neither: --ground-cost and --coarse-cost.")
    return positive("ground_cost", ground), positive("coarse_cost", coarse) if coarse else 0.0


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


def _verdict(arms: Sequence[ArmPlan], target: float, intervals: str) -> str:
    labels, plain = max(a.labels for a in arms), max(a.labels_without_judge for a in arms)
    more = max(arm.more_labels for arm in arms)
    verdict = f"For a half-width of {number(target)} in {intervals}, "
    if more:
        verdict += f"label about {labels:,} items an arm, which is up to {more:,} more than now."
    else:
        verdict += f"about {labels:,} labels an arm are enough, and you have them."
    if short := [arm.name for arm in arms if arm.labels > arm.n_items]:
        verdict += (
            f" The pool is too small for {listed(short, 4)}: that takes new "
            "items, and the count is for labelling them all, so the judge saves nothing."
        )
    useless = [arm.name for arm in arms if not arm.judge_worth_using]
    if len(useless) == len(arms):
        return f"{verdict} The judge is not worth using."
    if labels < plain:
        verdict += f" Without the judge it would take {plain:,}."
    return verdict + f" The judge is not worth using for {listed(useless, 4)}." * bool(useless)


def _notes(arms: Sequence[ArmPlan], thin: Sequence[str], anytime: bool) -> list[str]:
    notes = ["This is a forecast that takes the pilot as typical; ± is the pilot's standard error."]
    if not anytime:
        notes.append(
            "A sample size chosen from the pilot's own labels is outside the fixed-n guarantee. "
            "To reuse them with one, plan with --anytime and compare with --order."
        )
    if any(arm.labels > arm.n_items and arm.cheapest is None for arm in arms):
        notes.append(
            "Judging more items than you label may cut the count. Give --ground-cost and "
            "--coarse-cost to see by how much."
        )
    if any(arm.labels > forecast.MOST_SIMULATED_LABELS for arm in arms):
        notes.append(f"Counts above {forecast.MOST_SIMULATED_LABELS:,} are rough extrapolations.")
    if thin:
        fewest = counted(FEWEST_PILOT_LABELS, "label")
        notes.append(f"Left out, with fewer than {fewest} in the pilot: {listed(thin)}.")
    return notes
