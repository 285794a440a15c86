"""The coupled model's part of a report."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from matplotlib.figure import Figure

from cuinference.coupled.arms import Arm, MomentsArm, PlainArm
from cuinference.coupled.feedback import DEFAULT_HORIZON
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.replay import mirror
from cuinference.display import Brief, Cell, Result, Summary, Text, prose
from cuinference.storage import to_plain
from theory.coupled.bounds import CoupledBounds, coupled_bounds
from theory.proof.claim import COUPLED, Paper
from validation.bound_checks import own_findings, own_summaries
from validation.coupled import plots
from validation.coupled.gate import Gate
from validation.coupled.picture import regret_picture
from validation.coupled.run import CoupledRun, run_coupled
from validation.documents.model import Block, Bullets, Paragraph, Plot, Section
from validation.options import RunOptions
from validation.report.findings import coverage_finding, has_judge, regret_answer, regret_findings
from validation.report.intervals import IntervalTrial, try_intervals


@dataclass(frozen=True)
class CoupledReport(Result):
    """Bare moments cannot be simulated, so they have no `run` and no `intervals`.

    If `mirrored`, the scores were losses, and `instance` and all figures are their mirror image.
    """

    paper: ClassVar[Paper] = COUPLED

    instance: CoupledInstance
    bounds: CoupledBounds
    run: CoupledRun | None
    intervals: IntervalTrial | None
    mirrored: bool = False

    @property
    def failures(self) -> tuple[str, ...]:
        return tuple(f for part in (self.run, self.intervals) if part for f in part.failures)

    def summary(self) -> Summary:
        return (self.run or self.bounds).summary()

    def to_dict(self) -> dict[str, Any]:
        gate = self.run and self.run.gate
        parts = {"bounds": self.bounds, "inequalities": gate and gate.inequalities, "run": self.run}
        plain: dict[str, Any] = to_plain(parts | {"intervals": self.intervals})
        return {"instance": self.instance.name, "mirrored": self.mirrored, **plain}

    def brief(self) -> Brief:
        if self.run and self.run.study.results and self.instance.gaps.any():
            return Brief([regret_answer(self.instance, self.run.study)], terms=self._terms())
        return Brief(self.bounds.findings()[:1], terms=self._terms())

    def findings(self) -> list[Text]:
        """What there is to say after the answer."""
        if not self.run:
            unrun = "Bare moments cannot be simulated, so nothing was run."
            return [*self.bounds.findings()[1:], unrun]
        checks = coverage_finding(self.run.gate) if self.run.gate else "The checks were skipped."
        if not self.instance.gaps.any():
            return [checks]
        regret, bounds = regret_findings(self.instance, self.run.study), self.bounds.findings()[:2]
        own = own_findings(self.run.bound_checks)
        return [*self._mirroring(), *own, *regret, *self.run.study.notes, checks, *bounds]

    def _terms(self) -> dict[str, Text]:
        sees = "a ground (trusted) score"
        if has_judge(self.instance):
            sees = f"a coarse (cheap) score, and on a share of its pulls {sees} too"
        return {
            "bandit": f"an algorithm that pulls one arm, or option, each round. It sees {sees}.",
            "regret": "the ground score lost by not always pulling the best arm. It is a mean over "
            "simulated runs, ± one standard error.",
            "index": "the figure by which a bandit ranks the arms. It has a guarantee if it is an "
            "upper confidence bound on the arm's mean. That alone does not bound regret.",
        }

    def _mirroring(self) -> list[str]:
        text = (
            "Lower is better, and a bandit seeks high scores, so the replay is mirrored: each "
            f"score s becomes {sum(self.instance.value_range):.15g} − s. The best arm has the "
            "least mean in the table, and the greatest in the replay. Gaps keep their size."
        )
        return [text] * self.mirrored

    def sections(self) -> list[Section]:
        run, sections = self.run, [Section("The arms", self._setting())]
        if self.intervals:
            blocks = [*map(Paragraph, self._mirroring()), *self.intervals.blocks()]
            sections.append(Section("Do the intervals hold here?", blocks))
        if run and run.gate:
            sections.append(Section("Do the inequalities hold here?", self._coverage(run.gate)))
        if len(self.instance.arms) == 1:
            return sections
        sections.append(
            Section(
                "Regret bounds",
                [*map(self._unrepeated, self.bounds.summaries()), *self._bounds_plot()],
            )
        )
        if run and run.study.results:
            tables = [self._unrepeated(run.summary()), *run.study.paired_summaries()]
            tables += own_summaries(run.bound_checks, ())
            sections.append(Section("Measured regret", [_curves(run), *tables, _legend(run)]))
        return sections

    def _unrepeated(self, table: Summary) -> Summary:
        """The instance's notes stand once, under its own table."""
        return replace(table, notes=[n for n in table.notes if n not in self.instance.notes])

    def _setting(self) -> list[Block]:
        instance = self.instance
        rows = [
            _arm_row(arm, bounds.correlation)
            for arm, bounds in zip(instance.arms, self.bounds.arms, strict=True)
        ]
        columns = ("Arm", "Ground mean", "Coarse mean", "Ground sd", "Coarse sd", "Correlation")
        text = prose(
            r"Every pull gives a coarse score, and a share $\alpha$ of an arm's pulls also give a "
            r"ground score in [{low:g}, {high:g}]. Regret is what is lost, in ground means, by not "
            r"always pulling the best arm. The bound $\gamma$ on the ratio of standard deviations "
            "is {ratio:.4g}.",
            low=instance.value_range[0],
            high=instance.value_range[1],
            ratio=instance.sd_ratio_bound,
        )
        lacking = "Where an arm has no coarse scores, a constant stands in for them."
        return [
            *map(Paragraph, self._mirroring()),
            Paragraph(text),
            *([] if has_judge(instance) else [Paragraph(lacking)]),
            Summary(f"The arms of {instance.name}", columns, rows, instance.notes),
        ]

    def _coverage(self, gate: Gate) -> list[Block]:
        return [
            Paragraph(
                "Each inequality behind the algorithms was tried on samples from these arms, with "
                "labels spaced evenly among the pulls as in the paper's rule (2), before any "
                "bandit ran. Coverage is how often it held."
            ),
            Plot(
                "coverage",
                "Left: the worst cell of each inequality, with its exact 95% error bar and the "
                "nominal level dotted. Right: each cell's width ratio. Red undercovers.",
                lambda figure: plots.draw_inequalities(figure, gate.inequalities),
                (7.0, 4.0),
            ),
            gate.inequalities.summary(),
            Plot(
                "feedback",
                "The share of an arm's pulls that get a ground score under rule (2), inside the "
                "shaded envelope of Lemma 4.1.",
                lambda figure: plots.draw_feedback(figure.subplots(), self.instance),
                (7.0, 2.6),
            ),
            *([gate.summary()] if gate.checks else []),
        ]

    def _bounds_plot(self) -> list[Block]:
        study = self.run.study if self.run else None
        return [regret_picture(self.bounds, study)] if self.instance.gaps.any() else []


