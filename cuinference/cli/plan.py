from functools import partial
from typing import Annotated

from typer import Option

from cuinference.cli.table_options import LowerIsBetter, StudyOptions, TableArgument, TableOptions


def plan(
    table: TableArgument,
    tolerance: Annotated[
        float | None, Option(help="Plan for `compare` to name an arm this close to the best.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="ARM", help="Plan for `compare --baseline` to pass or fail.")
    ] = None,
    chance: Annotated[float | None, Option(help="Of reaching that decision. Default: 0.8.")] = None,
    half_width: Annotated[
        float | None,
        Option(help="Or plan for intervals of ± this. Default: half of the widest now."),
    ] = None,
    ground_cost: Annotated[float | None, Option(help="The price of a label.")] = None,
    coarse_cost: Annotated[float | None, Option(help="The price of a coarse score.")] = None,
    differences: Annotated[
        bool, Option("--differences", help="Plan for `compare`: the leader against its rivals.")
    ] = False,
    anytime: Annotated[
        bool, Option("--anytime", help="Plan for the intervals of --anytime and --order.")
    ] = False,
    lower_is_better: LowerIsBetter = False,
    *,
    study: StudyOptions,
    options: TableOptions,
) -> None:
    """How many labels a decision or a precision will take, forecast from the first few."""
    from cuinference.decisions import planning

    work = partial(
        planning.plan,
        tolerance=tolerance,
        baseline=baseline,
        chance=chance,
        half_width=half_width,
        ground_cost=ground_cost,
        coarse_cost=coarse_cost,
        differences=differences,
        anytime=anytime,
        lower_is_better=lower_is_better,
    )
    study.run("plan", work, table, options)
