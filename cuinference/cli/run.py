from typer import Exit

from cuinference.cli.inputs import (
    BanditOptions,
    InputArgument,
    OwnBoundOptions,
    ProblemOptions,
    load_input,
)
from cuinference.cli.options import AsJson, EngineOptions
from cuinference.cli.output import show, stop_on
from cuinference.cli.table_options import TableOptions


def run(
    source: InputArgument,
    *,
    problem: ProblemOptions,
    options: BanditOptions,
    own: OwnBoundOptions,
    as_json: AsJson = False,
    table: TableOptions,
    work: EngineOptions,
) -> None:
    """Check the guarantees on an instance, then simulate the bandits that rest on them."""
    instance = load_input(source, table, problem.ground_fraction)
    from validation.bound_checks import undecided
    from validation.run import run_bandits

    result = run_bandits(
        instance, bounds=own.load(), engine=work.engine(), **options.keywords(problem)
    )
    show("run", result, as_json=as_json)
    stop_on(result.failures)
    if undecided(result.bound_checks):
        raise Exit(3)
