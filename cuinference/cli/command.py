"""What holds for every command, beyond what Typer does."""

import copy
import re
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from cuinference.cli.output import results_only
from cuinference.errors import InputError

_ON_A_BAR = "A gate on a fixed score is `cuinference interval TABLE --above X`, or --below X."
# Options that users try on a command that has a --coarse and lacks them.
_MEANT = {
    "--above": _ON_A_BAR,
    "--below": _ON_A_BAR,
    "--by": "Only `compare` and `interval` answer by group. For one, use --where COLUMN=VALUE.",
    "--judge": "Name the judge's column with --coarse.",
}


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_types(super().get_params(ctx))


class Command(TyperCommand):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        # Typer would keep a docstring's line breaks, whatever the width of the terminal.
        self.help = self.help and re.sub(r"(?<=\S)\n(?=\S)", " ", self.help)

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_types(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(_usage(p) for p in self.params if isinstance(p, TyperArgument)), "[OPTIONS]"]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse two values for an option that takes one, where Typer would keep the last."""
        known = {flag for parameter in self.params for flag in parameter.opts}
        for flag in (word.partition("=")[0] for word in args):
            if flag in _MEANT and flag not in known and "--coarse" in known:
                raise InputError(f"{ctx.info_name} has no option {flag}. {_MEANT[flag]}")
        single = [p for p in self.params if isinstance(p, TyperOption) and not p.multiple]
        listing = copy.copy(self)
        listing.params = [copy.copy(parameter) for parameter in self.params]
        for parameter in listing.params:
            parameter.multiple = True
        given, _, _ = listing.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        for option in single:
            first, *others = given.get(option.name or "") or [None]
            for other in others:
                if other != first and (
                    option.process_value(ctx, other) != option.process_value(ctx, first)
                ):
                    both = f"{_spelled(option, first)} and {_spelled(option, other)}"
                    raise InputError(f"{both} were both given. Keep one of them.")
        return rest

    def invoke(self, ctx: Any) -> Any:
        with results_only():
            return super().invoke(ctx)


def _with_plain_types(parameters: list[Any]) -> list[Any]:
    """Typer's help shows Python's types, and <bool> after a flag as though it took a value."""
    for parameter in parameters:
        if not isinstance(parameter, TyperOption):
            parameter.display_type_rich = lambda ctx: None
        elif parameter.is_flag:
            parameter.metavar = ""
    return parameters


def _usage(argument: TyperArgument) -> str:
    name = (argument.metavar or str(argument.name).upper()).strip("[].")
    return (name if argument.required else f"[{name}]") + "..." * (argument.nargs < 0)


def _spelled(option: TyperOption, value: Any) -> str:
    if option.is_flag:
        return option.opts[0] if value else option.secondary_opts[0]
    return " ".join([option.opts[0], *([value] if option.nargs == 1 else value)])
