"""Options that several commands share."""

import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import BadParameter, Option
from typer.models import OptionInfo

if TYPE_CHECKING:
    from validation.engine import Engine

AsJson = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
SeedOption = Annotated[int, Option("--seed", min=0, help="The same seed gives the same results.")]
Confidence = Annotated[float, Option("--confidence", metavar="LEVEL", help="The confidence level.")]
Title = Annotated[str | None, Option(metavar="TEXT", help="The document's title.")]
Authors = Annotated[
    list[str] | None, Option("--author", metavar="NAME", help="An author. Repeat it for more.")
]
Timeout = Annotated[
    float | None,
    Option(metavar="SECONDS", help="Stop a call of your function after this long, as a failure."),
]


def count(text: str) -> int:
    """A whole number, also when it is written as 1e5."""
    try:
        if float(text).is_integer():
            return int(float(text))
    except ValueError:
        pass
    raise BadParameter(f"{text!r} is not a whole number.")


def number_or_name(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


@dataclass(frozen=True)
class EngineOptions:
    workers: Annotated[
        int | None,
        Option(min=1, help="Processes to use. Default: one for each core.", rich_help_panel="Work"),
    ] = None
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="Run on the Dask cluster at this address.",
            rich_help_panel="Work",
        ),
    ] = None
    checkpoints: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Save progress here, so that a stopped run resumes.",
            rich_help_panel="Work",
        ),
    ] = None

    def engine(self) -> "Engine":
        from validation.engine import Engine

        return Engine(self.workers, self.scheduler, self.checkpoints, sys.stderr.isatty())


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one keyword-only parameter."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in own.items()
        if dataclasses.is_dataclass(parameter.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        member.replace(kind=member.KEYWORD_ONLY)
        for name, parameter in own.items()
        for member in members.get(name, {name: parameter}).values()
    ]
    for parameter in flat:
        _name_the_value(parameter.annotation)

    @functools.wraps(command)
    def call(**given: Any) -> None:
        grouped = {
            name: group(**{member: given.pop(member) for member in members[name]})
            for name, group in groups.items()
        }
        command(**given, **grouped)

    call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call


def _name_the_value(annotation: Any) -> None:
    """In the help, an option's value gets a word in place of its Python type."""
    kind, *options = get_args(annotation) or [annotation]
    while get_args(kind):  # Such as list[float] | None.
        kind = get_args(kind)[0]
    for option in options:
        if isinstance(option, OptionInfo) and option.metavar is None:
            option.metavar = {int: "N", float: "NUMBER", str: "TEXT", Path: "PATH"}.get(kind)
