"""The gate on a baseline: is every other arm at least nearly as good?"""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from cuinference.cautions import Caution
from cuinference.decisions.gate import Gate, Limits, Quantity
from cuinference.decisions.gated import gate_answer, gate_steps, run_gate
from cuinference.decisions.groups import Groups, cell_name, cells
from cuinference.decisions.judge import judge_mean, point_estimate
from cuinference.decisions.pairs import Difference, paired_scores
from cuinference.decisions.progress import Steps, how_to_go_on, suggest
from cuinference.decisions.study import Study
from cuinference.decisions.views import (
    Drawable,
    promise,
    size_for_rows,
    which_way,
    without_blank_groups,
)
from cuinference.display import Brief, Code, Summary, Text, listed, number
from cuinference.errors import InputError
from cuinference.intervals import wording
from cuinference.kinds import Guarantee, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class ArmMean:
    name: str
    group: str | None
    estimate: float
    coarse_mean: float
    n_ground: int


@dataclass(frozen=True)
class GatedDifference(Difference):
    """The candidate `a` minus the baseline `b`. `low` and `high` are each a one-sided bound."""

    group: str | None
    verdict: Verdict


@dataclass(frozen=True)
class BaselineGate(Drawable):
    """`verdict` is wrong with probability at most 1 − `confidence_level`.

    "pass" says that every candidate, in every group, trails the baseline by less than `tolerance`,
    and "fail" that some candidate does not. Each end in `pairs` holds with probability
    `bound_level`.
    """

    verdict: Verdict
    baseline: str
    pairs: tuple[GatedDifference, ...]
    arms: tuple[ArmMean, ...]
    guarantee: Guarantee
    method: str
    confidence_level: float
    bound_level: float
    tolerance: float
    lower_is_better: bool
    value_range: tuple[float, float]
    seed: int
    notes: tuple[str, ...]
    warnings: tuple[Caution, ...]
    range_assumed: bool
    in_doubt: tuple[str, ...] = field(repr=False)
    advice: Steps = field(repr=False)

    def brief(self) -> Brief:
        good, bad = f"better than {self.baseline}", f"worse than {self.baseline}"
        if self.tolerance:
            margin = f"{number(self.tolerance, 10)} {bad}"
            good, bad = f"at most {margin}", f"more than {margin}"
        rows = {cell_name(p.a, p.group): p.verdict for p in self.pairs}
        answer = gate_answer(self, rows, good, bad, which_way(self.lower_is_better))
        judged = any(np.isfinite(arm.coarse_mean) for arm in self.arms)
        return Brief(answer, gate_steps(self, self._advice()), wording.terms(self, judged))

    def _advice(self) -> list[Text | Code]:
        steps: list[Text | Code] = list(self.advice)
        if not self.tolerance:
            steps.append("To pass an arm that is only nearly as good, give a --tolerance.")
        if self.pairs[0].group is None:
            flags = f"--baseline {shlex.quote(self.baseline)} --tolerance {self.tolerance:g}"
            flags += " --lower-is-better" * self.lower_is_better
            flags += " --anytime" * (self.guarantee == "anytime")
            steps += suggest("Forecast the labels that it takes", "plan", flags)
        return steps

    def summary(self) -> Summary:
        side = "high is below" if self.lower_is_better else "low is above"
        limit = number(self.tolerance if self.lower_is_better else 0 - self.tolerance, 10)
        subject = f"Differences a − b, which pass if {side} {limit}"
        columns = ["a", "b", "group", "estimate", "low", "high", "paired", "n_ground", "verdict"]
        rows = [[getattr(pair, column) for column in columns] for pair in self.pairs]
        title = wording.title(subject, "a gate at {}", self)
        return without_blank_groups(Summary(title, columns, rows, self.notes))

    def summaries(self) -> list[Summary]:
        means = Summary(
            "The arms",
            ["arm", "group", "estimate", "judge's mean", "labels"],
            [list(vars(arm).values()) for arm in self.arms],
        )
        brief = self.brief()
        return [
            wording.worded(means, brief),
            wording.worded(self.summary(), brief, hide=["paired"]),
        ]

    def plot_size(self) -> tuple[float, float]:
        return size_for_rows(len(self.pairs) + 1)

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import Row, draw_gate

        rows = [
            Row(cell_name(p.a, p.group), p.estimate, p.low, p.high, p.verdict != "undecided")
            for p in self.pairs
        ]
        limits = baseline_limits(self.tolerance, self.lower_is_better).given
        what = f"Mean minus the baseline's, at {promise(self.confidence_level, self.guarantee)}"
        draw_gate(axes, rows, [p.verdict for p in self.pairs], limits, what)


