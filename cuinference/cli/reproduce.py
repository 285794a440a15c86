import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from cuinference.cli.inputs import load_input
from cuinference.cli.options import AsJson, EngineOptions, SeedOption, count
from cuinference.cli.output import show
from cuinference.cli.table_options import OnTableOptions
from cuinference.errors import InputError

_NAMES = (
    "figure-1, figure-2a, figure-2b, figure-3 and figure-4 (together: coupled), overtaking, and "
    "cost-table (or: multi-fidelity). Default: all."
)


def reproduce(
    experiments: Annotated[
        list[str] | None, Argument(metavar="[EXPERIMENT]...", help=_NAMES)
    ] = None,
    *,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write the page, figures and numbers. Run again to resume."),
    ] = None,
    on: Annotated[
        str | None,
        Option(metavar="INPUT", help="Run the judge studies on this table or coupled instance."),
    ] = None,
    runs: Annotated[
        int | None,
        Option(parser=count, metavar="N", help="Default: the papers' 40, or 100 for cost-table."),
    ] = None,
    horizon: Annotated[
        int | None,
        Option(parser=count, metavar="ROUNDS", help="Coupled: the rounds. Default: the paper's."),
    ] = None,
    seed: SeedOption = 0,
    as_json: AsJson = False,
    table: OnTableOptions,
    work: EngineOptions,
) -> None:
    """Rerun two papers' experiments, and say whether their findings hold.

    The papers are “Learning with Coupled Uncertainty” (coupled) and
    “Multi-Fidelity Best-Arm Identification” (multi-fidelity).
    """
    from validation.documents.folder import check_folder, write_folder
    from validation.engine.checkpoints import discard
    from validation.experiments import reproduction
    from validation.experiments.files import file_names, reproduction_files

    if on is None and table != OnTableOptions():
        raise InputError("The options for a table need one. Name it with --on TABLE.")
    names = reproduction.select(experiments or (), own_scores=on is not None)
    instance: Any = None if on is None else load_input(on, table, ground_fraction="0.1")
    scratch = None
    if out is not None:
        check_folder(out, file_names(names))
        scratch = None if work.checkpoints else out / ".checkpoints"
    engine = replace(work, checkpoints=work.checkpoints or scratch).engine()
    result = reproduction.reproduce(
        names, instance=instance, runs=runs, horizon=horizon, seed=seed, engine=engine
    )
    if out is not None:
        write_folder(out, reproduction_files(result))
        if scratch is not None:
            discard(scratch)
    show("reproduce", result, as_json=as_json)
    if out is not None:
        print(f"Wrote {out / 'index.html'}", file=sys.stderr)
