"""What the commands that check a user's own experiment share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from cuinference.cli.options import AsJson, EngineOptions, SeedOption, Timeout, count
from cuinference.cli.output import show

if TYPE_CHECKING:
    from validation.coverage.results import Coverage
    from validation.coverage.size_results import Size

AtLeast = Annotated[float | None, Option(help="The coverage to demand. Default: --confidence.")]
MaxRuns = Annotated[
    int, Option(metavar="COUNT", parser=count, help="Give up after this many runs in a case.")
]

EXIT_STATUS: dict[str | None, int] = {"undercovers": 1, "exceeds": 1, "inconclusive": 3}


@dataclass(frozen=True)
class GridOptions:
    grid: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUES",
            help="A parameter's values: n=10,30 or sd=1..4/7. Repeat to cross several. "
            "Or FILE.py:NAME, for a grid in Python.",
        ),
    ] = None
    runs: Annotated[
        int | None,
        Option(
            metavar="COUNT",
            parser=count,
            help="Runs in each case. Default: until the verdict is clear, or 2,000 in a study.",
        ),
    ] = None
    timeout: Timeout = None
    seed: SeedOption = 0

    def keywords(self, work: EngineOptions) -> dict[str, Any]:
        from validation.coverage.grid import parse_axes

        given = vars(self) | {"grid": parse_axes(self.grid or []), "engine": work.engine()}
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class VerdictOptions:
    tolerance: Annotated[
        float | None, Option(help="A pass means off by less than this. Default: 0.01 at 95% or 5%.")
    ] = None
    error_rate: Annotated[float, Option(help="The chance of a wrong verdict.")] = 0.001
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Save a plot as .png, .svg or .pdf.")
    ] = None
    as_json: AsJson = False

    def answer(self, kind: str, check: "Callable[..., Coverage | Size]") -> None:
        """Run the check and print it. Exit with 1 if it failed, and with 3 if it is undecided."""
        if self.plot:
            from validation.coverage.plots import check_plot_path, save_plot

            check_plot_path(self.plot)
        result = check(tolerance=self.tolerance, error_rate=self.error_rate)
        show(kind, result, as_json=self.as_json)
        if self.plot:
            save_plot(result.plot, self.plot)
        raise Exit(EXIT_STATUS.get(result.verdict, 0))
