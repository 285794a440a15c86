"""`interval`: an interval for the mean of each arm, or a gate on those means."""

import math
from typing import Any

from cuinference.arguments import finite
from cuinference.cautions import announce, what_stands
from cuinference.decisions.gate import Gate, Limits, Quantity
from cuinference.decisions.gated import run_gate
from cuinference.decisions.groups import Groups, cells, split
from cuinference.decisions.means import ArmInterval, GatedInterval, ThresholdGate
from cuinference.decisions.means import ArmIntervals as ArmIntervals
from cuinference.decisions.order import OrderSource
from cuinference.decisions.progress import how_to_go_on
from cuinference.decisions.remarks import study_notes, study_warnings
from cuinference.decisions.study import Study, open_study
from cuinference.errors import InputError
from cuinference.intervals.methods import MethodLike
from cuinference.intervals.sample import Ends, Request
from cuinference.kinds import Alternative
from cuinference.tables.read import TableSource


def arm_intervals(
    table: TableSource,
    *,
    above: float | None = None,
    below: float | None = None,
    by: str | None = None,
    value_range: tuple[float, float] | None = None,
    method: MethodLike = "auto",
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    anytime: bool = False,
    order: "OrderSource | None" = None,
    rng: int = 0,
    sd_ratio_bound: float | None = None,
) -> ArmIntervals:
    """`mean_interval` for each arm of a DataFrame, a file or what `read_table` returned.

    `above`, `below` or both make this a gate. Its `verdict` is "pass" if every mean is shown to
    lie within them, "fail" if one is shown to lie outside, and otherwise "undecided". `by` names a
    column that divides the items into groups: each arm gets an interval in each, and all hold at
    once. `anytime` and `order` are as in `compare`.
    """
    study = open_study(
        table,
        value_range=value_range,
        method=method,
        confidence_level=confidence_level,
        alternative=alternative,
        anytime=anytime,
        order=order,
        by=by,
        rng=rng,
        sd_ratio_bound=sd_ratio_bound,
    )
    groups = split(study)
    whole = cells(groups)
    common: dict[str, Any] = {
        "confidence_level": confidence_level,
        "value_range": (study.request.low, study.request.high),
        "seed": int(rng),
        "range_assumed": study.range_assumed,
        "advice": how_to_go_on(whole),
    }
    if above is None and below is None:
        result = _intervals(groups, whole, alternative=alternative, **common)
    else:
        limits = _checked_limits(above, below, study.request)
        result = _gate(groups, whole, limits, alternative=_sides(limits, alternative), **common)
    announce([caution for caution in result.warnings if caution.kind != "close-verdict"])
    return result


def _intervals(groups: Groups, whole: Study, **common: Any) -> ArmIntervals:
    arms = whole.table.arms
    request = whole.request if None in groups else whole.shared(1 / len(arms))
    ends = [whole.ends(arm, request) for arm in arms]
    found = {arm.name: own for arm, own in zip(arms, ends, strict=True)}
    warnings = study_warnings(whole, found)
    return ArmIntervals(
        arms=tuple(ArmInterval(*row) for row in _rows(groups, ends)),
        guarantee=what_stands(whole.guarantee, warnings),
        method=whole.method.credited(ends),
        notes=study_notes(whole, found, warnings),
        warnings=warnings,
        **common,
    )


def _gate(groups: Groups, whole: Study, limits: Limits, **common: Any) -> ThresholdGate:
    means = [Quantity(arm.name, whole, (arm,)) for arm in whole.table.arms]
    outcome = run_gate(Gate(means, limits, common["confidence_level"]), whole, common["seed"])
    ruling = outcome.ruling
    rows = zip(_rows(groups, list(ruling.ends)), ruling.verdicts, strict=True)
    return ThresholdGate(
        arms=tuple(GatedInterval(*row, verdict=verdict) for row, verdict in rows),
        guarantee=outcome.guarantee,
        method=outcome.method,
        notes=outcome.notes,
        warnings=outcome.warnings,
        verdict=ruling.verdict,
        above=limits.above if math.isfinite(limits.above) else None,
        below=limits.below if math.isfinite(limits.below) else None,
        bound_level=1 - ruling.miss,
        in_doubt=ruling.in_doubt,
        **common,
    )


def _rows(groups: Groups, found: list[Ends]) -> list[tuple[Any, ...]]:
    """The fields of each `ArmInterval`."""
    arms = [(group, arm) for group, study in groups.items() for arm in study.counted_arms]
    return [
        (
            *(arm.name, ends.estimate, ends.low, ends.high, int(arm.labelled.sum())),
            *(int((arm.judged & ~arm.labelled).sum()), ends.extra_labels, group),
        )
        for (group, arm), ends in zip(arms, found, strict=True)
    ]


def _checked_limits(above: float | None, below: float | None, request: Request) -> Limits:
    given = {n: finite(n, x) for n, x in (("above", above), ("below", below)) if x is not None}
    for name, limit in given.items():
        end = request.high if name == "above" else request.low
        if limit == end or not request.low <= limit <= request.high:
            fits = request.low < limit / 100 < request.high <= 1 < limit
            raise InputError(
                f"Whether a mean is {name} {limit:g} needs no labels, since scores run from "
                f"{request.low:g} to {request.high:g}. Give a limit between those, in the units of "
                "the ground score." + f" For {limit:g}%, write {limit / 100:g}." * fits
            )
    limits = Limits(**given)
    if limits.above >= limits.below:
        raise InputError(
            f"No mean is both above {above:g} and below {below:g}. Give the smaller to --above."
        )
    return limits


def _sides(limits: Limits, alternative: Alternative) -> Alternative:
    one_sided: Alternative = "greater" if math.isfinite(limits.above) else "less"
    sides = one_sided if len(limits.given) == 1 else "two-sided"
    if alternative not in ("two-sided", sides):
        raise InputError("A gate chooses its own sides. Leave out --alternative.")
    return sides
