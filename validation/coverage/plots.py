"""Pictures of coverage. Each `draw_` function fills the axes that it is given."""

import io
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from cuinference.errors import InputError
from cuinference.kinds import Floats
from cuinference.plotting import BLUE, COLOURS, GREY, RED, label, styled_figure
from cuinference.storage import read_bytes, write_atomically
from validation.coverage.cells import CoverageCell, Place, spelled
from validation.verdicts import clopper_pearson

OVERVIEW_SIZE = (9.0, 3.6)
_STAMP = "cuinference coverage"
_MOST_IN_A_LEGEND = 8
_MOST_OVER_THE_LINES = 4
_MARKERS = "os^Dv<>P"


class Grid(Protocol):
    """What is drawn of a check's result."""

    @property
    def procedure(self) -> str: ...
    @property
    def nominal(self) -> float: ...
    @property
    def exact(self) -> bool: ...
    @property
    def anytime(self) -> bool: ...
    @property
    def cells(self) -> Sequence[CoverageCell]: ...
    @property
    def worst(self) -> CoverageCell: ...


class Mark(NamedTuple):
    """A figure with its error bar. Marks of one `line` are joined, if their places allow."""

    line: str
    place: Place
    value: float
    low: float
    high: float


def plot_comparison(*results: Grid) -> Figure:
    """Several procedures side by side: their coverage, and the width that it costs."""
    if not results:
        raise InputError("Give at least one result of check_coverage.")
    with styled_figure(OVERVIEW_SIZE) as figure:
        left, right = figure.subplots(1, 2)
        draw_coverage(left, *results)
        draw_width(right, *results)
    return figure


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"A plot is saved as .png, .svg or .pdf, not as {path}.")
    if path.exists() and _STAMP.encode() not in read_bytes(path):
        raise InputError(f"{path} exists and is not a plot of ours. Choose another name.")


def save_plot(plot: Callable[[], Figure], path: Path) -> None:
    """For a command's --plot."""
    check_plot_path(path)
    drawn = io.BytesIO()
    with styled_figure():  # Some of the style applies only when saving.
        plot().savefig(drawn, format=path.suffix[1:].lower(), dpi=150, metadata={"Title": _STAMP})
    write_atomically(path, drawn.getvalue())
    print(f"Wrote {path}.", file=sys.stderr)


def draw_overview(figure: Figure, result: Grid) -> None:
    left, right = figure.subplots(1, 2)
    if result.anytime:
        draw_misses(right, result)
    elif result.exact:
        draw_width(right, result)
    else:
        draw_zip(right, result.worst)
    draw_coverage(left, result)


def draw_coverage(axes: Axes, *results: Grid, against: str | None = None) -> None:
    """Coverage and its error band against "n" or a parameter: by default, what varies most."""
    names = _distinct_names(results) if results[1:] else [""]
    marks = [
        [Mark(name, c, c.coverage, c.coverage_low, c.coverage_high) for c in result.cells]
        for name, result in zip(names, results, strict=True)
    ]
    draw_marks(axes, *marks, against=against)
    _mark_nominal(axes, results)
    axes.set(ylabel="coverage", title="" if results[1:] else label(results[0].procedure))


def draw_marks(axes: Axes, *groups: Sequence[Mark], against: str | None = None) -> None:
    """Figures across a grid. No line joins two groups."""
    places = [mark.place for group in groups for mark in group]
    against = against or most_varied(places)
    position, name_of = _placing(axes, places, against), _naming(places, against)
    lines: dict[tuple[int, str], list[list[float]]] = {}
    for index, group in enumerate(groups):
        for line, place, *figures in group:
            name = ", ".join(filter(None, [line, *name_of(place)]))
            lines.setdefault((index, name), []).append([position(place), *figures])
    for index, ((_, name), members) in enumerate(lines.items()):
        x, y, low, high = np.array(sorted(members, key=lambda member: member[0])).T
        colour = COLOURS[index % len(COLOURS)]
        if against == "source" or len(members) == 1:
            x = x + (against == "source") * 0.5 * ((index + 0.5) / len(lines) - 0.5)
            axes.errorbar(x, y, [y - low, high - y], fmt="o", color=colour, label=label(name))
        else:
            axes.plot(x, y, "o-" if len(x) < 25 else "-", color=colour, label=label(name))
            axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    if _MOST_OVER_THE_LINES < len(lines) <= _MOST_IN_A_LEGEND:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2, fontsize="small")
    elif 1 < len(lines) <= _MOST_IN_A_LEGEND:
        axes.legend()


def draw_width(axes: Axes, *results: Grid) -> None:
    """Each cell's coverage against its mean width. The best lie just above the line, and left."""
    for index, (name, result) in enumerate(zip(_distinct_names(results), results, strict=True)):
        rows = [
            [c.mean_width, c.coverage, c.coverage - c.coverage_low, c.coverage_high - c.coverage]
            for c in result.cells
            if math.isfinite(c.mean_width)
        ]
        width, coverage, *bars = np.reshape(rows, (-1, 4)).T
        marker = _MARKERS[index % len(_MARKERS)]
        axes.errorbar(width, coverage, bars, fmt=marker, alpha=0.8, label=label(name))
    _mark_nominal(axes, results)
    axes.set(xlabel="mean width", ylabel="coverage")
    if len(results) > 1:
        axes.legend()


def draw_zip(axes: Axes, cell: CoverageCell) -> None:
    """The first intervals drawn, ranked by distance from the truth, with the misses coloured."""
    varies = math.isnan(cell.truth)
    draw_intervals(axes, cell.examples, 0 if varies else cell.truth)
    axes.set(
        xlabel=f"interval{' − truth' * varies} (the line is the truth; misses are orange)",
        title=label(cell.label),
    )


