from functools import partial
from typing import Annotated

from typer import Option

from cuinference.cli.checking import AtLeast, VerdictOptions
from cuinference.cli.options import Confidence, number_or_name
from cuinference.cli.table_options import Decimal, Encoding, SheetName, TableArgument
from cuinference.errors import InputError


def stored(
    table: TableArgument,
    *,
    low: Annotated[str, Option(metavar="COLUMN", help="The low ends.")] = "low",
    high: Annotated[str, Option(metavar="COLUMN", help="The high ends.")] = "high",
    truth: Annotated[str, Option(metavar="COLUMN", help="The truths, or one number.")] = "truth",
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="What tells conditions or methods apart. Repeatable."),
    ] = None,
    pool: Annotated[bool, Option("--pool", help="All the rows are of one condition.")] = False,
    confidence: Confidence = 0.95,
    at_least: AtLeast = None,
    verdict: VerdictOptions,
    sheet: SheetName = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
) -> None:
    """Check the coverage of intervals that another program saved in a table.

    Each row is one run. Exits with 1 if they undercover, and with 3 if that is undecided.
    """
    from validation.coverage import check_stored

    if by and pool:
        raise InputError("Choose one of --by and --pool.")
    check = partial(
        check_stored,
        table,
        low=low,
        high=high,
        truth=number_or_name(truth),
        by=[] if pool else by or None,
        confidence_level=confidence,
        at_least=at_least,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
    )
    verdict.answer("coverage", check)
