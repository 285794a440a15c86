from functools import partial
from typing import Annotated, cast

from typer import Option

from cuinference.cli.gates import EXITS, By, exit_by_verdict
from cuinference.cli.table_options import (
    Anytime,
    OrderOption,
    StudyOptions,
    TableArgument,
    TableOptions,
)


def interval(
    table: TableArgument,
    above: Annotated[
        float | None, Option(metavar="X", help=f"Gate: is every mean above X? {EXITS}")
    ] = None,
    below: Annotated[
        float | None, Option(metavar="X", help="Gate: is every mean below X? With --above, both.")
    ] = None,
    by: By = None,
    alternative: Annotated[
        str, Option(help="two-sided, greater (a lower bound alone) or less (an upper bound).")
    ] = "two-sided",
    anytime: Anytime = False,
    order: OrderOption = None,
    *,
    study: StudyOptions,
    options: TableOptions,
) -> None:
    """An interval for each arm's mean score, or a gate on it: pass, fail or undecided."""
    from cuinference.decisions.by_arm import arm_intervals
    from cuinference.kinds import Alternative

    work = partial(
        arm_intervals,
        alternative=cast(Alternative, alternative),
        anytime=anytime,
        order=order,
        above=above,
        below=below,
    )
    exit_by_verdict(study.run("interval", work, table, options, by))
