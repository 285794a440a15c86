"""`cuinference coverage`: does an interval cover?"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from cuinference.cli.certify import certify
from cuinference.cli.options import (
    AsJson,
    Confidence,
    EngineOptions,
    SeedOption,
    Timeout,
    number_or_name,
)
from cuinference.cli.output import show
from cuinference.cli.table_options import OnTableOptions
from cuinference.errors import InputError


def _option(panel: str, meaning: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(*flags, metavar=metavar, help=meaning, rich_help_panel=panel)


@dataclass(frozen=True)
class CheckOptions:
    """Each is named as its argument in Python. None leaves that argument's default."""

    anytime: Annotated[
        bool, _option("Kind of check", "Count a miss at any sample size up to n.", "--anytime")
    ] = False
    first_look: Annotated[
        int | None, _option("Kind of check", "The n at which --anytime starts. Default: 1.")
    ] = None
    binary: Annotated[
        bool | None, _option("Kind of check", "Let --search try only the ends of the range.")
    ] = None
    candidates: Annotated[
        int | None, _option("Kind of check", "Cases that --search starts from. Default: 120.")
    ] = None
    certify: Annotated[
        bool | None,
        _option(
            "Kind of check",
            "Bound the worst coverage over a whole range, as in --on bernoulli:0..1.",
            "--certify",
        ),
    ] = None
    calibrate: Annotated[
        bool | None,
        _option(
            "Kind of check",
            "Find the level to ask the interval for, so that --certify passes.",
            "--calibrate",
        ),
    ] = None
    vectorized: Annotated[
        bool,
        _option("Kind of check", "FUNCTION takes many samples at once, one a row.", "--vectorized"),
    ] = False
    runs: Annotated[
        float | None,
        _option(
            "Verdict",
            "Samples to draw in each case. Default: until the verdict is clear.",
            metavar="COUNT",
        ),
    ] = None
    max_runs: Annotated[
        float | None,
        _option(
            "Verdict",
            "Give up after this many. Default: 1e5 a case; with --certify, 1e7 a certificate, or "
            "3e7 if --vectorized.",
            metavar="COUNT",
        ),
    ] = None
    at_least: Annotated[
        float | None, _option("Verdict", "The coverage to demand. Default: --confidence.")
    ] = None
    tolerance: Annotated[
        float | None,
        _option("Verdict", "'covers' means short by less than this. Default: 0.01 at 95%."),
    ] = None
    error_rate: Annotated[
        float | None, _option("Verdict", "The chance of a wrong verdict. Default: 0.001.")
    ] = None
    ground_fraction: Annotated[
        str | None,
        Option(metavar="SHARE", help="With a judge: the share of rows labelled. Default: 0.1."),
    ] = None
    timeout: Timeout = None


_UNDECIDED = (
    "This is undecided, yet the exit status is 0. For a strict check in CI, use "
    "validation.testing.assert_covers, which fails when undecided, or --certify, which then "
    "exits with 3."
)
_ONLY_IN_A_SEARCH = ("binary", "candidates")
_NOT_IN_A_SEARCH = ("on", "exact", "runs", "max_runs", "tolerance", "sd_ratio_bound")


def coverage(
    procedure: Annotated[
        str,
        Argument(
            metavar="METHOD|FILE.py:FUNCTION",
            help="A method of `interval`, or your function from a sample to (low, high).",
        ),
    ],
    *,
    on: Annotated[
        list[str] | None,
        Option(
            metavar="DATA",
            help="A family (bernoulli:0.1, beta:2,5, judge:0.9,0.9, or a grid such as "
            "bernoulli:0.01..0.5/50), a table, an instance or FILE.py:SAMPLER. Repeat for several.",
        ),
    ] = None,
    n: Annotated[
        list[str] | None,
        Option("--n", metavar="SIZES", help="Sample sizes, in labels: 30, 10,30,100 or 10..50."),
    ] = None,
    confidence: Confidence = 0.95,
    estimand: Annotated[
        str,
        Option(
            metavar="NAME",
            help="What it estimates: mean, median, variance, sd, quantile:0.9, or a number.",
        ),
    ] = "mean",
    exact: Annotated[
        bool,
        _option(
            "Kind of check", "Go through every possible sample, with no simulation.", "--exact"
        ),
    ] = False,
    search: Annotated[
        bool, _option("Kind of check", "Hunt for the data on which it covers worst.", "--search")
    ] = False,
    options: CheckOptions,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Save a plot as .png, .svg or .pdf.")
    ] = None,
    table: OnTableOptions,
    seed: SeedOption = 0,
    work: EngineOptions,
    as_json: AsJson = False,
) -> None:
    """Check that a confidence interval holds the truth as often as it says.

    Exits with 1 if it does not. If undecided, it exits with 0, or with 3 under --certify or
    --calibrate.
    """
    from validation.coverage import check_coverage, search_coverage

    given: dict[str, Any] = vars(options) | {
        "on": on,
        "n": ",".join(n) if n else None,
        "exact": exact or None,
        "value_range": table.value_range,
        "sd_ratio_bound": table.sd_ratio_bound,
    }
    given = {name: value for name, value in given.items() if value is not None}
    for name in _NOT_IN_A_SEARCH if search else _ONLY_IN_A_SEARCH:
        if name in given:
            reason = "does not go with --search" if search else "needs --search"
            raise InputError(f"--{name.replace('_', '-')} {reason}. Leave it out.")
    if plot:
        from validation.coverage.plots import check_plot_path, save_plot

        check_plot_path(plot)
    if tables := _read_tables(on or [], table):
        given["on"] = [tables.get(text, text) for text in given["on"]]
    given |= {"confidence_level": confidence, "estimand": number_or_name(estimand), "seed": seed}

    if given.pop("certify", None) or options.calibrate:
        certify(procedure, given | {"search": search}, work.engine(), plot, as_json)
    if search:
        hunt = search_coverage(procedure, engine=work.engine(), **given)
        show("coverage-search", hunt, as_json=as_json)
        check = hunt.confirmation
    else:
        check = check_coverage(procedure, engine=work.engine(), **given)
        show("coverage", check, as_json=as_json)
    if plot:
        save_plot(check.plot, plot)
    if check.verdict == "undercovers":
        raise Exit(1)
    if check.verdict == "inconclusive" and not search:
        print(_UNDECIDED, file=sys.stderr)


def _read_tables(inputs: list[str], options: OnTableOptions) -> dict[str, object]:
    """The inputs that must be read here, because options name their columns."""
    from validation.coverage.inputs import names_a_table

    if not options.keywords():
        return {}
    if not any(map(names_a_table, inputs)):
        raise InputError("Options that name columns need a table after --on.")
    return {text: options.read(text) for text in inputs if names_a_table(text)}
