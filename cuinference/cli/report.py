import shlex
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cuinference.cli.inputs import (
    INPUT_HELP,
    BanditOptions,
    OwnBoundOptions,
    ProblemOptions,
    load_input,
)
from cuinference.cli.options import AsJson, Authors, EngineOptions, Title
from cuinference.cli.output import show, stop_on
from cuinference.cli.table_options import Anytime, LowerIsBetter, OrderOption, TableOptions

if TYPE_CHECKING:
    from cuinference.tables.scores import ScoreTable

_PANEL = "The decision on a table"


@dataclass(frozen=True)
class CompareOptions:
    baseline: Annotated[
        str | None,
        Option(metavar="ARM", help="Ask if every other arm matches ARM.", rich_help_panel=_PANEL),
    ] = None
    tolerance: Annotated[
        float | None, Option(help="A shortfall that does not matter.", rich_help_panel=_PANEL)
    ] = None
    confidence: Annotated[
        float | None, Option(metavar="LEVEL", help="Default: 0.95.", rich_help_panel=_PANEL)
    ] = None
    lower_is_better: LowerIsBetter = False
    anytime: Anytime = False
    order: OrderOption = None

    def keywords(self) -> dict[str, Any]:
        given = asdict(self)
        given["confidence_level"] = given.pop("confidence")
        return given


def report(
    source: Annotated[
        str | None,
        Argument(metavar="[INPUT]", help=f"{INPUT_HELP} Default: one instance of each model."),
    ] = None,
    *,
    out: Annotated[
        Path, Option(metavar="DIR", help="Write the report here: HTML, PDF, LaTeX and JSON.")
    ] = Path("report"),
    title: Title = None,
    authors: Authors = None,
    comparing: CompareOptions,
    problem: ProblemOptions,
    options: BanditOptions,
    own: OwnBoundOptions,
    as_json: AsJson = False,
    table: TableOptions,
    work: EngineOptions,
) -> None:
    """Write a report to share: which model to choose, or what bandits do on an instance.

    On a table it opens with the decision, one picture and what that assumes. Exits with 1 if a
    check of the methods fails, and otherwise with 0, whatever the decision.
    """
    sources = _sources(source, table, problem.ground_fraction)
    from validation.documents.folder import check_folder
    from validation.documents.pdf import MISSING_EXTRA, can_render_pdf
    from validation.report.report import FILES, make_report

    check_folder(out, FILES)
    result = make_report(
        *sources,
        bounds=own.load(),
        engine=work.engine(),
        **options.keywords(problem),
        **comparing.keywords(),
    )
    if result.table and comparing.baseline:  # It may have been given as a file.
        comparing = replace(comparing, baseline=result.table.scores.arm_named(comparing.baseline))
    result = replace(result, command=_command(source, comparing, problem, options, own, table))
    result.write(out, title=title, authors=authors or ())
    show("report", result, as_json=as_json)
    beside = "PDF, LaTeX and JSON beside it." if can_render_pdf() else "LaTeX and JSON beside it."
    missing = [MISSING_EXTRA] * (not can_render_pdf())
    print(f"\nThe whole report is {out / FILES[0]}, with {beside}", *missing, file=sys.stderr)
    stop_on(result.failures)


def _sources(source: str | None, options: TableOptions, ground_fraction: str | None) -> list[Any]:
    from cuinference.instances.loading import load_instance, names_instance
    from cuinference.multifidelity.examples import DEFAULT_EXAMPLE

    if source is None:
        return [load_input("synthetic", options, ground_fraction), load_instance(DEFAULT_EXAMPLE)]
    if names_instance(source):
        return [load_input(source, options, ground_fraction)]
    table = _without_folders(options.read(source), [source, *(options.more or ()), options.labels])
    from validation.report.report import replay_of

    given = {"value_range": options.value_range, "sd_ratio_bound": options.sd_ratio_bound}
    return [table, replay_of(table, ground_fraction=ground_fraction, **given)]


def _without_folders(table: "ScoreTable", given: list[str | None]) -> "ScoreTable":
    """The reader's notes name files as they were given, and a folder can name its owner."""
    paths = {path.rstrip("/\\") for path in (*given, *table.aliases) if path}

    def shorn(text: str) -> str:
        for path in sorted(paths, key=len, reverse=True):
            text = text.replace(path, Path(path).name or path)
        return text

    warnings = tuple(replace(caution, text=shorn(caution.text)) for caution in table.warnings)
    return replace(table, notes=tuple(map(shorn, table.notes)), warnings=warnings)


def _command(source: str | None, *groups: Any) -> str:
    """The options that decide the numbers. Files lose their folders, which can name their owner."""
    words = ["cuinference", "report", *([Path(source).name] if source else [])]
    for name, value in (pair for group in groups for pair in asdict(group).items()):
        flag = "--" + name.removeprefix("value_").replace("_", "-")
        match value:
            case None | False:
                pass
            case True:
                words.append(flag)
            case list() if name == "more":
                words[3:3] = [Path(path).name for path in value]
            case list():
                words += [word for each in value for word in (flag, _shown(name, each))]
            case tuple():
                words += [flag, *(str(end).removesuffix(".0") for end in value)]
            case _:
                words += [flag, _shown(name, value)]
    return shlex.join(words)


def _shown(option: str, value: object) -> str:
    is_file = option in ("labels", "order", "algorithm", "covers") or ".py:" in str(value)
    return Path(str(value)).name if is_file else str(value)
