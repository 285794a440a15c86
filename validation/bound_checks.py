"""Whether measured regret or cost breaks a bound, by tests that are valid at any number of runs.

A bound on a mean is tested with Gaffke's interval, and one on each run with an exact binomial
test. All the tests of one study share `ERROR_RATE`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cuinference.display import Cell, Measured, Summary, listed, number, plain_text
from cuinference.errors import InputError
from cuinference.intervals.mean import mean_interval
from cuinference.kinds import Floats
from theory.bound import Bound, Kind, P, evaluate
from theory.families import families, tightest
from validation.verdicts import ERROR_RATE, clopper_pearson

Verdict = Literal["violated", "undecided", "consistent", "does not apply"]


class Outcomes(NamedTuple):
    """One algorithm's regret or cost in each run, from 0 to `most`. `cut_short` runs hit a cap."""

    values: Floats
    built_in: bool
    most: float = math.inf
    cut_short: int = 0


@dataclass(frozen=True)
class BoundCheck:
    """One bound against one algorithm's runs. It is `own` if it is the user's.

    What is judged is their mean, or if `allowed` is a number the share of runs beyond the bound.
    It is "consistent" if it is on the bound's side. Otherwise `limit` is the end of its
    one-sided confidence interval, and the bound is "violated" if even that is beyond it.
    """

    bound: str
    algorithm: str
    kind: Kind
    own: bool
    value: float | None
    mean: float
    standard_error: float
    runs: int
    runs_beyond: int | None
    allowed: float | None
    limit: float | None
    verdict: Verdict

    def __str__(self) -> str:
        whose = "your bound" if self.own else "its theorem's bound"
        bound = f"{whose} {self.bound}, which is {plain_text(self.value)}"
        side, mean = "below" if self.kind == "lower" else "above", plain_text(self.measured)
        opening = {
            "violated": f"{self.algorithm} violates {bound}",
            "undecided": f"These runs cannot tell whether {self.algorithm} keeps to {bound}",
        }.get(self.verdict, f"{self.algorithm} keeps to {bound}")
        if self.allowed is not None:
            evidence = (
                f"{self.runs_beyond:,} of {self.runs:,} runs were {side} it, where a share of "
                f"{self.allowed:g} is allowed; their mean is {mean}"
            )
            subject = "share"
        else:
            evidence, subject = f"its mean over {self.runs:,} runs is {mean}", "mean"
        if self.limit is None:
            return f"{opening}: {evidence}."
        end = "most" if self.kind == "lower" and self.allowed is None else "least"
        return (
            f"{opening}: {evidence}, and the true {subject} is at {end} {number(self.limit)} with "
            f"{1 - ERROR_RATE:.1%} confidence."
        )

    @property
    def measured(self) -> Measured:
        return Measured(self.mean, self.standard_error)


def check_covers(own: Iterable[Bound[P]], algorithms: Sequence[str]) -> None:
    """A bound that is said to cover an algorithm which is not run would pass unchecked."""
    for bound in own:
        for name in bound.covers:
            if name not in algorithms:
                raise InputError(
                    f"Your bound {bound.id} covers {name!r}, which is not among the algorithms to "
                    f"run: {', '.join(algorithms)}. Add it to them."
                )


def check_bounds(
    bounds: Iterable[Bound[P]], problem: P, delta: float, outcomes: Mapping[str, Outcomes]
) -> tuple[BoundCheck, ...]:
    """Each of the user's bounds, and the tightest of ours, against each algorithm it covers."""
    pairs = []
    for family in families(b for b in bounds if b.guarantee != "asymptotic").values():
        covered = [name for name, runs in outcomes.items() if _covers(family[0], name, runs)]
        if covered:
            bound, value = tightest(family, evaluate(family, problem).values)
            pairs += [
                (bound, value, name) for name in covered if bound.is_users or value is not None
            ]
    return tuple(
        _check(bound, value, name, outcomes[name], delta, ERROR_RATE / len(pairs))
        for bound, value, name in pairs
    )


