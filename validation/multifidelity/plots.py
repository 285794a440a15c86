"""Plots of the multi-fidelity studies."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cuinference.multifidelity.algorithms import ALGORITHMS
from cuinference.plotting import COLOURS, GREY
from validation.multifidelity.study import CostStudy
from validation.multifidelity.tightness import SWEEPS, Tightness, TightnessPoint


def draw_costs(axes: Axes, study: CostStudy) -> None:
    """Each algorithm's mean cost with two standard errors, and its upper bound."""
    for row, result in enumerate(study.results):
        colour = COLOURS[result.definition.colour]
        axes.errorbar(result.mean_cost, row, xerr=2 * result.standard_error, fmt="o", color=colour)
        if result.cost_upper:
            axes.plot([result.mean_cost, result.cost_upper], [row, row], ":", color=colour)
            axes.plot(result.cost_upper, row, "|", color=colour, markersize=9)
    axes.set_yticks(range(len(study.results)), [result.algorithm for result in study.results])
    axes.set(xlabel="Cost", ylim=(len(study.results) - 0.5, -0.5))
    if all(result.mean_cost > 0 for result in study.results):
        axes.set_xscale("log")


def draw_tightness(figure: Figure, study: Tightness) -> None:
    """A panel a sweep: both lower bounds, measured costs, and upper bounds dotted."""
    sweeps = list(dict.fromkeys(point.sweep for point in study.points))
    panels = np.ravel(figure.subplots(-(-len(sweeps) // 2), 2))
    for axes, sweep in zip(panels, sweeps, strict=False):
        _draw_sweep(axes, [point for point in study.points if point.sweep == sweep])
    shown = {result.algorithm for point in study.points for result in point.results}
    handles = [
        Line2D([], [], color=COLOURS[algorithm.colour], marker="o", label=name)
        for name, algorithm in ALGORITHMS.items()
        if name in shown
    ]
    handles += [
        Line2D([], [], color=GREY, linestyle=":", label="upper bounds"),
        Line2D([], [], color="black", label="tight lower bound"),
        Line2D([], [], color=GREY, linestyle="--", label="Theorem 1"),
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=4)


def _draw_sweep(axes: Axes, points: list[TightnessPoint]) -> None:
    sweep = points[0].sweep
    values = np.array([point.value for point in points])
    places = -np.log(values) if sweep == "delta" else values
    loose = np.array([point.cost_lower_theorem_1 or np.nan for point in points])
    tight = np.array([point.cost_lower_tight or np.nan for point in points])
    axes.loglog(places, loose, "--", color=GREY)
    axes.plot(places, tight, color="black")
    axes.fill_between(places, loose, tight, color=GREY, alpha=0.15, linewidth=0)
    for name, algorithm in ALGORITHMS.items():
        colour = COLOURS[algorithm.colour]
        found = [
            (place, result.mean_cost, 2 * result.standard_error, result.cost_upper or np.nan)
            for place, point in zip(places, points, strict=True)
            for result in point.results
            if result.algorithm == name
        ]
        if found:
            at, costs, errors, upper = np.array(found).T
            axes.errorbar(at, costs, errors, fmt="o-", color=colour, linewidth=1, markersize=3)
            axes.plot(at, upper, ":", color=colour, linewidth=1)
    axes.set_xticks(places, [f"{value:.3g}" for value in values])
    axes.set_xticks([], minor=True)
    axes.set(xlabel=SWEEPS[sweep], ylabel="Cost")


def draw_looseness(axes: Axes, study: Tightness) -> None:
    """How far below C* Theorem 1 falls on two arms."""
    axes.axvspan(0.5, 1, color=GREY, alpha=0.12, linewidth=0)
    for curve in study.two_arms:
        name = f"cost ratio {curve.cost_ratio:,.0f}"
        axes.semilogy(curve.bias_shares, curve.ratios, "o-", markersize=3, label=name)
    axes.set(xlabel="Cheap fidelity's bias bound ÷ gap", ylabel="C* ÷ L")
    axes.set_ylim(bottom=1)
    axes.legend(loc="upper left")
