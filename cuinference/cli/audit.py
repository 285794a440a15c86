import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cuinference.cli.gates import exit_by_verdict
from cuinference.cli.options import AsJson, Confidence, EngineOptions, SeedOption, count
from cuinference.cli.output import show, write_summaries
from cuinference.cli.table_options import (
    Decimal,
    Encoding,
    LowerIsBetter,
    SheetName,
    TableArgument,
    TableOptions,
)
from cuinference.display import Code

if TYPE_CHECKING:
    from cuinference.audit.steps import Desk

HELP = "Spend few labels on a guaranteed decision about the items in a table."
_STATE = Path("audit.json")

State = Annotated[Path, Option("--state", metavar="FILE", help="Where the audit is kept.")]
Moved = Annotated[
    list[str] | None,
    Option("--table", metavar="FILE", help="Where the table is, if it has moved."),
]
Show = Annotated[
    list[str] | None,
    Option(
        "--show",
        metavar="COLUMN",
        help="A column for worklists; repeat it. Default: text that gives no judge away.",
    ),
]


def _asks(meaning: str, metavar: str) -> Any:
    return Option(metavar=metavar, help=meaning, rich_help_panel="Question")


@dataclass(frozen=True)
class QuestionOptions:
    tolerance: Annotated[
        float, _asks("A shortfall that does not matter. Alone, it asks for the best arm.", "T")
    ] = 0.0
    baseline: Annotated[str | None, _asks("Is every arm no worse than this one?", "ARM")] = None
    above: Annotated[float | None, _asks("Is every arm's mean above this?", "X")] = None
    below: Annotated[float | None, _asks("Is every arm's mean below this?", "X")] = None
    lower_is_better: LowerIsBetter = False
    confidence: Confidence = 0.95

    def keywords(self, options: TableOptions) -> dict[str, Any]:
        given = vars(self) | {"value_range": options.value_range}
        given["confidence_level"] = given.pop("confidence")
        return given


@dataclass(frozen=True)
class AuditTableOptions(TableOptions):
    coarse: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="A judge's score. Repeat for several. Default: coarse.",
            rich_help_panel="Table",
        ),
    ] = None  # type: ignore[assignment]
    same: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="Arms that agree here on an item gave one output, and share its label.",
            rich_help_panel="Table",
        ),
    ] = None
    common_items: Annotated[
        bool,
        Option(
            "--common-items", help="Leave out items that some arm lacks.", rich_help_panel="Table"
        ),
    ] = False


def _column(meaning: str, metavar: str = "COLUMN") -> Any:
    return Option(metavar=metavar, help=meaning, rich_help_panel="Table")


@dataclass(frozen=True)
class WorklistOptions:
    ground: Annotated[str | None, _column("The labels. Default: ground.")] = None
    arm: Annotated[list[str] | None, _column("For rows with no key. Default: arm.")] = None
    item: Annotated[list[str] | None, _column("For rows with no key. Default: item.")] = None
    word: Annotated[list[str] | None, _column("Such as good=1. Repeatable.", "WORD=SCORE")] = None
    records: Annotated[str | None, _column("The rows in a JSON object.", "PATH")] = None
    sheet: SheetName = None
    encoding: Encoding = None
    decimal: Decimal = None
    dash: Annotated[str | None, _column("What a dash stands for.", "gap|zero")] = None


def start(
    table: TableArgument,
    *,
    question: QuestionOptions,
    columns: Show = None,
    state: State = _STATE,
    seed: SeedOption = 0,
    as_json: AsJson = False,
    options: AuditTableOptions,
) -> None:
    """Begin an audit of a table: which arm is best, or does each pass?"""
    from cuinference.audit.steps import Desk

    reading = options.keywords() | {"show": columns or None}
    started = Desk(state, options.source(table)).start(
        reading, question.keywords(options) | {"rng": seed}
    )
    show("audit-start", started, as_json=as_json)


