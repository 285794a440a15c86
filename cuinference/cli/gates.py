"""What the commands that give a pass or a fail share."""

from typing import Annotated

from typer import Exit, Option

from cuinference.display import Result

EXITS = "Exits with 0 (pass), 1 (fail) or 3 (undecided)."
By = Annotated[
    str | None,
    Option(metavar="COLUMN", help="Answer for each group of items in this column, all at once."),
]


def exit_by_verdict(result: Result) -> None:
    if status := {"fail": 1, "undecided": 3}.get(getattr(result, "verdict", "")):
        raise Exit(status)
