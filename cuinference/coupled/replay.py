"""A table of scores as an instance: its paired rows are resampled, and their means are true."""

from dataclasses import replace
from fractions import Fraction
from pathlib import PurePath

import numpy as np

from cuinference.coupled.arms import DEFAULT_GROUND_FRACTION, FiniteArm
from cuinference.coupled.feedback import FractionLike, exact_fraction
from cuinference.coupled.instance import CoupledInstance, DefaultNote
from cuinference.errors import InputError
from cuinference.intervals.sample import ASSUMED_RANGE
from cuinference.tables.scores import ScoreTable


def instance_from_table(
    table: ScoreTable,
    *,
    value_range: tuple[float, float] | None = None,
    ground_fraction: FractionLike | None = None,
    sd_ratio_bound: float | None = None,
) -> CoupledInstance:
    """An instance whose pulls draw from a table's labelled rows.

    `ground_fraction` defaults to the table's labelled share, or to 0.1 if every row is labelled.
    """
    assumed = value_range is None and table.binary
    notes = [*table.notes, *[DefaultNote.of("value_range", ASSUMED_RANGE)] * assumed]
    value_range = table.ground_range(value_range)
    table = table.inside(value_range)
    labels = sum(int(arm.labelled.sum()) for arm in table.arms)
    size = sum(len(arm.scored().ground) for arm in table.arms)
    if ground_fraction is None:
        partial = 0 < labels < size
        ground_fraction = Fraction(labels, size) if partial else DEFAULT_GROUND_FRACTION
        reason = "the table's labelled share" if partial else "the default"
        notes.append(f"The ground fraction is {float(ground_fraction):.3g}, {reason}.")
    fraction = exact_fraction(ground_fraction)

    arms = []
    for arm in table.arms:
        rows = np.column_stack([arm.ground, arm.coarse])[arm.labelled]
        paired = ~np.isnan(rows[:, 1])
        if not len(rows):
            raise InputError(f"Arm {arm.name!r} has no ground score. Label some of its rows.")
        if not paired.any():
            rows[:, 1] = value_range[0]
            notes.append(f"Arm {arm.name!r} has no paired row, so it replays a constant judge.")
        elif not paired.all():
            rows = rows[paired]
            left_out = np.count_nonzero(~paired)
            notes.append(f"Arm {arm.name!r} replays without {left_out} labels that lack a score.")
        rows = rows[np.lexsort(rows.T)]  # The file's order then has no effect.
        arms.append(FiniteArm(arm.name, rows, ground_fraction=fraction))
    sizes = sorted({len(arm.outcomes) for arm in arms})
    kept = f"{sizes[0]:,}" if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,}"
    notes.append(
        f"The replay resamples the labelled rows ({kept} an arm) and treats their means as the "
        "truth. It shows how the methods behave on such data, not which arm is really best."
    )
    return CoupledInstance(arms, value_range, sd_ratio_bound, PurePath(table.name).name, notes)


def mirror(replay: CoupledInstance) -> CoupledInstance:
    """Turn losses into rewards: both scores are reflected about the middle of the value range."""
    low, high = replay.value_range
    arms = []
    for arm in replay.arms:
        if not isinstance(arm, FiniteArm):
            raise InputError(
                f"Arm {arm.name!r} is not a table's, so its scores cannot be read as losses. Give "
                "the instance from instance_from_table, or leave lower_is_better out."
            )
        rows = low + high - arm.outcomes
        inside = (low <= arm.outcomes) & (arm.outcomes <= high)  # Rounding must not push these out.
        arms.append(replace(arm, outcomes=np.where(inside, rows.clip(low, high), rows)))
    return replace(replay, arms=tuple(arms), name=f"{replay.name} (mirrored)")
