import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cuinference.cli.options import AsJson
from cuinference.cli.output import show
from cuinference.errors import InputError

_EXIT_STATUS = {"proved": 0, "refuted": 1, "undefined": 1, "vacuous": 1, "unknown": 3}


def prove(
    claim: Annotated[
        str | None, Argument(metavar="[CLAIM]", help="An inequality, in plain text or LaTeX.")
    ] = None,
    given: Annotated[list[str] | None, Option(help="An assumption. Repeat it for more.")] = None,
    integer: Annotated[
        list[str] | None, Option(metavar="NAME", help="A variable that takes whole values only.")
    ] = None,
    hint: Annotated[list[str] | None, Option(help="An inequality to prove first, and use.")] = None,
    best: Annotated[
        str | None, Option(metavar="NAME", help="Find the best value of this constant.")
    ] = None,
    file: Annotated[
        Path | None, Option("--file", metavar="FILE", help="Many inequalities, one on each line.")
    ] = None,
    timeout: Annotated[
        float | None, Option(help="Seconds for each inequality. Default: 10, or 30 with --best.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Prove an inequality, or find a counterexample.

    Exits with 0 if it is proved, with 3 if that is unknown, and otherwise with 1.
    """
    from theory.prover import asking

    seconds = (10 if best is None else 30) if timeout is None else timeout
    if file is not None:
        if claim or given or integer or hint or best:
            raise InputError("With --file, each line holds its own claim and assumptions.")
        answers = asking.answer_file(file, seconds)
        show("prove-file", answers, as_json=as_json)
        if unread := [line for line in answers.lines if line.error]:
            raise InputError(f"{file}, {unread[0].name}: {unread[0].error}")
        codes = {
            _EXIT_STATUS[line.answer.status] for line in answers.lines if line.answer is not None
        }
        raise Exit(min(codes - {0}, default=0))
    if claim and re.fullmatch(r"--[\w-]+", claim):
        raise InputError(f"There is no option {claim}.")
    if claim is None:
        raise InputError('Give a claim, as in: cuinference prove "log(x) <= x - 1" --given "x > 0"')
    given, integer, hint = given or [], integer or [], hint or []
    result = (
        asking.prove(claim, given, integers=integer, hints=hint, timeout=seconds)
        if best is None
        else asking.best_constant(claim, best, given, integers=integer, hints=hint, timeout=seconds)
    )
    show("prove" if best is None else "prove-best", result, as_json=as_json)
    raise Exit(_EXIT_STATUS[result.status])
