"""What a coverage check found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cuinference.display import Brief, Cell, Code, Measured, Result, Summary
from cuinference.kinds import Guarantee
from validation.coverage.cells import CoverageCell, by_place, frame_row
from validation.coverage.replay import replay_steps, replay_text
from validation.verdicts import Verdict

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

COVERAGE = "the share of samples on which the interval holds the true value."
MORE_RUNS = "Allow more runs (--runs or --max-runs), or accept a larger shortfall (--tolerance)."
_CLAIMS: dict[Guarantee, str] = {
    "finite-sample": "It claims to cover at any sample size fixed beforehand.",
    "anytime": "It claims to cover however often you look.",
    "asymptotic": "It claims to cover only as the sample grows large.",
}


@dataclass(frozen=True)
class Coverage(Result):
    """The coverage of one procedure on a grid. `guarantee` is what the procedure claims."""

    procedure: str
    guarantee: Guarantee
    verdict: Verdict
    confidence_level: float
    nominal: float
    tolerance: float
    error_rate: float
    exact: bool
    anytime: bool
    seed: int
    cells: tuple[CoverageCell, ...]
    notes: tuple[str, ...]
    # What to say first, if no call gave an interval.
    total_failure: str | None = field(default=None, repr=False)
    made_by: str = field(default="check_coverage", repr=False)
    # Whether an interval came with no estimate, so that its midpoint stood in.
    by_midpoint: bool = field(default=False, repr=False)

    @property
    def worst(self) -> CoverageCell:
        """The cell of lowest coverage, among those that undercover if any does."""
        judged = (cell for cell in self.cells if cell.verdict)
        return min(judged, key=lambda cell: (cell.verdict != "undercovers", cell.coverage))

    def describe(self, cell: CoverageCell) -> str:
        """A cell's coverage in words."""
        bar = "exactly" if self.exact else f"{self._bar(cell)} in {cell.runs:,} runs"
        return f"{self._rounded(cell.coverage)} {bar}{cell.where}"

    def replay(self) -> str:
        """The lines that run the worst cell again, on the same samples."""
        cell = self.worst
        return replay_text(self.made_by, cell.replay, cell.replay_command) if cell.replay else ""

    def brief(self) -> Brief:
        terms = {"coverage": COVERAGE}
        if not self.exact:
            terms["run"] = "one sample and its interval."
            terms["error bar"] = "a 95% confidence interval for the coverage itself."
        if any(cell.failures for cell in self.cells):
            terms["failure"] = "a call that gave no interval. It counts as a miss."
        return Brief([self.total_failure or self._answer()], self._next_steps(), terms)

    def _answer(self) -> str:
        level, several = f"{100 * self.nominal:.12g}%", len(self.cells) > 1
        holds = "its intervals hold the truth" + " at every look" * self.anytime
        nearly = "" if self.exact else f", or fall short by less than {self.tolerance:.6g}"
        name, cases = self.procedure, " in every case tried" * several
        found = {
            "covers": f"{name} covers{cases}: {holds} at least {level} of the time{nearly}.",
            "undercovers": f"{name} undercovers: {holds} less than {level} of the time.",
            "inconclusive": f"It is undecided whether {name} covers: these runs do not show "
            f"whether {holds} {level} of the time.",
        }[self.verdict]
        figure = f"Its {'lowest ' * several}coverage is {self.describe(self.worst)}."
        return " ".join(filter(None, [found, figure, _CLAIMS.get(self.guarantee)]))

    def _next_steps(self) -> list[str | Code]:
        worst = self.worst
        if self.verdict == "undercovers":
            mend = "Mend the failure above." if self.total_failure else self._diagnosis(worst)
            return [mend, *replay_steps(self.made_by, worst.replay, worst.replay_command)]
        if self.verdict == "inconclusive":
            return [MORE_RUNS if worst.replay else "Save more runs, or raise --tolerance."]
        if worst.on_grid:
            return ["This says nothing of other conditions, so try the hardest that you expect."]
        return [
            "This says nothing of other data. --search hunts for data on which it fails, and "
            "--certify bounds its coverage over a whole range."
        ]

    def _diagnosis(self, cell: CoverageCell) -> str:
        if cell.failure_rate > cell.too_high + cell.too_low:
            return "Most misses in the worst case are failures, so mend those first."
        return "Widen the interval, or do not rely on it for such data."

    def summary(self) -> Summary:
        kind = "Anytime coverage" if self.anytime else "Coverage"
        columns = ["coverage", "error bar", "runs", "failures", "verdict"]
        rows: list[tuple[CoverageCell, list[Cell]]] = [
            (c, [self._rounded(c.coverage), self._bar(c), c.runs, c.failures, c.verdict])
            for c in self.cells
        ]
        if self.exact:
            kind, columns[1:3] = f"Exact {kind.lower()}", ["samples"]
            rows = [(cell, row[:1] + row[2:]) for cell, row in rows]
        return by_place(
            f"{kind} of {self.procedure} against {100 * self.nominal:.12g}%: {self.verdict}",
            columns,
            rows,
            self.notes,
        )

    def summaries(self) -> Sequence[Summary]:
        if self.total_failure:
            return [self.summary()]
        return [self.summary(), self._details(), *([self._timing()] if self.anytime else [])]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each cell, with a column for each parameter of the sources."""
        import pandas as pd

        hidden = ["missed_by"] if any(cell.part for cell in self.cells) else ["missed_by", "part"]
        return pd.DataFrame(
            {"procedure": self.procedure} | frame_row(c, hidden) for c in self.cells
        )

    def plot(self) -> "Figure":
        """Coverage across the grid, beside the worst cell's intervals or its misses over time."""
        from cuinference.plotting import styled_figure
        from validation.coverage.plots import OVERVIEW_SIZE, draw_overview

        with styled_figure(OVERVIEW_SIZE) as figure:
            draw_overview(figure, self)
        return figure

    def _details(self) -> Summary:
        def measured(value: float, error: float) -> Cell:
            certain = self.exact or not 1e-7 * abs(value) <= error < math.inf
            return value if certain else Measured(value, error)

        def spare_width(cell: CoverageCell) -> str | None:
            if not math.isfinite(cell.slack):
                return None
            ends = (f"{end:z.0%}".replace("inf%", "∞") for end in (cell.slack_low, cell.slack_high))
            return f"{cell.slack:z.0%}" + ("" if self.exact else f" [{', '.join(ends)}]")

        bias = "bias of the midpoint" if self.by_midpoint else "bias"
        centre = "the midpoint, where no estimate is given," if self.by_midpoint else "the estimate"
        return by_place(
            "Misses, width and bias",
            ["too high", "too low", "mean width", bias, "spare width"],
            [
                (
                    c,
                    [
                        *(c.too_high, c.too_low),
                        measured(c.mean_width, c.mean_width_error),
                        measured(c.bias, c.bias_error),
                        spare_width(c),
                    ],
                )
                for c in self.cells
            ],
            [
                "Too high, too low: how often the whole interval lay on that side of the truth.",
                f"Bias: how far {centre} lies above the truth on average."
                + ("" if self.exact else " ± is a standard error."),
                "Spare width: the share by which the interval could shrink and still cover. Below "
                "0, it has to grow by that share.",
            ],
        )

    def _timing(self) -> Summary:
        worst = self.worst
        marks = list(worst.missed_by.items())
        shown = marks[:: -max(1, math.ceil(len(marks) / 8))][::-1]
        return Summary(
            f"When the misses happen, on {worst.source}",
            ["by n", "chance of a miss so far"],
            [
                [n, p if self.exact else Measured(p, math.sqrt(p * (1 - p) / worst.runs))]
                for n, p in shown
            ],
        )

    def _rounded(self, coverage: float) -> str:
        digits = max(6 if self.exact else 4, 2 - math.floor(math.log10(1 - self.nominal)))
        return f"{coverage:.{digits}f}"

    def _bar(self, cell: CoverageCell) -> str:
        return f"[{self._rounded(cell.coverage_low)}, {self._rounded(cell.coverage_high)}]"
