"""`compare`: which arm is best, or whether the others match a baseline."""

from typing import Any, overload

from cuinference.cautions import announce
from cuinference.decisions.baseline import BaselineGate, against_baseline
from cuinference.decisions.by_group import GroupComparisons, rank_by_group
from cuinference.decisions.groups import check_shared_groups, split
from cuinference.decisions.order import OrderSource
from cuinference.decisions.ranking import Comparison as Comparison
from cuinference.decisions.ranking import rank
from cuinference.decisions.study import checked_tolerance, open_study
from cuinference.intervals.methods import MethodLike
from cuinference.tables.read import TableSource


@overload
def compare(
    table: TableSource, *, baseline: None = None, by: None = None, **options: Any
) -> Comparison: ...
@overload
def compare(table: TableSource, *, baseline: str, **options: Any) -> BaselineGate: ...
@overload
def compare(table: TableSource, *, by: str, **options: Any) -> GroupComparisons: ...
def compare(  # type: ignore[misc]
    table: TableSource,
    *,
    baseline: str | None = None,
    by: str | None = None,
    value_range: tuple[float, float] | None = None,
    method: MethodLike = "auto",
    confidence_level: float = 0.95,
    tolerance: float = 0.0,
    lower_is_better: bool = False,
    anytime: bool = False,
    order: "OrderSource | None" = None,
    rng: int = 0,
    sd_ratio_bound: float | None = None,
) -> Comparison | BaselineGate | GroupComparisons:
    """Simultaneous intervals for the differences between arms, and the arms that may be best.

    Args:
        table: A DataFrame, a file, or what `read_table` returned.
        baseline: Makes this a gate, whose `verdict` is "pass" if every other arm is shown to trail
            this one by less than `tolerance`, "fail" if one is shown to trail it by more, and
            otherwise "undecided".
        by: A column that divides the items into groups. The result holds for all groups at once.
        value_range: The least and greatest ground score possible. [0, 1] if all are 0 or 1.
        method: As in `mean_interval`.
        confidence_level: The least probability that the whole result is right.
        tolerance: A shortfall from the best arm, or from the baseline, that does not matter to you.
        lower_is_better: Whether the ground score is a loss.
        anytime: Stay valid however often a fixed pool is read while it is being labelled, in the
            order that `rng` seeds.
        order: The same, in this order: from `labelling_order`, its CSV file, or a list of items.
        rng: The seed. Fix it before seeing the result.
        sd_ratio_bound: γ, which `union-anytime` needs when there are coarse scores.
    """
    study = open_study(
        table,
        value_range=value_range,
        method=method,
        confidence_level=confidence_level,
        anytime=anytime,
        order=order,
        by=by,
        rng=rng,
        sd_ratio_bound=sd_ratio_bound,
    )
    asked = checked_tolerance(tolerance, study), lower_is_better, confidence_level, int(rng)
    check_shared_groups(study)
    groups = split(study)
    result: Comparison | BaselineGate | GroupComparisons
    if baseline is not None:
        result = against_baseline(groups, baseline, *asked)
    else:
        result = rank(study, *asked) if None in groups else rank_by_group(groups, *asked)
    announce([caution for caution in result.warnings if caution.kind != "close-verdict"])
    return result