def draw_intervals(axes: Axes, examples: Floats, truth: float) -> None:
    ends = examples[examples[:, 0] <= examples[:, 1]]
    missed = (ends[:, 0] > truth) | (ends[:, 1] < truth)
    seen = np.r_[ends[np.isfinite(ends)], truth]
    margin = 0.05 * (np.ptp(seen) or 1)
    limits = seen.min() - margin, seen.max() + margin
    low, high = np.clip(ends, *limits).T
    distance = np.abs((low + high) / 2 - truth) / np.maximum(high - low, 1e-9 * margin)
    order = np.lexsort((distance, missed))
    rank = 100 * np.arange(1, len(ends) + 1) / max(len(examples), 1)
    # An interval with no width still gets a visible mark.
    half = np.maximum(high - low, margin / 3) / 2
    middle = (low + high) / 2
    colours = [RED if miss else BLUE for miss in missed[order]]
    axes.hlines(rank, (middle - half)[order], (middle + half)[order], colours, linewidth=0.55)
    axes.axvline(truth, color="black", linewidth=0.8)
    axes.set(xlim=limits, ylim=(0, 101), ylabel=f"percentile among {len(examples)} runs")


def draw_misses(axes: Axes, result: Grid) -> None:
    """The chance of having missed by each sample size, on each source's longest path."""
    longest = max(cell.n or 0 for cell in result.cells)
    cells = [cell for cell in result.cells if cell.n == longest]
    for cell in cells:
        sizes, chances = list(cell.missed_by), list(cell.missed_by.values())
        (line,) = axes.plot(sizes, chances, "o-", markersize=2.5, label=label(cell.source))
        if not result.exact:
            band = [clopper_pearson(round(chance * cell.runs), cell.runs) for chance in chances]
            axes.fill_between(sizes, *np.transpose(band), color=line.get_color(), alpha=0.18, lw=0)
    axes.axhline(1 - result.nominal, color=GREY, linestyle="--", linewidth=1)
    axes.set(xlabel="n", ylabel="chance of a miss so far", ylim=(0, None))
    _log_scale(axes)
    if 1 < len(cells) <= _MOST_IN_A_LEGEND:
        axes.legend()


def draw_p_values(axes: Axes, place: Place, histogram: Sequence[int]) -> None:
    """The share of p-values in each bin, over a band in which 95% of uniform ones would lie."""
    from scipy.stats import binom

    runs, width = max(sum(histogram), 1), 1 / len(histogram)
    starts, shares = width * np.arange(len(histogram)), np.divide(histogram, runs)
    axes.bar(starts, shares, width, align="edge", color=BLUE, edgecolor="white", linewidth=0.5)
    axes.axhspan(*np.divide(binom.interval(0.95, runs, width), runs), color=GREY, alpha=0.3, lw=0)
    axes.axhline(width, color=GREY, linestyle="--", linewidth=1)
    axes.set(
        xlim=(0, 1),
        xlabel="p-value (if uniform, 95% of bars end in the band)",
        ylabel=f"share of {sum(histogram):,} p-values",
        title=label(place.label),
    )


def most_varied(places: Sequence[Place]) -> str:
    """The number that takes most values, or else "source"."""
    counts = {}
    for name in ("n", *places[0].parameters):
        values = {_value(place, name) for place in places}
        if all(isinstance(v, Real) and not isinstance(v, bool) for v in values):
            counts[name] = len(values)
    return max(counts, key=counts.__getitem__) if max([1, *counts.values()]) > 1 else "source"


def _distinct_names(results: Sequence[Grid]) -> list[str]:
    """Procedures that share a name, as all lambdas do, are told apart by their place."""
    names = [result.procedure for result in results]
    return [f"{n} ({place})" if names.count(n) > 1 else n for place, n in enumerate(names, 1)]


def _value(place: Place, name: str) -> Any:
    return place.n if name == "n" and not place.on_grid else place.parameters.get(name)


def _placing(axes: Axes, places: Sequence[Place], against: str) -> Callable[[Place], float]:
    """Set up the horizontal axis, and give the position of a place on it."""
    if against == "source":
        names = list(dict.fromkeys(place.source for place in places))
        tilted = len(names) > 3
        axes.set_xticks(range(len(names)), [label(name) for name in names])
        axes.tick_params("x", labelrotation=30 * tilted)
        axes.set_xlim(-0.5, len(names) - 0.5)
        return lambda place: names.index(place.source)
    axes.set_xlabel(label(against))
    values = [_value(place, against) for place in places]
    if None in values:
        raise InputError(f"Not every source has a parameter {against!r}. Plot against 'n'.")
    if all(isinstance(value, int) for value in values):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        if max(values) > 20 * min(values) > 0:
            _log_scale(axes)
    return lambda place: _value(place, against)


def _naming(places: Sequence[Place], against: str) -> Callable[[Place], list[str | None]]:
    """What tells a place's line from the others."""

    def varies(values: Iterable[object]) -> bool:
        return len(set(values)) > 1

    if against == "n" and not places[0].on_grid:
        by_source = varies(place.source for place in places)
        return lambda place: [place.source * by_source]
    others = dict.fromkeys(name for p in places for name in p.parameters if against != "source")
    names = [
        name
        for name in ({} if places[0].on_grid else {"n": None}) | others
        if name != against and varies(_value(place, name) for place in places)
    ]
    return lambda place: [place.part, *(spelled(name, _value(place, name)) for name in names)]


def _mark_nominal(axes: Axes, results: Sequence[Grid]) -> None:
    for nominal in {result.nominal for result in results}:
        axes.axhline(nominal, color=GREY, linestyle="--", linewidth=1)


def _log_scale(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
