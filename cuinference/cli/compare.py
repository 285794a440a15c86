from functools import partial
from typing import Annotated

from typer import Option

from cuinference.cli.gates import EXITS, By, exit_by_verdict
from cuinference.cli.table_options import (
    Anytime,
    LowerIsBetter,
    OrderOption,
    StudyOptions,
    TableArgument,
    TableOptions,
)


def compare(
    table: TableArgument,
    baseline: Annotated[
        str | None, Option(metavar="ARM", help=f"Gate: does every other arm match ARM? {EXITS}")
    ] = None,
    tolerance: Annotated[
        float, Option(help="A shortfall from the best arm, or the baseline, that does not matter.")
    ] = 0.0,
    by: By = None,
    lower_is_better: LowerIsBetter = False,
    anytime: Anytime = False,
    order: OrderOption = None,
    *,
    study: StudyOptions,
    options: TableOptions,
) -> None:
    """Which arm is best, or a gate against a baseline: pass, fail or undecided."""
    from cuinference.decisions import comparison

    work = partial(
        comparison.compare,
        baseline=baseline,
        tolerance=tolerance,
        lower_is_better=lower_is_better,
        anytime=anytime,
        order=order,
    )
    exit_by_verdict(study.run("compare", work, table, options, by))