def _covers(bound: Bound[P], algorithm: str, runs: Outcomes) -> bool:
    if bound.is_users:
        return algorithm in bound.covers or not bound.covers
    return algorithm in bound.covers and runs.built_in


def _check(
    bound: Bound[P], value: float | None, name: str, runs: Outcomes, delta: float, miss: float
) -> BoundCheck:
    count, mean = len(runs.values), float(runs.values.mean())
    sign = -1 if bound.kind == "lower" else 1
    beyond = limit = None
    verdict: Verdict = "does not apply" if value is None else "consistent"
    if value is not None:
        # A run that a cap ended might have gone on past a lower bound. Rounding breaks no bound.
        edge = sign * value + 1e-12 * abs(value)
        beyond = max(int((sign * runs.values > edge).sum()) - runs.cut_short * (sign < 0), 0)
        if bound.on_average and sign * mean > edge:
            limit = _mean_limit(runs, sign, miss)
            verdict = "violated" if limit is not None and sign * limit > edge else "undecided"
        elif not bound.on_average and beyond > delta * count:
            limit = clopper_pearson(beyond, count, 1 - 2 * miss)[0]
            verdict = "violated" if limit > delta else "undecided"
    return BoundCheck(
        bound=bound.id,
        algorithm=name,
        kind=bound.kind,
        own=bound.is_users,
        value=value,
        mean=mean,
        standard_error=float(runs.values.std(ddof=1)) / count**0.5 if count > 1 else math.nan,
        runs=count,
        runs_beyond=beyond,
        allowed=None if bound.on_average else delta,
        limit=limit,
        verdict=verdict,
    )


def _mean_limit(runs: Outcomes, sign: int, miss: float) -> float | None:
    """A low end needs only values of at least 0. No sample caps the mean of unbounded ones."""
    if sign < 0 and math.isinf(runs.most):
        return None
    top = float(runs.values.max()) if sign > 0 else runs.most
    if top == 0:
        return 0.0
    found = mean_interval(
        np.clip(runs.values / top, 0, 1),
        value_range=(0, 1),
        method="gaffke",
        confidence_level=1 - miss,
        alternative="greater" if sign > 0 else "less",
    )
    return top * (found.low if sign > 0 else found.high)


def violations(checks: Iterable[BoundCheck]) -> list[str]:
    return [str(check) for check in checks if check.verdict == "violated"]


def undecided(checks: Iterable[BoundCheck]) -> list[BoundCheck]:
    """The user's bounds that the runs neither keep to nor refute."""
    return [c for c in checks if c.own and c.verdict in ("undecided", "does not apply")]


def own_findings(checks: Sequence[BoundCheck]) -> list[str]:
    """What became of the user's bounds that were not violated."""
    doubts = [
        str(check)
        if check.verdict == "undecided"
        else f"Your bound {check.bound} does not apply here, so it was not checked."
        for check in undecided(checks)
    ]
    kept: dict[tuple[str, float | None], list[str]] = {}
    for check in checks:
        if check.own and check.verdict == "consistent":
            kept.setdefault((check.bound, check.value), []).append(check.algorithm)
    return [
        *dict.fromkeys(doubts),
        *(
            f"The runs of {listed(names)} are consistent with your bound {bound}, which is "
            f"{plain_text(value)}. That does not prove it."
            for (bound, value), names in kept.items()
        ),
    ]


def own_summaries(checks: Sequence[BoundCheck], notes: Sequence[str]) -> list[Summary]:
    """The table of the user's bounds, if there are any."""
    rows: list[Sequence[Cell]] = [
        (c.bound, c.algorithm, c.value, c.measured, c.runs_beyond, c.verdict)
        for c in checks
        if c.own
    ]
    method = (
        f"The chance that any true bound is called violated is at most {ERROR_RATE:g}. "
        "A mean is tested with Gaffke's interval, and a share of runs with an exact binomial "
        "test. ± is one standard error."
    )
    columns = ("Your bound", "Algorithm", "Value", "Measured mean", "Runs beyond", "Verdict")
    title = "Your bounds, which are unproved, against the runs"
    return [Summary(title, columns, rows, [*notes, method])] if rows else []