def next_(
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .csv, .tsv or .xlsx. Default: numbered, beside the state."),
    ] = None,
    size: Annotated[
        int | None,
        Option(parser=count, metavar="N", help="Cells. Default: 20, or all that are outstanding."),
    ] = None,
    new: Annotated[
        bool, Option("--new", help="Only cells that no worklist has had, for another labeller.")
    ] = False,
    columns: Show = None,
    state: State = _STATE,
    table: Moved = None,
    as_json: AsJson = False,
) -> None:
    """Write a worklist of the cells to label next, with their text and no judge's score."""
    asked = _desk(state, table).next(out, size, new=new, show=columns or [])
    show("audit-next", asked, as_json=as_json)


def add(
    worklists: Annotated[
        list[str], Argument(metavar="WORKLIST", help="Filled in part or whole, in any order.")
    ],
    correct: Annotated[
        bool, Option("--correct", help="Let these labels replace earlier ones that differ.")
    ] = False,
    state: State = _STATE,
    table: Moved = None,
    as_json: AsJson = False,
    *,
    options: WorklistOptions,
) -> None:
    """Take the labels of a worklist. If any is refused, none is added."""
    reading = TableOptions(**vars(options)).keywords()
    added = _desk(state, table).add(worklists, reading, correct=correct)
    show("audit-add", added, as_json=as_json)


def status(
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write a page of the evidence here, or as this .html file."),
    ] = None,
    state: State = _STATE,
    table: Moved = None,
    as_json: AsJson = False,
) -> None:
    """The verdict so far, computed afresh from the table and the labels.

    Exits with 0 if decided or passed, 1 if failed, 3 if undecided.
    """
    found = _desk(state, table).status()
    if out is not None:
        from validation.audit.page import write_page

        print(f"Wrote {write_page(found, out)}.", file=sys.stderr)
    show("audit-status", found, as_json=as_json)
    exit_by_verdict(found.result)


def replay(
    table: TableArgument,
    *,
    question: QuestionOptions,
    runs: Annotated[int, Option(parser=count, metavar="N", help="Audits to simulate.")] = 100,
    size: Annotated[int, Option(parser=count, metavar="N", help="Cells in a worklist.")] = 20,
    seed: SeedOption = 0,
    as_json: AsJson = False,
    options: AuditTableOptions,
    work: EngineOptions,
) -> None:
    """Audit a fully labelled table many times, and report the cost and the errors."""
    from validation.audit.replay import replay as run

    asked = question.keywords(options)
    reading: dict[str, Any] = options.keywords() | {"show": []}
    result = run(
        options.source(table),
        runs=runs,
        batch=size,
        seed=seed,
        engine=work.engine(),
        **asked,
        **reading,
    )
    if as_json:
        show("audit-replay", result, as_json=True)
        return
    words = ["cuinference", "audit", "start", "TABLE", *_spelled(question), *_spelled(options)]
    brief = result.brief()
    onward: list[str | Code] = ["To audit a table that lacks its labels:", Code(shlex.join(words))]
    write_summaries(replace(brief, next_steps=[*brief.next_steps, *onward]), result.summaries())


def _spelled(group: object) -> Iterator[str]:
    """The options that were given, but for those that say where the labels are."""
    for name, value in vars(group).items():
        if value in (getattr(type(group), name), []) or name in ("more", "ground", "labels"):
            continue
        for one in value if isinstance(value, list) else [value]:
            yield f"--{name.removeprefix('value_').replace('_', '-')}"
            yield from map(str, one if isinstance(one, tuple) else [one] * (one is not True))


def _desk(state: Path, table: list[str] | None) -> "Desk":
    from cuinference.audit.steps import Desk

    return Desk(state, table[0] if table and len(table) == 1 else table or None)


STEPS: dict[str, Callable[..., None]] = {
    "start": start,
    "next": next_,
    "add": add,
    "status": status,
    "replay": replay,
}
