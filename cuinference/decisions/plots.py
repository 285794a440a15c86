"""The plots of the results here. Importing this loads Matplotlib."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from cuinference.display import number
from cuinference.plotting import BLUE, GREY, RED, label

_LONGEST_NAME = 40


class Row(NamedTuple):
    """An interval to draw. One that is not `live` is grey."""

    name: str
    estimate: float
    low: float
    high: float
    live: bool


class Need(NamedTuple):
    """Labels to draw: those that exist, and those forecast with the judge and without."""

    name: str
    labelled: int
    labels: int
    standard_error: float
    without_judge: int


def draw_intervals(axes: Axes, rows: Sequence[Row], level: str) -> None:
    _draw_rows(axes, rows)
    axes.set_xlabel(f"Mean ground score, with its interval at {level}")


def draw_comparison(axes: Axes, rows: Sequence[Row], level: str) -> None:
    """Each arm's difference from the first."""
    axes.axvline(0, color="black", linewidth=0.6)
    _draw_rows(axes, rows)
    axes.plot([], "o-", color=BLUE, label="may be best")
    axes.plot([], "o-", color=GREY, label="ruled out")
    axes.set_xlabel(f"Mean minus that of {_short(rows[0].name)}: {level} for all pairs at once")
    _legend_above(axes)


def draw_differences(axes: Axes, rows: Sequence[Row], level: str) -> None:
    axes.axvline(0, color="black", linewidth=0.6)
    _draw_rows(axes, rows)
    axes.set_xlabel(f"Difference of means: {level} for all at once")


def draw_gate(
    axes: Axes, rows: Sequence[Row], verdicts: Sequence[str], limits: Sequence[float], what: str
) -> None:
    named = (r._replace(name=f"{r.name}: {v}") for r, v in zip(rows, verdicts, strict=True))
    _draw_rows(axes, list(named))
    for place, limit in enumerate(limits):
        axes.axvline(limit, color=RED, linestyle="--", label=None if place else "the limit")
    axes.set_xlabel(what)
    _legend_above(axes)


def draw_plan(axes: Axes, needs: Sequence[Need], half_width: float) -> None:
    names, labelled, labels, errors, plain = zip(*needs, strict=True)
    rows = np.arange(len(needs))
    axes.barh(rows, plain, 0.7, color="#d5d5d5", label="without the judge")
    axes.barh(rows, labels, 0.4, color=BLUE, xerr=errors, label="with the judge")
    axes.plot(labelled, rows, "D", color=RED, label="labelled so far")
    _name_rows(axes, names)
    axes.set_xlim(left=0)
    axes.set_xlabel(f"Labels for a half-width of {number(half_width)}, ± one standard error")
    _legend_above(axes)


def draw_chances(axes: Axes, labels: Sequence[int], chances: Sequence[float], aim: float) -> None:
    axes.plot(labels, chances, "o-", color=BLUE, label="forecast")
    axes.axhline(aim, color=RED, linestyle="--", label="asked for")
    axes.set(xlabel="Labels an arm", ylabel="Chance of a decision", xlim=(0, None), ylim=(0, 1.03))
    _legend_above(axes)


def draw_order(axes: Axes, labelled: Sequence[bool], checkpoints: Sequence[int]) -> None:
    axes.plot(np.cumsum([0, *labelled]), color=BLUE, label="labelled so far")
    axes.plot(checkpoints, checkpoints, "o", color=GREY, label="checkpoints")
    axes.set(xlabel="Position in the order", ylabel="Items labelled up to there")
    _legend_above(axes)


def _draw_rows(axes: Axes, rows: Sequence[Row]) -> None:
    for place, row in enumerate(rows):
        colour = BLUE if row.live else GREY
        axes.plot([row.low, row.high], [place, place], "|-", color=colour)
        axes.plot(row.estimate, place, "o", color=colour)
    _name_rows(axes, [row.name for row in rows])


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [_short(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def _short(name: str) -> str:
    half = _LONGEST_NAME // 2
    return label(name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}")


def _legend_above(axes: Axes) -> None:
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
