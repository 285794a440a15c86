"""The INPUT of `bounds`, `run` and `report`, and the options that they share."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cuinference.cli.options import SeedOption, count
from cuinference.cli.table_options import TableOptions
from cuinference.errors import InputError

if TYPE_CHECKING:
    from cuinference.instances.loading import Instance

INPUT_HELP = "A table of scores, an instance file (.toml), or a name from `cuinference examples`."
InputArgument = Annotated[str, Argument(metavar="INPUT", help=INPUT_HELP)]
_OWN_PANEL = "Your own bound"


@dataclass(frozen=True)
class ProblemOptions:
    horizon: Annotated[
        int | None,
        Option(metavar="ROUNDS", parser=count, help="Coupled: the rounds. Default: 1e5."),
    ] = None
    delta: Annotated[
        float | None,
        Option(help="Coupled: one arm's error rate, by default 1/horizon. Else the run's: 0.01."),
    ] = None
    epsilon: Annotated[
        float | None, Option(help="Multi-fidelity: accept arms this close to the best.")
    ] = None
    ground_fraction: Annotated[
        str | None,
        Option(metavar="SHARE", help="Coupled: the share of pulls with a ground score."),
    ] = None


@dataclass(frozen=True)
class BanditOptions:
    algorithm: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A name, or FILE.py:NAME for your own. Repeatable. Default: the usual ones.",
        ),
    ] = None
    runs: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=count,
            help="Independent runs. Default: 40 coupled, 100 multi-fidelity.",
        ),
    ] = None
    cost_cap: Annotated[float | None, Option(help="Multi-fidelity: end each run at this cost.")] = (
        None
    )
    skip_checks: Annotated[
        bool, Option("--skip-checks", help="Run without checking the guarantees first.")
    ] = False
    seed: SeedOption = 0

    def keywords(self, problem: ProblemOptions) -> dict[str, Any]:
        """The arguments of `run_bandits` and `make_report`. An instance has its own fraction."""
        given = asdict(problem) | asdict(self)
        del given["ground_fraction"]
        return {"algorithms": given.pop("algorithm"), **given}


@dataclass(frozen=True)
class OwnBoundOptions:
    bound: Annotated[
        list[str] | None,
        Option(
            metavar="FORMULA",
            help="As in 'sum(8*log(horizon)/gap)', 'NAME <= ...', 'NAME >= ...' for a lower bound, "
            "or FILE.py:NAME. Repeatable.",
            rich_help_panel=_OWN_PANEL,
        ),
    ] = None
    covers: Annotated[
        list[str] | None,
        Option(
            metavar="ALGORITHM",
            help="An algorithm that it holds for. Repeatable. Default: every one.",
            rich_help_panel=_OWN_PANEL,
        ),
    ] = None
    on_average: Annotated[
        bool,
        Option(
            "--on-average",
            help="It bounds the mean cost, and not each run's with probability 1 − δ.",
            rich_help_panel=_OWN_PANEL,
        ),
    ] = False

    def load(self) -> list[Any]:
        if not self.bound:
            if self.covers or self.on_average:
                raise InputError(
                    "--covers and --on-average describe a bound. Give it with --bound."
                )
            return []
        from theory.bounds.own import own_bound
        from validation.user_code import load_bounds

        return [
            own_bound(each, covers=self.covers or (), on_average=self.on_average)
            for each in load_bounds(self.bound)
        ]


def load_input(
    source: str, options: TableOptions, ground_fraction: str | None = None
) -> "Instance":
    """The instance that the input names, or that replays its table. Options outrank the file."""
    from cuinference.coupled.instance import CoupledInstance
    from cuinference.coupled.replay import instance_from_table
    from cuinference.instances.loading import (
        load_instance,
        names_instance,
        refuse_other_models_options,
    )

    if not names_instance(source):
        return instance_from_table(
            options.read(source),
            value_range=options.value_range,
            ground_fraction=ground_fraction,
            sd_ratio_bound=options.sd_ratio_bound,
        )
    if options.more:
        raise InputError(f"{source} is an instance, and takes no further files. Give it alone.")
    if options.keywords():
        raise InputError(f"{source} is an instance, so options that name columns do not apply.")
    instance = load_instance(source)
    changes: dict[str, Any] = {
        "value_range": options.value_range,
        "sd_ratio_bound": options.sd_ratio_bound,
        "ground_fraction": ground_fraction,
    }
    refuse_other_models_options(instance, **changes)
    return instance.revised(**changes) if isinstance(instance, CoupledInstance) else instance
