"""What a check of a test found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from cuinference.display import Brief, Cell, Code, Result, Summary, listed
from validation.coverage.cells import Place, by_place, frame_row
from validation.coverage.replay import replay_steps, replay_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SizeVerdict: TypeAlias = Literal["holds", "exceeds", "inconclusive"]

BINS = 20


@dataclass(frozen=True)
class SizeCell(Place):
    """One point at one level. The rate is the size if the point is `null`, and else the power.

    `histogram` counts the p-values in equal bins, each of which holds its upper end.
    """

    level: float
    null: bool
    runs: int
    rejection_rate: float
    rejection_low: float
    rejection_high: float
    verdict: SizeVerdict | None
    failures: int
    histogram: tuple[int, ...]
    replay: str
    replay_command: str | None


@dataclass(frozen=True)
class Size(Result):
    """The size and the power of one test on a grid. With no null point there is no verdict."""

    procedure: str
    verdict: SizeVerdict | None
    levels: tuple[float, ...]
    error_rate: float
    seed: int
    cells: tuple[SizeCell, ...]
    notes: tuple[str, ...]

    @property
    def worst(self) -> SizeCell:
        """The null cell that rejects most for its level, among those that exceed it if any does."""
        return max(
            self.cells, key=lambda c: (c.verdict == "exceeds", c.null, c.rejection_rate / c.level)
        )

    def describe(self, cell: SizeCell) -> str:
        """A cell's rate of rejection in words."""
        rate, bar = _rounded(cell)
        return f"{rate} {bar} in {cell.runs:,} runs at the level {cell.level:g}{cell.where}"

    def replay(self) -> str:
        """The lines that run the worst cell again, on the same samples."""
        return replay_text("check_test", self.worst.replay, self.worst.replay_command)

    def brief(self) -> Brief:
        name, worst = self.procedure, self.worst
        nulls, others = ([c for c in self.cells if c.null == null] for null in (True, False))
        alarms = "when the null is true, it rejects"
        answer = {
            "holds": f"{name} holds its level: {alarms} no more often than it may, or more "
            "often by less than the tolerance.",
            "exceeds": f"{name} exceeds its level: {alarms} more often than it may.",
            "inconclusive": f"It is undecided whether {name} holds its level: these runs do not "
            "show whether it raises too many false alarms.",
            None: f"No point of the grid is null, so only the power of {name} was measured.",
        }[self.verdict]
        terms = {"level": "the test rejects when its p-value is at most this."}
        if nulls:
            answer += f" Its size{', at worst,' * bool(nulls[1:])} is {self.describe(worst)}."
            terms["size"] = "how often it rejects when the null is true: its false alarms."
        if others:
            best = max(others, key=lambda cell: cell.rejection_rate)
            answer += f" Its {'greatest ' * bool(others[1:])}power is {self.describe(best)}."
            terms["power"] = "how often it rejects when the null is false."
        if any(cell.failures for cell in self.cells):
            terms["failure"] = "a call that gave no p-value."
        return Brief([answer], self._next_steps(), terms)

    def _next_steps(self) -> list[str | Code]:
        worst = self.worst
        if self.verdict == "exceeds":
            replay = replay_steps("check_test", worst.replay, worst.replay_command)
            return ["Do not trust its p-values on such data.", *replay]
        if self.verdict == "inconclusive":
            mend = ["Mend its failures, which may hide rejections."]
            more = "Allow more runs (--runs or --max-runs), or accept more excess (--tolerance)."
            return [*mend * any(cell.failures for cell in self.cells if cell.null), more]
        if self.verdict is None:
            return ["To check its size, add a point at which the null is true."]
        return ["This says nothing of other conditions, so try the hardest that you expect."]

    def summary(self) -> Summary:
        return self.summaries()[0]

    def summaries(self) -> Sequence[Summary]:
        at = f"{self.procedure} at {listed(f'{100 * level:.12g}%' for level in self.levels)}"
        tables: list[Summary] = []
        for null in sorted({cell.null for cell in self.cells}, reverse=True):
            title = f"Size of {at}: {self.verdict}" if null else f"Power of {at}"
            columns = ["level", "size" if null else "power", "error bar", "runs", "failures"]
            rows: list[tuple[Place, list[Cell]]] = [
                (c, [c.level, *_rounded(c), c.runs, c.failures, *[c.verdict] * null])
                for c in self.cells
                if c.null == null
            ]
            notes = () if tables else self.notes
            tables.append(by_place(title, columns + ["verdict"] * null, rows, notes))
        return tables

    def to_frame(self) -> "pd.DataFrame":
        """A row for each point and level, with a column for each parameter."""
        import pandas as pd

        hidden = "part", "histogram"
        return pd.DataFrame(
            {"procedure": self.procedure} | frame_row(c, hidden) for c in self.cells
        )

    def plot(self) -> "Figure":
        """The rate of rejection across the grid, beside the p-values of the worst cell."""
        from cuinference.plotting import GREY, label, styled_figure
        from validation.coverage.plots import OVERVIEW_SIZE, Mark, draw_marks, draw_p_values

        marks = [
            Mark(name, c, c.rejection_rate, c.rejection_low, c.rejection_high)
            for c in self.cells
            for name in [f"level {c.level:g}" if self.levels[1:] else ""]
        ]
        with styled_figure(OVERVIEW_SIZE) as figure:
            left, right = figure.subplots(1, 2)
            draw_marks(left, marks)
            for level in self.levels:
                left.axhline(level, color=GREY, linestyle="--", linewidth=1)
            left.set(ylabel="rate of rejection", ylim=(0, None), title=label(self.procedure))
            draw_p_values(right, self.worst, self.worst.histogram)
        return figure


def _rounded(cell: SizeCell) -> tuple[str, str]:
    digits = max(4, 2 - math.floor(math.log10(cell.level)))
    rate, low, high = (
        f"{x:.{digits}f}" for x in (cell.rejection_rate, cell.rejection_low, cell.rejection_high)
    )
    return rate, f"[{low}, {high}]"
