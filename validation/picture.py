"""One picture for each model: the lower bound, what was measured, upper bounds, the trivial one."""

import itertools
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from matplotlib.figure import Figure

from cuinference.coupled.arms import MomentsArm
from cuinference.coupled.registry import ALGORITHMS
from cuinference.plotting import GREY, label, styled_figure
from theory.bound import shared_notes
from theory.bounds.plots import draw_curves
from theory.coupled.bounds import CoupledBounds
from theory.coupled.lower_bound import least_pulls
from theory.coupled.problem import LONGEST_HORIZON
from theory.families import families, tightest
from theory.multifidelity.bounds import MultiFidelityBounds
from validation.coupled.plots import algorithm_colours
from validation.coupled.regret import RegretStudy
from validation.coupled.run import proved_bound, run_coupled
from validation.documents.model import Plot
from validation.multifidelity.plots import draw_costs
from validation.multifidelity.study import CostStudy, run_study
from validation.options import RunOptions

_MOST_ROUNDS = 10**7  # Of a run that was asked for only by asking for a picture.


def measured_picture(
    bounds: CoupledBounds | MultiFidelityBounds, options: RunOptions
) -> tuple[Plot, Sequence[str]]:
    """Check and run the algorithms that the bounds cover. Gives the picture, and any failures."""
    if isinstance(bounds, MultiFidelityBounds):
        options = replace(options, delta=bounds.delta, epsilon=bounds.epsilon)
        costs = run_study(bounds.problem.instance, options)
        return cost_picture(bounds, costs), costs.failures
    instance = bounds.problem.instance
    if any(isinstance(arm, MomentsArm) for arm in instance.arms) or bounds.horizon > _MOST_ROUNDS:
        return regret_picture(bounds, None), ()
    covered = [each for each in ALGORITHMS.values() if proved_bound(bounds, each) is not None]
    options = replace(options, algorithms=covered, horizon=bounds.horizon, delta=bounds.delta)
    run = run_coupled(instance, options)
    return regret_picture(bounds, run.study), run.failures


def regret_picture(bounds: CoupledBounds, study: RegretStudy | None) -> Plot:
    """The tightest bound of each family over horizons, and regret at the problem's own."""
    problem = bounds.problem
    span = max(problem.horizon // 100, 2), min(problem.horizon * 1000, LONGEST_HORIZON)
    horizons = np.geomspace(*span, 100)
    found = [
        {bound.id: bound.at(replace(problem, horizon=round(t))) for bound in bounds.definitions}
        for t in horizons
    ]
    groups = families(bounds.definitions)
    curves = {name: [tightest(group, at)[1] for at in found] for name, group in groups.items()}
    curves = {name: curve for name, curve in curves.items() if any(curve)}
    pulls = least_pulls(problem.instance)
    early = horizons[horizons < (0 if pulls is None else pulls.sum()) * np.log(horizons)]
    results = [each for each in study.results if each.guarantee != "none"] if study else []
    colours = algorithm_colours(study) if study else {}

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        draw_curves(axes, horizons.tolist(), curves, {name: groups[name][0] for name in curves})
        if len(early):
            text = "lower rate needs more\npulls than rounds"
            axes.axvspan(span[0], early[-1], color=GREY, alpha=0.1, linewidth=0, label=text)
        for each in results:
            point = problem.horizon, each.mean_regret, 2 * each.standard_error
            name = f"{label(each.algorithm)}, measured"
            axes.errorbar(*point, fmt="o", color=colours[each.algorithm], label=name)
        axes.set(xlabel="Horizon", ylabel="Expected regret", xscale="log", xlim=span)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    caption = [
        "A line named after an algorithm is its upper bound. The trivial bound holds for any.",
        "The lower rate is a limit for long runs, so an algorithm may lie below it here."
        if pulls is not None
        else "There is no lower rate: it needs arms with finitely many outcomes.",
        _measured(study, "regret")
        if study
        else f"Nothing was measured: that takes arms to draw from, and at most {_MOST_ROUNDS:,} "
        "rounds.",
    ]
    return Plot("bounds", " ".join(caption), draw, (7.0, 3.4))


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
        _measured(study, "cost"),
        "Each row's dotted line ends at that algorithm's upper bound. The trivial bound is that of "
        "se, which uses the exact fidelity alone.",
        *shared_notes(bound for bound, _ in lines if bound.kind == "lower"),
    ]
    if not bounds.problem.instance.is_gaussian:
        caption.append("This instance's noise is not Gaussian, so they do not bind its runs.")
    size = 7.0, 1.5 + 0.3 * len(study.results)
    return Plot("multi-fidelity-costs", " ".join(caption), draw, size)


def with_caption(picture: Plot) -> Figure:
    """For a file of its own, which must carry its seed and say what its lines are."""
    lines = textwrap.wrap(str(picture.caption), 125)
    width, height = picture.size
    with styled_figure((width, height + 0.13 * len(lines))) as figure:
        cast(Callable[[Figure], None], picture.draw)(figure)
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=7.5)
    return figure


def _measured(study: RegretStudy | CostStudy, measure: str) -> str:
    return (
        f"Points are the mean {measure} of {study.runs:,} runs, with two standard errors; seed "
        f"{study.seed}."
    )