def baseline_limits(tolerance: float, lower_is_better: bool) -> Limits:
    return Limits(below=tolerance) if lower_is_better else Limits(above=-tolerance)


def find_baseline(study: Study, baseline: object) -> int:
    names = [arm.name for arm in study.table.arms]
    if len(names) < 2:
        raise InputError(
            f"{study.table.name} has one arm, and a baseline needs another to compare with. If a "
            "column names the systems, give it with --arm. For a fixed bar, use interval --above."
        )
    if (name := study.table.arm_named(str(baseline))) not in names:
        raise InputError(f"There is no arm {baseline!r}. Choose from {listed(map(repr, names))}.")
    return names.index(name)


def candidates(study: Study, base: int, group: str | None = None) -> dict[str, Quantity]:
    """Each other arm minus the baseline, by the arm's name."""
    arms, found = study.table.arms, {}
    for place in sorted(set(range(len(arms))) - {base}, key=lambda place: arms[place].name):
        paired = paired_scores(study, place, base)
        parts = (paired,) if paired else (arms[place], arms[base])
        name = arms[place].name
        found[name] = Quantity(cell_name(name, group), study, parts, paired is not None)
    return found


def against_baseline(
    groups: Groups,
    baseline: str,
    tolerance: float,
    lower_is_better: bool,
    confidence_level: float,
    seed: int,
) -> BaselineGate:
    first, whole = next(iter(groups.values())), cells(groups)
    base = find_baseline(first, baseline)
    baseline = first.table.arms[base].name
    rows = {
        (name, group): quantity
        for group, study in groups.items()
        for name, quantity in candidates(study, base, group).items()
    }
    gate = Gate(list(rows.values()), baseline_limits(tolerance, lower_is_better), confidence_level)
    outcome = run_gate(gate, whole, seed)
    ruling, scale = outcome.ruling, (whole.request.low, whole.request.high)
    pairs = (
        GatedDifference(name, baseline, e.estimate, e.low, e.high, q.paired, q.n_ground, group, v)
        for ((name, group), q), e, v in zip(rows.items(), ruling.ends, ruling.verdicts, strict=True)
    )
    means = (
        ArmMean(
            *(arm.name, group, float(np.clip(point_estimate(arm), *scale))),
            *(judge_mean(arm), int(arm.labelled.sum())),
        )
        for group, study in groups.items()
        for arm in sorted(study.counted_arms, key=lambda arm: (arm.name == baseline, arm.name))
    )
    return BaselineGate(
        verdict=ruling.verdict,
        baseline=baseline,
        pairs=tuple(pairs),
        arms=tuple(means),
        guarantee=outcome.guarantee,
        method=outcome.method,
        confidence_level=confidence_level,
        bound_level=1 - ruling.miss,
        tolerance=tolerance,
        lower_is_better=lower_is_better,
        value_range=scale,
        seed=seed,
        notes=(*outcome.notes, *_pairing_notes(rows, baseline)),
        warnings=outcome.warnings,
        range_assumed=whole.range_assumed,
        in_doubt=ruling.in_doubt,
        advice=how_to_go_on(whole),
    )


def _pairing_notes(rows: Mapping[tuple[str, str | None], Quantity], baseline: str) -> Iterator[str]:
    unpaired, partial = [], []
    for (name, _), row in rows.items():
        both = (arm for arm in row.study.table.arms if arm.name in (name, baseline))
        if row.paired and any(row.study.counted(a).labelled.sum() > row.n_ground for a in both):
            partial.append(row.name)
        elif row.n_ground and not row.paired and row.study.method.takes_differences:
            unpaired.append(row.name)
    if unpaired:
        yield (
            f"{listed(unpaired)} could not be paired with {baseline} by item. Labelling the same "
            "items in every arm, with an item column, gives narrower bounds."
        )
    if partial:
        yield (
            f"Between {baseline} and {listed(partial)}, labels that only one arm has went unused. "
            "If the other lacks them because its runs failed, the guarantee needs those scored."
        )
