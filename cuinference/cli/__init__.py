"""The command line: it parses, calls and prints. Each command has a module of its own."""

import contextlib
import functools
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import cuinference
from cuinference.cli import (
    audit,
    bounds,
    compare,
    coverage,
    examples,
    experiment,
    interval,
    order,
    plan,
    prove,
    report,
    reproduce,
    run,
    size,
    stored,
    study,
    verify,
)
from cuinference.cli.command import Command, Group
from cuinference.cli.options import with_option_groups
from cuinference.cli.output import take_standard_output
from cuinference.errors import CheckFailedError, InputError

__all__: list[str] = []

_CHOOSE = "Choose a model from a table of scores"
_JOBS: dict[str, list[Callable[..., None]]] = {
    "Start here": [report.report, examples.examples],
    _CHOOSE: [
        compare.compare,
        interval.interval,
        plan.plan,
        order.order,
    ],
    "Check an interval or a test": [
        coverage.coverage,
        experiment.experiment,
        size.size,
        stored.stored,
        study.study,
    ],
    "Bound and run bandit algorithms": [bounds.bounds, run.run],
    "Prove a lemma, or check a paper": [prove.prove, verify.verify, reproduce.reproduce],
}
COMMANDS = {command: job for job, commands in _JOBS.items() for command in commands}

app = typer.Typer(
    cls=Group,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    epilog="`cuinference COMMAND --help` lists a command's options. Exit status: 0 done, "
    "1 a check failed, 2 bad input, 3 undecided.",
)
for _command, _job in COMMANDS.items():
    # A claim may begin with a minus sign.
    _settings = {"ignore_unknown_options": _command is prove.prove}
    _register = app.command(cls=Command, context_settings=_settings, rich_help_panel=_job)
    _register(with_option_groups(_command))
_audit = typer.Typer(cls=Group, no_args_is_help=True, help=audit.HELP)
for _name, _command in audit.STEPS.items():
    _audit.command(_name, cls=Command)(with_option_groups(_command))
app.add_typer(_audit, name="audit", rich_help_panel=_CHOOSE)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cuinference {cuinference.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Checked intervals, bounds and bandits from a few expensive scores and many cheap ones.

    An arm is a model or other option to choose from.
    A ground score, or label, is one that you trust, such as a person's rating.
    A coarse score is a cheap one that may be biased, such as an LLM judge's.
    """
    for package in ("theory", "validation"):
        found = importlib.util.find_spec(package)
        ours = Path(cuinference.__file__).parents[1] / package / "__init__.py"
        if found and found.origin and Path(found.origin).resolve() != ours.resolve():
            raise InputError(f"{found.origin} hides cuinference's {package!r} package. Rename it.")


@functools.cache
def _parser() -> Callable[..., object]:
    """Calling `app` would build every command's options anew each time."""
    return typer.main.get_command(app)


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 when done, 1 when a check failed and 2 on bad input or a failed write."""
    try:
        take_standard_output()
        _parser()(arguments, prog_name="cuinference")
    except (InputError, CheckFailedError) as error:
        with contextlib.suppress(OSError):  # Standard error may lead to the same full disk.
            print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
