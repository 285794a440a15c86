"""What both kinds of plan say: how to go on, and what a wide range costs."""

import math
from dataclasses import replace

import numpy as np

from cuinference.decisions.forecast import FEWEST_PILOT_LABELS, MOST_SIMULATED_LABELS
from cuinference.decisions.progress import NEW_POOL
from cuinference.decisions.study import Study
from cuinference.display import number

NO_PILOT = (
    f"A plan needs a pilot of at least {FEWEST_PILOT_LABELS} labels an arm, and 50 is better. "
    "`cuinference order` says which items to label."
)
PLAN_TERMS = {"pilot": "the labels that you have so far, which are the trusted scores."}
_REUSE = (
    "The proof for one look does not cover a count that was chosen from labels that the look "
    "reuses. To stay within a proof, leave the pilot's labels out, or plan with --anytime."
)
_WORTH_SAYING = 0.75  # Of the range, and of the labels.


def label_about(labels: int, more: str, afresh: bool) -> str:
    """A new pool has no use for the labels so far."""
    return f"Label about {labels:,} {'new ' * afresh}items an arm" + f", {more} more than now" * (
        not afresh
    )


def how_to_label(labels: int, more: bool, too_few_items: bool, anytime: bool) -> list[str]:
    if not more:
        return ["Label no more for now: run `cuinference compare` or `interval`."]
    if anytime and too_few_items:
        return [f"Get at least {labels:,} new items. {NEW_POOL}"]
    if anytime:
        return [
            f"Label down to position {labels:,} of your order, and look with --order at will. If "
            "you have no order yet, run `cuinference order TABLE --out order.csv`."
        ]
    get = "Add new items, and label" if too_few_items else "Label items at random"
    return [f"{get} until each arm has {labels:,} labels. Then look once.", _REUSE]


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
