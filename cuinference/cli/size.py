from functools import partial
from typing import Annotated

from typer import Argument, Option

from cuinference.cli.checking import GridOptions, MaxRuns, VerdictOptions
from cuinference.cli.options import EngineOptions


def size(
    function: Annotated[
        str, Argument(metavar="FILE.py:FUNCTION", help="From (rng, **parameters) to a p-value.")
    ],
    *,
    options: GridOptions,
    level: Annotated[
        list[float] | None,
        Option(metavar="SHARE", help="The significance level. Repeatable. Default: 0.05."),
    ] = None,
    null: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUES",
            help="Where the null is true, such as effect=0. The rest shows power. Default: all.",
        ),
    ] = None,
    max_runs: MaxRuns = 100_000,
    verdict: VerdictOptions,
    work: EngineOptions,
) -> None:
    """Check a test's rate of false alarms, and measure its power.

    Exits with 1 if that rate is above the level, and with 3 if that is undecided.
    """
    from validation.coverage import check_test
    from validation.coverage.grid import parse_axes

    check = partial(
        check_test,
        function,
        level=level or 0.05,
        null=parse_axes(null or []),
        max_runs=max_runs,
        **options.keywords(work),
    )
    verdict.answer("size", check)
