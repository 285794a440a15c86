"""What the results here share: each one plots."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cuinference.display import Result, Summary
from cuinference.intervals.wording import percent, worded
from cuinference.kinds import Guarantee

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Drawable(Result):
    """`summary` has JSON keys for headings, for CSV and DataFrames; `summaries` has words."""

    def summaries(self) -> Sequence[Summary]:
        return [worded(self.summary(), self.brief())]

    @abstractmethod
    def draw(self, axes: "Axes") -> None:
        """Draw on axes of your own."""

    def plot_size(self) -> tuple[float, float]:
        return 7.0, 3.2

    def plot(self) -> "Figure":
        from cuinference.plotting import styled_figure

        with styled_figure(self.plot_size()) as figure:
            self.draw(figure.subplots())
        return figure


def size_for_rows(rows: int) -> tuple[float, float]:
    """A figure with a line for each row."""
    return 7.0, min(1.3 + 0.26 * rows, 40.0)


def promise(level: float, guarantee: Guarantee) -> str:
    """The level, for a plot, which may travel without its notes."""
    return percent(level) + " (no guarantee)" * (guarantee == "none")


def which_way(lower_is_better: bool) -> str:
    return f"{'Lower' if lower_is_better else 'Higher'} is better."


def without_blank_groups(summary: Summary) -> Summary:
    """A table has a column `group` only if its items are in groups."""
    at = summary.columns.index("group")
    if summary.rows[0][at] is not None:
        return summary
    rows = [[*row[:at], *row[at + 1 :]] for row in summary.rows]
    return replace(summary, columns=[c for c in summary.columns if c != "group"], rows=rows)
