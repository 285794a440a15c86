from functools import partial
from typing import Annotated

from typer import Argument, Option

from cuinference.cli.checking import AtLeast, GridOptions, MaxRuns, VerdictOptions
from cuinference.cli.options import Confidence, EngineOptions


def experiment(
    function: Annotated[
        str,
        Argument(
            metavar="FILE.py:FUNCTION", help="From (rng, **parameters) to (low, high, truth)."
        ),
    ],
    *,
    options: GridOptions,
    confidence: Confidence = 0.95,
    simultaneous: Annotated[
        bool, Option("--simultaneous", help="A run covers only if all of its intervals do.")
    ] = False,
    at_least: AtLeast = None,
    max_runs: MaxRuns = 100_000,
    verdict: VerdictOptions,
    work: EngineOptions,
) -> None:
    """Check an interval's coverage on data that your own function simulates.

    Exits with 1 if it undercovers, and with 3 if that is undecided.
    """
    from validation.coverage import check_experiment

    check = partial(
        check_experiment,
        function,
        confidence_level=confidence,
        simultaneous=simultaneous,
        at_least=at_least,
        max_runs=max_runs,
        **options.keywords(work),
    )
    verdict.answer("coverage", check)
