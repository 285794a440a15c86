"""The words around a run of either model."""

from collections.abc import Mapping, Sequence

from cuinference.display import Brief, Code, Text
from validation.bound_checks import BoundCheck, own_findings, undecided


def run_brief(
    winner: str | None,
    failures: Sequence[str],
    checks: Sequence[BoundCheck],
    terms: Mapping[str, str],
    example: str,
) -> Brief:
    """What failed comes first, then the user's bounds, then the best algorithm.

    `winner` is None if nothing ran. `example` is a formula that a user might check on this model.
    """
    if winner is None:
        mend = "Mend what failed. To simulate all the same, with no guarantee, add:"
        answer = [*failures, *own_findings(checks), "Nothing was left to simulate."]
        return Brief(answer, [mend, Code("--skip-checks")])
    steps: list[Text | Code] = []
    if any(check.verdict == "undecided" and check.limit is not None for check in undecided(checks)):
        steps += ["To decide, run more:", Code(f"--runs {10 * checks[0].runs}")]
    elif any(check.verdict == "undecided" for check in undecided(checks)):
        steps += [
            "Cost has no ceiling, so no runs refute a lower bound on its mean. Bound each run."
        ]
    if not any(check.own for check in checks):
        steps += [
            "To check a bound of your own against these runs, add:",
            Code(f"--bound '{example}'"),
        ]
    steps += ["For plots and every check on one page, use the command `cuinference report`."]
    guarantee = "anytime if the algorithm's confidence bounds hold in all rounds at once."
    answer = [*failures, *own_findings(checks), winner]
    return Brief(answer, steps, {**terms, "guarantee": guarantee})
