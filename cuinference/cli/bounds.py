from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from cuinference.cli.inputs import InputArgument, OwnBoundOptions, ProblemOptions, load_input
from cuinference.cli.options import AsJson, EngineOptions, SeedOption
from cuinference.cli.output import show, stop_on, write_summaries
from cuinference.cli.table_options import TableOptions
from cuinference.errors import InputError

if TYPE_CHECKING:
    from cuinference.instances.loading import Instance

_PANEL = "Sweep or invert"


@dataclass(frozen=True)
class QuestionOptions:
    sweep: Annotated[
        str | None,
        Option(
            metavar="NAME=VALUES",
            help="Vary horizon, delta, epsilon, ground_fraction, or a fidelity's cost_0 or "
            "bias_bound_0. As in horizon=1e3..1e7/20 or epsilon=0.1,0.2.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    least: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Find the least horizon, ground_fraction or epsilon that meets --target, or the "
            "least budget that suffices.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    target: Annotated[
        float | None,
        Option(
            metavar="VALUE",
            help="For the horizon, regret per round. For the fraction, regret. For ε, a budget.",
            rich_help_panel=_PANEL,
        ),
    ] = None

    def answer(self, instance: "Instance", problem: ProblemOptions, own: list[Any]) -> Any:
        from theory.bounds.inversion import invert_bounds
        from theory.bounds.problems import instance_bounds
        from theory.bounds.sweeps import sweep_bounds

        settings: dict[str, Any] = vars(problem) | {"bounds": own}
        del settings["ground_fraction"]  # The instance has it.
        if self.sweep is not None:
            name, _, values = self.sweep.partition("=")
            return sweep_bounds(instance, name, values, **settings)
        if self.least is not None:
            return invert_bounds(instance, self.least, self.target, **settings)
        return instance_bounds(instance, **settings)

    def check(self, problem: ProblemOptions, plot: Path | None) -> None:
        if self.sweep is not None and self.least is not None:
            raise InputError("--sweep and --least ask different questions. Keep one of them.")
        if self.target is not None and self.least is None:
            raise InputError("--target needs --least, to say what to find: --least horizon.")
        if self.sweep is not None and not self.sweep.partition("=")[2].strip():
            raise InputError(
                f"Write --sweep NAME=VALUES, as in horizon=1e3..1e7/20, not {self.sweep!r}."
            )
        if plot and self.least is not None:
            raise InputError("--least has no plot. Leave out --plot, or draw a --sweep.")
        if problem.ground_fraction is not None:
            from theory.bounds.problems import refuse_fixed

            varied = self.least or (self.sweep or "").partition("=")[0]
            refuse_fixed(varied, ground_fraction=problem.ground_fraction)


def bounds(
    source: InputArgument,
    *,
    problem: ProblemOptions,
    question: QuestionOptions,
    own: OwnBoundOptions,
    plot: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Draw the sweep, or else the bounds beside simulated runs: .png, .svg or .pdf.",
        ),
    ] = None,
    seed: SeedOption = 0,
    as_json: AsJson = False,
    table: TableOptions,
    work: EngineOptions,
) -> None:
    """The most regret or cost that the theorems allow on an instance, and what would lower it."""
    question.check(problem, plot)
    if plot:
        from validation.coverage.plots import check_plot_path, save_plot

        check_plot_path(plot)
    instance = load_input(source, table, problem.ground_fraction)
    result = question.answer(instance, problem, own.load())
    if plot and not as_json:
        from theory.bounds.sweeps import HOW_TO_DRAW

        brief = result.brief()
        steps = [step for step in brief.next_steps if step not in HOW_TO_DRAW]
        write_summaries(replace(brief, next_steps=steps), result.summaries())
    else:
        show("bounds", result, as_json=as_json)
    if plot and question.sweep is not None:
        save_plot(result.plot, plot)
    elif plot:
        from validation.options import RunOptions
        from validation.picture import measured_picture, with_caption

        picture, failures = measured_picture(result, RunOptions(seed=seed, engine=work.engine()))
        save_plot(lambda: with_caption(picture), plot)
        stop_on(failures)
