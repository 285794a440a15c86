"""What both kinds of plan say: how to go on, and what a wide range costs."""

import math
from dataclasses import replace

import numpy as np

from cuinference.decisions.forecast import FEWEST_PILOT_LABELS, MOST_SIMULATED_LABELS
from cuinference.decisions.progress import NEW_POOL, Steps, make_an_order
from cuinference.decisions.study import Study
from cuinference.display import number

NO_PILOT = (
    f"A plan needs a pilot of at least {FEWEST_PILOT_LABELS} labels an arm, and 50 is better. "
    "`cuinference order` says which items to label."
)
PLAN_TERMS = {"pilot": "the labels that you have so far, which are the trusted scores."}
_REUSE = (
    "Adding to the pilot and looking once takes fewer new labels, but the proof for one look does "
    "not cover a count that was chosen from labels that the look reuses."
)
_WORTH_SAYING = 0.75  # Of the range, and of the labels.


def it_takes(labels: int, more: str, afresh: bool) -> str:
    """A new pool has no use for the labels so far."""
    rest = ", all on new items" if afresh else f", {more} more than now"
    return f"It takes about {labels:,} labels an arm{rest}"


def how_to_label(
    study: Study, labels: int, more: bool, too_few_items: bool, anytime: bool
) -> Steps:
    """The ways that keep the guarantee come first."""
    if not more:
        return ("Label no more for now: run `cuinference compare` or `interval`.",)
    if anytime and too_few_items:
        return (f"Get at least {labels:,} new items. {NEW_POOL}",)
    if anytime:
        return make_an_order(
            study,
            f"Label down to position {labels:,} of your order, and look with --order at will. If "
            "you have no order yet, make one",
        )
    if study.growing:
        return (f"Append items with their labels until each arm has {labels:,}. Look at will.",)
    items = max(labels, min(len(arm.scored().ground) for arm in study.table.arms))
    which = f"{labels:,} of them at random" if labels < items else "them"
    return (
        "To keep the guarantee and the pilot's labels, plan again with --anytime, and label in a "
        "fixed order.",
        f"Or keep it by starting afresh: get {items:,} new items, label {which} in every arm, and "
        "look once, at the new items alone.",
        _REUSE,
    )


def forecast_notes(study: Study, labels: int, anytime: bool) -> list[str]:
    notes = ["This is a forecast, with no guarantee. It takes the pilot as typical."]
    if not (anytime or study.growing):
        notes.append(_REUSE)
    if labels > MOST_SIMULATED_LABELS:
        notes.append(f"Counts above {MOST_SIMULATED_LABELS:,} are rough extrapolations.")
    return notes


def narrowed(study: Study) -> Study | None:
    """The study as if the scale ended at the labels seen, if that is far less than its range."""
    labels = np.concatenate([arm.ground[arm.labelled] for arm in study.table.arms])
    span = study.request.high - study.request.low
    if not (0 < np.ptp(labels) < _WORTH_SAYING * span < math.inf and study.method.needs_range):
        return None
    if study.request.sd_ratio_bound is not None:  # Its method has coarse scores in the range too.
        return None
    return replace(study, request=replace(study.request, low=labels.min(), high=labels.max()))


def range_remark(study: Study, narrow: Study, labels: int, fewer: int) -> list[str]:
    if fewer > _WORTH_SAYING * labels:
        return []
    wide, seen = (f"{number(s.request.low)} to {number(s.request.high)}" for s in (study, narrow))
    return [
        f"The wide range is what costs labels: on a scale of {seen}, where the pilot's lie, about "
        f"{fewer:,} would do, but {wide} must allow for rare extreme scores. Narrow --range only "
        "if the scale rules those out, or if you cap the scores by a rule fixed beforehand."
    ]