def coupled_report(
    instance: CoupledInstance, options: RunOptions, *, lower_is_better: bool = False
) -> CoupledReport:
    instance = mirror(instance) if lower_is_better else instance
    if any(isinstance(arm, MomentsArm) for arm in instance.arms):
        horizon = DEFAULT_HORIZON if options.horizon is None else options.horizon
        bounds = coupled_bounds(
            instance, horizon=horizon, delta=options.delta, own=options.own_bounds
        )
        return CoupledReport(instance, bounds, None, None)
    run = run_coupled(instance, options, thorough=True)
    return CoupledReport(
        instance, run.bounds, run, try_intervals(instance, options), lower_is_better
    )


def _arm_row(arm: Arm, correlation: float | None) -> tuple[Cell, ...]:
    means, sds = arm.moments[:2], np.sqrt(arm.moments[2:4])
    if isinstance(arm, PlainArm):
        return arm.name, means[0], None, sds[0], None, None
    return arm.name, *means, *sds, correlation


def _curves(run: CoupledRun) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        plots.draw_regret(axes, run.study)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    caption = (
        f"Mean regret of {run.study.runs:,} runs, with a band of two standard errors; seed "
        f"{run.study.seed}. Dashed lines are heuristics."
    )
    return Plot("regret", caption, draw)


def _legend(run: CoupledRun) -> Bullets:
    algorithms = (result.definition for result in run.study.results)
    return Bullets([f"{a.name}: {a.description or 'your own algorithm'}." for a in algorithms])
