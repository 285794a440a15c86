"""The options of every command that reads a table."""

import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cuinference.cli.options import AsJson, Confidence, SeedOption
from cuinference.cli.output import show, write_data
from cuinference.display import Result, plain_text
from cuinference.errors import InputError, PremiseWarning

if TYPE_CHECKING:
    from cuinference.tables.scores import ScoreTable

TableArgument = Annotated[
    str,
    Argument(
        metavar="TABLE",
        help="CSV, JSON, JSON Lines, Parquet, Excel, a log or a folder; - for standard input.",
    ),
]
MethodOption = Annotated[
    str,
    Option(
        help="auto (betting with coarse-only rows, else gaffke), gaffke, betting, "
        "betting-anytime (for a file that only gains rows), hoeffding, empirical-bernstein, "
        "union-anytime or clt."
    ),
]
Anytime = Annotated[
    bool,
    Option("--anytime", help="Look at will while a fixed pool is labelled in the seed's order."),
]
OrderOption = Annotated[
    str | None,
    Option("--order", metavar="FILE", help="As --anytime, in the order that `order` wrote here."),
]
LowerIsBetter = Annotated[bool, Option("--lower-is-better", help="The ground score is a loss.")]
AsCsv = Annotated[bool, Option("--csv", help="Write CSV alone on standard output.")]


def _option(flag: str, metavar: str, meaning: str) -> Any:
    return Option(flag, metavar=metavar, help=meaning, rich_help_panel="Table")


SheetName = Annotated[str | None, _option("--sheet", "NAME", "The sheet of a workbook.")]
Encoding = Annotated[
    str | None, _option("--encoding", "NAME", "Of text, such as cp1250. Default: detected.")
]
Decimal = Annotated[
    str | None, _option("--decimal", "point|comma", "The decimal mark, in a cell like 1.250.")
]


@dataclass(frozen=True)
class TableOptions:
    more: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Further tables. Each file is then an arm."),
    ] = None
    value_range: Annotated[
        tuple[float, float] | None,
        _option(
            "--range", "LOW HIGH", "The ends of the ground scale. Default for 0/1 labels: 0 1."
        ),
    ] = None
    sd_ratio_bound: Annotated[
        float | None,
        _option("--sd-ratio-bound", "RATIO", "A bound on sd(ground) / sd(coarse), for Lemma 5.2."),
    ] = None
    arm: Annotated[
        list[str] | None,
        _option("--arm", "COLUMN", "The system. Repeat for a name of several. Default: arm."),
    ] = None
    item: Annotated[
        list[str] | None,
        _option("--item", "COLUMN", "The input. Repeat for an id of several. Default: item."),
    ] = None
    ground: Annotated[
        str | None,
        _option("--ground", "COLUMN", "The score to trust. Default: ground, or a log's only one."),
    ] = None
    coarse: Annotated[
        str | None, _option("--coarse", "COLUMN", "The cheap score. Default: coarse.")
    ] = None
    repeats: Annotated[
        str | None, _option("--repeats", "COLUMN", "The rater or run, whose rows are averaged.")
    ] = None
    distinct_answers: Annotated[
        bool,
        _option("--distinct-answers", "", "An item's rows are answers, one labelled at random."),
    ] = False
    cluster: Annotated[
        str | None,
        _option("--cluster", "COLUMN", "Groups of items that move together. Each counts once."),
    ] = None
    labels: Annotated[
        str | None, _option("--labels", "FILE", "Ground scores to join on arm and item.")
    ] = None
    records: Annotated[
        str | None, _option("--records", "PATH", "The rows in a JSON object, such as run.samples.")
    ] = None
    where: Annotated[
        list[str] | None, _option("--where", "COLUMN=VALUE", "Use only such rows. Repeatable.")
    ] = None
    word: Annotated[
        list[str] | None,
        _option("--word", "WORD=SCORE", "Such as good=1, skipped=gap or empty=0. Repeatable."),
    ] = None
    arm_column: Annotated[
        list[str] | None,
        _option("--arm-column", "COLUMN", "One arm's ground scores. Repeat for each arm."),
    ] = None
    versus: Annotated[
        tuple[str, str] | None,
        _option("--versus", "COLUMN COLUMN", "The two sides, in a table of wins and losses."),
    ] = None
    against: Annotated[
        str | None, _option("--against", "SYSTEM", "The opponent that win rates are against.")
    ] = None
    sheet: SheetName = None
    encoding: Encoding = None
    decimal: Decimal = None
    dash: Annotated[
        str | None, _option("--dash", "gap|zero", "What a dash among the scores stands for.")
    ] = None
    summary_rows: Annotated[
        str | None, _option("--summary-rows", "skip|keep", "For rows that look like totals.")
    ] = None

    def read(
        self, path: str | os.PathLike[str], *, require_ground: bool = True, by: str | None = None
    ) -> "ScoreTable":
        from cuinference.tables.read import read_table

        return read_table(
            self.source(path), **self.keywords(), require_ground=require_ground, by=by
        )

    def source(self, path: str | os.PathLike[str]) -> Any:
        """The path, or the list of paths if there are more."""
        return [path, *self.more] if self.more else path

    def keywords(self) -> dict[str, Any]:
        """The options given, for `read_table`, as plain JSON values. An audit stores them."""
        plural = {"word": "words", "arm_column": "arm_columns"}
        return {
            plural.get(name, name): list(value) if isinstance(value, tuple) else value
            for name, value in vars(self).items()
            if value not in (None, [], False)
            and name not in ("more", "value_range", "sd_ratio_bound")
        }


@dataclass(frozen=True)
class OnTableOptions(TableOptions):
    """For a command whose table follows an option. Several files are a folder or a pattern."""

    more: list[str] | None = field(default=None, init=False)


@dataclass(frozen=True)
class StudyOptions:
    """What `interval`, `compare` and `plan` share."""

    method: MethodOption = "auto"
    confidence: Confidence = 0.95
    seed: SeedOption = 0
    as_json: AsJson = False
    as_csv: AsCsv = False

    def run(
        self,
        kind: str,
        function: Callable[..., Result],
        table: str,
        options: TableOptions,
        by: str | None = None,
    ) -> Result:
        """Read the table, call the function on it with the shared arguments, and print."""

        def work() -> Result:
            return function(
                options.read(table, by=by),
                value_range=options.value_range,
                method=self.method,
                confidence_level=self.confidence,
                rng=self.seed,
                sd_ratio_bound=options.sd_ratio_bound,
            )

        return answer(kind, work, as_json=self.as_json, as_csv=self.as_csv)


def answer(kind: str, work: Callable[[], Result], *, as_json: bool, as_csv: bool) -> Result:
    """Print a result. What its form has no room for, or would bury, goes to standard error."""
    if as_json and as_csv:
        raise InputError("Choose one of --json and --csv.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PremiseWarning)  # The notes carry them.
        result = work()
    if as_csv:
        write_data(result.summary().to_csv())
    else:
        show(kind, result, as_json=as_json)
    warned = map(str, getattr(result, "warnings", ()) if as_json else ())
    for note in result.summary().notes if as_csv else warned:
        print(plain_text(note), file=sys.stderr)
    return result
