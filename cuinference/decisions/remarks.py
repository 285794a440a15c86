"""What a study's result says beside its figures: the warnings, and then the notes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from cuinference.cautions import Caution
from cuinference.decisions.premises import NO_ARM, order_warnings, selection_warnings
from cuinference.decisions.progress import gaps, next_checkpoint
from cuinference.decisions.study import Study
from cuinference.display import listed
from cuinference.intervals.sample import ASSUMED_RANGE, Ends

T = TypeVar("T")
_ONE_ROW = (
    "So that later items cannot change it, each item's coarse score comes from one of its rows, "
    "picked at random. Give rows that only hold labels with --labels, or they may be picked."
)


def study_warnings(study: Study, found: Mapping[str, Ends]) -> tuple[Caution, ...]:
    """From the table, the tests of its premises, and the intervals `found`, by their names."""
    by_interval = _grouped((name, ends.warnings) for name, ends in found.items())
    return (
        *study.table.warnings,
        *selection_warnings(study.counted_arms),
        *(order_warnings(study.table) if study.method.reads_in_order else []),
        *(replace(c, text=_about(names, c.text)) for c, names in by_interval.items()),
    )


def study_notes(
    study: Study, found: Mapping[str, Ends], warnings: Sequence[Caution], *, looking: bool = True
) -> tuple[str, ...]:
    notes, arms = list(map(str, warnings)), study.counted_arms
    if empty := listed(arm.name for arm in arms if not arm.labelled.any()):
        notes.append(f"No label to use for {empty}: any mean in the range is possible.")
    # There the test of the labels' randomness is blind.
    if blind := listed(
        arm.name
        for arm in arms
        if arm.labelled.any() and arm.judged[arm.labelled].mean() < 0.5 < arm.judged.mean()
    ):
        notes.append(
            f"In {blind} most labels have no coarse score. If they were picked because the "
            "judge could not score them, they are not random, and the guarantee does not hold."
        )
    notes += _looking(study) if looking else []
    by_interval = _grouped((name, ends.notes) for name, ends in found.items())
    notes += [_about(names, text) for text, names in by_interval.items()]
    notes += [*study.table.notes, *([ASSUMED_RANGE] if study.range_assumed else [])]
    return tuple(dict.fromkeys(notes))  # The table's notes repeat its warnings.


def _looking(study: Study) -> list[str]:
    premise = "Items must be independent draws from the inputs that you care about"
    if study.growing:
        repeated = any(arm.steady is not None for arm in study.table.arms)
        return [
            f"{premise}, labelled at random. You may look again whenever whole items are "
            "appended to every arm. No arm or group may be added later. To fill in labels on "
            "rows already there, use --anytime.",
            *[_ONE_ROW] * repeated,
        ]
    if not study.pool:
        return [f"{premise}, labelled at random, in a number fixed beforehand."]
    return [
        f"{premise}. Look as often as you like, as long as the pool, the order, the options "
        "and the scores already entered stay the same.",
        *gaps(study),
        *next_checkpoint(study),
    ]


def _about(names: str, text: str) -> str:
    return text if names == NO_ARM else f"For {names}: {text}"


def _grouped(remarks: Iterable[tuple[str, tuple[T, ...]]]) -> dict[T, str]:
    """Each remark once, with the names of the intervals that it is about."""
    names: dict[T, list[str]] = {}
    for name, own in remarks:
        for remark in own:
            names.setdefault(remark, []).append(name)
    return {remark: listed(about, 4) for remark, about in names.items()}
