"""`plan`: from a pilot, the labels that a decision or a precision takes."""

from dataclasses import replace
from typing import Any, overload

from cuinference.arguments import positive, probability
from cuinference.cautions import announce
from cuinference.decisions.decision_plan import DecisionPlan, plan_decision
from cuinference.decisions.forecast import FEWEST_PILOT_LABELS as FEWEST_PILOT_LABELS
from cuinference.decisions.study import checked_tolerance, method_run, open_study
from cuinference.decisions.width_plan import Plan as Plan
from cuinference.decisions.width_plan import plan_width
from cuinference.errors import InputError
from cuinference.intervals.methods import MethodLike
from cuinference.tables.read import TableSource, read_table


@overload
def plan(
    table: TableSource, *, tolerance: None = None, baseline: None = None, **options: Any
) -> Plan: ...
@overload
def plan(table: TableSource, *, tolerance: float, **options: Any) -> DecisionPlan: ...
@overload
def plan(table: TableSource, *, baseline: str, **options: Any) -> DecisionPlan: ...
def plan(  # type: ignore[misc]
    table: TableSource,
    *,
    tolerance: float | None = None,
    baseline: str | None = None,
    chance: float | None = None,
    half_width: float | None = None,
    ground_cost: float | None = None,
    coarse_cost: float | None = None,
    differences: bool = False,
    anytime: bool = False,
    lower_is_better: bool = False,
    value_range: tuple[float, float] | None = None,
    method: MethodLike = "auto",
    confidence_level: float = 0.95,
    rng: int = 0,
    sd_ratio_bound: float | None = None,
) -> Plan | DecisionPlan:
    """Forecast the labels needed, by running `method` on samples like the table's labelled rows.

    Args:
        table: The pilot, with the whole pool's coarse scores.
        tolerance: Plan for `compare` to name an arm that is this close to the best.
        baseline: Plan for `compare`'s gate on this arm to pass or fail, with that tolerance or 0.
        chance: Of reaching that decision. The default is 0.8.
        half_width: The target otherwise. By default, half the widest that the pilot gives now.
        ground_cost: The price of a label. With `coarse_cost`, the cheapest design is found too.
        coarse_cost: The price of a coarse score, in the same unit.
        differences: Plan for `compare`'s intervals between the leader and the arms still in doubt.
        anytime: Plan for the intervals that `anytime` or `order` give.

    The other arguments are those of `compare`.
    """
    costs, deciding = (
        _checked_costs(ground_cost, coarse_cost),
        (tolerance, baseline) != (None, None),
    )
    if deciding and (half_width is not None or costs):
        raise InputError(
            "--tolerance and --baseline plan for a decision, and --half-width and the costs for a "
            "precision. Ask for one of the two."
        )
    if chance is not None and not deciding:
        raise InputError("--chance is that of a decision. Give --tolerance or --baseline too.")
    target = None if half_width is None else positive("half_width", half_width)
    method, scores = method_run(method, pool=anytime), read_table(table)
    if scores.arms[0].groups is not None:
        raise InputError("A plan is for the whole table. Read it with no `by`.")
    if anytime:
        scores = replace(scores, arms=tuple(replace(arm, beside=None) for arm in scores.arms))
    study = open_study(
        scores,
        value_range=value_range,
        method=method,
        confidence_level=confidence_level,
        rng=rng,
        sd_ratio_bound=sd_ratio_bound,
    )
    common: dict[str, Any] = {
        "anytime": anytime,
        "lower_is_better": lower_is_better,
        "confidence_level": confidence_level,
        "seed": int(rng),
    }
    result: Plan | DecisionPlan
    if deciding:
        wanted = probability("chance", 0.8 if chance is None else chance)
        result = plan_decision(
            study, checked_tolerance(tolerance or 0, study), baseline, wanted, **common
        )
    else:
        result = plan_width(study, target, costs, differences=differences, **common)
    announce(result.warnings)
    return result


def _checked_costs(ground: float | None, coarse: float | None) -> tuple[float, float] | None:
    if ground is None and coarse is None:
        return None
    if ground is None or coarse is None:
        raise InputError("Give both costs or neither: --ground-cost and --coarse-cost.")
    return positive("ground_cost", ground), positive("coarse_cost", coarse) if coarse else 0.0
