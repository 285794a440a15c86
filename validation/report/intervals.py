"""The report's section on our own intervals, tried on a coupled instance beside PPI++."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cuinference.coupled.feedback import ground_schedule
from cuinference.coupled.instance import CoupledInstance
from cuinference.display import Measured, Summary, number, plain_text
from cuinference.errors import PremiseWarning
from cuinference.intervals.mean import Interval, mean_interval
from cuinference.plotting import BLUE, GREY, RED, label
from validation.coverage import check_coverage
from validation.coverage.results import Coverage
from validation.documents.model import Block, Paragraph, Plot
from validation.engine import random_stream
from validation.options import RunOptions

_LABELS, _RUNS = 100, 400
_MOST_ARMS, _MOST_ROWS = 6, 5000
_SHOWN_AS = {"clt": "PPI++"}


@dataclass(frozen=True)
class IntervalTrial:
    """`sample` has each arm's intervals on one draw. `coverage` is by method, over many."""

    means: dict[str, float]
    sample: dict[str, dict[str, Interval]]
    coverage: dict[str, Coverage]

    @property
    def failures(self) -> list[str]:
        return [
            f"{method} undercovers: {result.describe(result.worst)}."
            for method, result in self.coverage.items()
            if result.verdict == "undercovers" and result.guarantee != "asymptotic"
        ]

    def blocks(self) -> list[Block]:
        opening = (
            "Here the true averages are known, so an interval can be checked against them. "
            "Betting, the method used when there is a judge, has a guarantee. PPI++ (clt), the "
            "usual interval from prediction-powered inference, is only approximate."
        ) + f" The {_MOST_ARMS} best arms are shown." * (len(self.means) == _MOST_ARMS)
        height = 0.9 + 0.35 * len(self.means)
        caption = "95% intervals on one draw. Each may miss the true mean one time in twenty."
        plot = Plot("sample-intervals", caption, self._draw, (7.0, height))
        return [Paragraph(opening), self._one_draw(), plot, *self._many_draws()]

    def _one_draw(self) -> Summary:
        rows = [
            (
                name,
                self.means[name],
                one.n_ground,
                one.low,
                one.high,
                max(round(one.extra_labels or 0), 0),
            )
            for name, one in ((name, by["betting"]) for name, by in self.sample.items())
        ]
        columns = ("Arm", "True mean", "Labels", "Low", "High", "Judge's worth in labels")
        note = "The judge's worth is about how many more labels would do as well without it."
        return Summary("95% betting intervals on one draw", columns, rows, [note])

    def _many_draws(self) -> list[Summary]:
        """PPI++'s coverage stands once: beside the inequalities, which try more sizes."""
        if not self.coverage:
            return []
        rows = [
            (
                method,
                result.worst.coverage,
                f"{number(result.worst.coverage_low)} to {number(result.worst.coverage_high)}",
                _widest(result),
                "undercovers" if result.verdict == "undercovers" else "no fault found",
            )
            for method, result in self.coverage.items()
            if result.guarantee != "asymptotic"
        ]
        first = self.coverage["betting"]
        notes = [
            f"Coverage is how often the interval held the truth in {_RUNS} draws of "
            f"{first.worst.n} labels, with seed {first.seed}. Each figure is for its worst arm. "
            "betting-anytime covers only if it does so after every row.",
            "The guarantees rest on proofs. These draws only look for a fault in the code.",
            f"PPI++'s mean width is {plain_text(_widest(self.coverage['clt']))}. Its coverage is "
            "in the next section.",
        ]
        columns = ("Method", "Coverage", "Error bar", "Mean width", "Result")
        return [Summary("A check of the 95% intervals", columns, rows, notes)]

    def _draw(self, figure: Figure) -> None:
        axes, rows = figure.subplots(), np.arange(len(self.means))
        for shift, colour, name in ((-0.15, BLUE, "betting"), (0.15, RED, "clt")):
            lows, highs = np.array([(by[name].low, by[name].high) for by in self.sample.values()]).T
            axes.hlines(rows + shift, lows, highs, color=colour, label=_SHOWN_AS.get(name, name))
        axes.plot([*self.means.values()], rows, "|", color=GREY, markersize=16, label="true mean")
        axes.set_yticks(rows, map(label, self.means))
        axes.set(xlabel="Ground mean", ylim=(len(rows) - 0.5, -0.5))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _widest(result: Coverage) -> Measured:
    cell = max(result.cells, key=lambda cell: cell.mean_width)
    return Measured(cell.mean_width, cell.mean_width_error)


def try_intervals(instance: CoupledInstance, options: RunOptions) -> IntervalTrial:
    seed = options.seed
    arms = sorted(instance.arms, key=lambda arm: -arm.moments.ground_mean)[:_MOST_ARMS]
    labels = min(_LABELS, int(_MOST_ROWS * min(arm.ground_fraction for arm in arms)))
    sample = {}
    for position, arm in enumerate(arms):
        paired = ground_schedule(
            min(int(_LABELS / arm.ground_fraction), _MOST_ROWS), arm.ground_fraction
        )
        scores = arm.measure(random_stream(seed, "sample", position), paired)
        with warnings.catch_warnings(action="ignore", category=PremiseWarning):
            sample[arm.name] = {
                name: mean_interval(
                    *scores, value_range=instance.value_range, method=name, rng=seed
                )
                for name in ("betting", "clt")
            }
    sizes: dict[str, Any] = {"n": labels, "runs": _RUNS, "seed": seed, "engine": options.engine}
    coverage = {
        name: check_coverage(
            name, replace(instance, arms=tuple(arms)), anytime=name.endswith("anytime"), **sizes
        )
        for name in ("betting", "betting-anytime", "clt")
        if labels and not options.skip_checks
    }
    return IntervalTrial({arm.name: arm.moments.ground_mean for arm in arms}, sample, coverage)
