"""Regret in one picture: the lower rate, what was measured, upper bounds and the trivial one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from cuinference.coupled.arms import MomentsArm
from cuinference.coupled.registry import ALGORITHMS
from cuinference.plotting import GREY, label
from theory.coupled.bounds import CoupledBounds
from theory.coupled.lower_bound import least_pulls
from theory.coupled.problem import LONGEST_HORIZON
from theory.curves import draw_curves
from theory.families import families, tightest
from validation.coupled.plots import algorithm_colours
from validation.coupled.regret import RegretStudy
from validation.coupled.run import proved_bound, run_coupled
from validation.documents.model import Plot
from validation.options import RunOptions

_MOST_ROUNDS = 10**7  # Of a run that was asked for only by asking for a picture.


def measured_regret(bounds: CoupledBounds, options: RunOptions) -> tuple[Plot, Sequence[str]]:
    """Check and run the algorithms that the bounds cover. Gives the picture, and any failures."""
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
        kinds = {name: groups[name][0] for name in curves}
        draw_curves(axes, horizons.tolist(), curves, kinds, ALGORITHMS)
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
        f"Points are the mean regret of {study.runs:,} runs, with two standard errors; seed "
        f"{study.seed}."
        if study
        else f"Nothing was measured: that takes arms to draw from, and at most {_MOST_ROUNDS:,} "
        "rounds.",
    ]
    return Plot("bounds", " ".join(caption), draw, (7.0, 3.4))
