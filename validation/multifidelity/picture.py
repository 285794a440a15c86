"""Costs in one picture: lower bounds, what was measured, upper bounds and the trivial one."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from matplotlib.figure import Figure

from cuinference.plotting import GREY, label
from theory.bound import shared_notes
from theory.multifidelity.bounds import MultiFidelityBounds
from validation.documents.model import Plot
from validation.multifidelity.plots import draw_costs
from validation.multifidelity.study import CostStudy, run_study
from validation.options import RunOptions


def measured_costs(bounds: MultiFidelityBounds, options: RunOptions) -> tuple[Plot, Sequence[str]]:
    """Check and run the usual algorithms. Gives the picture, and any failures."""
    options = replace(options, delta=bounds.delta, epsilon=bounds.epsilon)
    study = run_study(bounds.problem.instance, options)
    return cost_picture(bounds, study), study.failures


def cost_picture(bounds: MultiFidelityBounds, study: CostStudy) -> Plot:
    """A row for each algorithm, crossed by the bounds that are about no single one."""
    lines = [
        (bound, value)
        for bound in bounds.definitions
        if (bound.kind in ("lower", "trivial") or bound.is_users)
        and (value := bound.at(bounds.problem))
    ]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        draw_costs(axes, study)
        styles = itertools.cycle(("-.", "-", ":", "--", (0, (6, 2, 1, 2, 1, 2))))
        for (bound, value), style in zip(lines, styles, strict=False):
            axes.axvline(value, color=GREY, linestyle=style, label=label(bound.heading))
        if lines:
            figure.legend(loc="outside upper center", ncols=2)

    caption = [
        f"Points are the mean cost of {study.runs:,} runs, with two standard errors; seed "
        f"{study.seed}.",
        "Each row's dotted line ends at that algorithm's upper bound. The trivial bound is that of "
        "se, which uses the exact fidelity alone.",
        *shared_notes(bound for bound, _ in lines if bound.kind == "lower"),
    ]
    if not bounds.problem.instance.is_gaussian:
        caption.append("This instance's noise is not Gaussian, so they do not bind its runs.")
    size = 7.0, 1.5 + 0.3 * len(study.results)
    return Plot("multi-fidelity-costs", " ".join(caption), draw, size)
