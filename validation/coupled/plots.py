"""Plots of the coupled model's checks and simulations."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from cuinference.coupled.feedback import ground_count
from cuinference.coupled.instance import CoupledInstance
from cuinference.plotting import BLUE, COLOURS, GREY, RED, SPARE_COLOURS, label
from validation.coupled.coverage import InequalityCoverage
from validation.coupled.inequalities import INEQUALITIES
from validation.coupled.regret import RegretStudy


def algorithm_colours(study: RegretStudy) -> dict[str, str]:
    """An algorithm without a colour of its own gets one that no other here has."""
    algorithms = [result.definition for result in study.results]
    own = {a.name: COLOURS[a.colour % len(COLOURS)] for a in algorithms if a.colour is not None}
    free = itertools.cycle([c for c in (*COLOURS, *SPARE_COLOURS) if c not in own.values()])
    return {a.name: own.get(a.name) or next(free) for a in algorithms}


def draw_regret(axes: Axes, study: RegretStudy) -> None:
    """Mean regret with a band of two standard errors. Heuristics are dashed."""
    rounds, colours = np.append(0, study.rounds), algorithm_colours(study)
    for result in sorted(study.results, key=lambda result: -result.mean_regret):
        curve, band = np.append(0, result.curve), np.append(0, 2 * result.curve_error)
        colour = colours[result.algorithm]
        style = "--" if result.guarantee == "none" else "-"
        axes.plot(rounds, curve, style, color=colour, label=label(result.algorithm))
        axes.fill_between(rounds, curve - band, curve + band, color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel="Round", ylabel="Regret", xlim=(0, study.horizon))
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def draw_inequalities(figure: Figure, coverage: InequalityCoverage) -> None:
    """Each inequality's worst coverage with its error bar, and the width ratio of all its cells."""
    left, right = figure.subplots(1, 2, sharey=True)
    groups = coverage.by_inequality()
    for row, cells in enumerate(groups.values()):
        worst = min(cells, key=lambda cell: cell.coverage)
        colour = RED if worst.verdict == "undercovers" else BLUE
        left.plot([worst.coverage_low, worst.coverage_high], [row, row], color=colour)
        left.plot(worst.coverage, row, "o", color=colour)
        ratios = [cell.width_ratio.value for cell in cells if 0 < cell.width_ratio.value < np.inf]
        right.plot(ratios, [row] * len(ratios), "o", color=colour, alpha=0.4, markeredgewidth=0)
    left.axvline(1 - coverage.delta, color=GREY, linestyle=":")
    right.axvline(1, color=GREY, linestyle=":")
    left.set_yticks(range(len(groups)), [INEQUALITIES[name].title for name in groups])
    left.invert_yaxis()
    left.set_xlabel("Worst coverage")
    right.set(xlabel="Width ratio: radius ÷ radius needed", xscale="log")
    right.xaxis.set_major_formatter("{x:g}")


def draw_feedback(axes: Axes, instance: CoupledInstance) -> None:
    """The share of an arm's pulls that are paired, inside the envelope of Lemma 4.1."""
    fractions = sorted({arm.ground_fraction for arm in instance.arms})[: len(COLOURS)]
    pulls = np.arange(1, min(round(12 / fractions[0]), 5000) + 1)
    for fraction, colour in zip(fractions, COLOURS, strict=False):
        floor = float(fraction) * (1 - 1 / pulls)
        axes.fill_between(pulls, floor, floor + 1 / pulls, color=colour, alpha=0.18, linewidth=0)
        share = ground_count(pulls, fraction) / pulls
        axes.plot(pulls, share, color=colour, label=f"α = {float(fraction):.3g}")
        axes.axhline(float(fraction), color=GREY, linestyle=":", linewidth=1)
    axes.set(xlabel="Pulls of the arm", ylabel="Share with a ground score", xlim=(1, pulls[-1]))
    axes.set_ylim(0, min(3 * float(fractions[-1]), 1.02))
    axes.legend()
