"""Bounds as curves."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cuinference.kinds import Floats
from cuinference.plotting import COLOURS, GREY, SPARE_COLOURS, label
from theory.bound import Bound

_MOST_MARKS = 30


def draw_curves(
    axes: Axes,
    values: Sequence[float],
    curves: Mapping[str, Sequence[float | None]],
    bounds: Mapping[str, Bound[Any]],
    algorithms: Mapping[str, Any],
) -> None:
    """A line for each curve, in its algorithm's colour. Values that have no bound are crossed."""
    order = np.argsort(values)
    xs = np.array(values, dtype=float)[order]
    heights = np.array(list(curves.values()), dtype=float).reshape(-1, len(xs))[:, order]
    colours = itertools.cycle(SPARE_COLOURS)
    for name, ys in zip(curves, heights, strict=True):
        bound = bounds[name]
        style: dict[str, Any] = (
            {"color": next(colours), "ls": "--"} if bound.is_users else _style(bound, algorithms)
        )
        axes.plot(xs, ys, marker="o" * (len(xs) <= _MOST_MARKS), ms=3, label=label(name), **style)
    if len(failed := xs[np.isnan(heights).all(axis=0)]):
        foot: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False}
        axes.plot(failed, 0 * failed, "x", color=GREY, label="an assumption fails", **foot)
    if _suits_log(xs):
        axes.set_xscale("log")
    if (heights > 0).any() and not (heights < 0).any():
        axes.set_yscale("log", nonpositive="mask")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _style(bound: Bound[Any], algorithms: Mapping[str, Any]) -> dict[str, Any]:
    if not bound.covers:
        return {"color": GREY, "ls": "-." if bound.kind == "lower" else ":"}
    place = algorithms[bound.covers[0]].colour
    return {"color": GREY if place is None else COLOURS[place % len(COLOURS)]}


def _suits_log(xs: Floats) -> bool:
    """Whether they are more evenly spread on a log scale."""
    if len(xs) < 3 or xs[0] <= 0:
        return False
    steps, ratios = np.diff(xs), np.diff(np.log(xs))
    return bool(ratios.max() / ratios.sum() < steps.max() / steps.sum())
