"""A coupled bandit problem: arms, a value range, and a bound on their ratios of spread."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuinference.arguments import ordered_pair, positive
from cuinference.coupled.arms import Arm, MomentsArm, PlainArm, sd_ratio
from cuinference.coupled.feedback import FractionLike, exact_fraction
from cuinference.errors import InputError
from cuinference.kinds import Floats

MAX_ARMS = 1000


class DefaultNote(str):
    """A note that `setting` took its default. A value given later outdates it."""

    setting: str

    @classmethod
    def of(cls, setting: str, text: str) -> "DefaultNote":
        note = cls(text)
        note.setting = setting
        return note


@dataclass(frozen=True, eq=False, init=False)
class CoupledInstance:
    """A bandit problem whose truth is known: arms whose ground scores lie in `value_range`.

    `sd_ratio_bound` is γ of Assumption 4.2. It defaults to the largest ratio of ground to coarse
    standard deviation among the arms, and `notes` then says so.
    """

    arms: tuple[Arm, ...]
    value_range: tuple[float, float]
    sd_ratio_bound: float
    name: str
    notes: tuple[str, ...]

    def __init__(
        self,
        arms: Sequence[Arm],
        value_range: tuple[float, float],
        sd_ratio_bound: float | None = None,
        name: str = "instance",
        notes: Sequence[str] = (),
    ) -> None:
        value_range = ordered_pair("value_range", value_range)
        check_scale(*value_range)
        check_arm_names([arm.name for arm in arms])
        for arm in arms:
            _check_range(arm, *value_range)
        if sd_ratio_bound is None:
            sd_ratio_bound = max(sd_ratio(arm.moments) for arm in arms) or 1.0
            if not all(isinstance(arm, PlainArm) for arm in arms):
                reason = "the largest ratio of ground to coarse standard deviation among the arms"
                text = f"sd_ratio_bound was not given, and is {sd_ratio_bound:.4g}: {reason}."
                notes = (*notes, DefaultNote.of("sd_ratio_bound", text))
        vars(self).update(
            arms=tuple(arms),
            value_range=value_range,
            sd_ratio_bound=positive("sd_ratio_bound", sd_ratio_bound),
            name=name,
            notes=tuple(notes),
        )

    @property
    def span(self) -> float:
        """b, the length of the value range."""
        return self.value_range[1] - self.value_range[0]

    @property
    def has_coarse_scores(self) -> bool:
        """Whether every arm has them."""
        return not any(isinstance(arm, PlainArm) for arm in self.arms)

    @property
    def means(self) -> Floats:
        """The true ground mean of each arm."""
        return np.array([arm.moments.ground_mean for arm in self.arms])

    @property
    def gaps(self) -> Floats:
        """How far each arm's ground mean lies below the best. Rounding alone makes no gap."""
        means = self.means
        gaps = means.max() - means
        sds = np.sqrt([arm.moments.ground_variance for arm in self.arms])
        # A range far wider than the scores must not hide their gaps.
        size = min(np.abs(self.value_range).max(), 1e3 * (np.abs(means) + sds).max())
        return np.where(gaps > 8 * np.spacing(size), gaps, 0.0)

    @property
    def range_assumed(self) -> bool:
        """Whether `value_range` is a guess from a table's labels."""
        return any(isinstance(n, DefaultNote) and n.setting == "value_range" for n in self.notes)

    def with_ground_fraction(self, ground_fraction: FractionLike) -> "CoupledInstance":
        """The same instance with one ground fraction for every arm."""
        fraction = exact_fraction(ground_fraction)
        return replace(self, arms=tuple(arm.with_ground_fraction(fraction) for arm in self.arms))

    def revised(
        self,
        value_range: tuple[float, float] | None = None,
        sd_ratio_bound: float | None = None,
        ground_fraction: FractionLike | None = None,
    ) -> "CoupledInstance":
        """The same arms with some settings replaced, less the notes on those settings' defaults."""
        given = {
            "value_range": value_range,
            "sd_ratio_bound": sd_ratio_bound,
            "ground_fraction": ground_fraction,
        }
        outdated = [setting for setting, value in given.items() if value is not None]
        return CoupledInstance(
            (self if ground_fraction is None else self.with_ground_fraction(ground_fraction)).arms,
            value_range or self.value_range,
            self.sd_ratio_bound if sd_ratio_bound is None else sd_ratio_bound,
            self.name,
            [n for n in self.notes if not (isinstance(n, DefaultNote) and n.setting in outdated)],
        )


def check_scale(low: float, high: float) -> None:
    """Refuse a range on which floats cannot hold a variance, or tell two means apart."""
    largest, shown = max(abs(low), abs(high)), f"The value range [{low!r}, {high!r}]"
    if largest > 1e150 or high - low < 1e-140:
        raise InputError(
            f"{shown} is beyond the limits: a length of at least 1e-140, and ends of size at most "
            "1e150. Rescale the scores."
        )
    if high - low < 1e-12 * largest:
        raise InputError(f"{shown} is too short for its distance from 0. Subtract its low end.")


def check_arm_names(names: Sequence[str]) -> None:
    if not 1 <= len(names) <= MAX_ARMS:
        raise InputError(f"There must be from 1 to {MAX_ARMS:,} arms, not {len(names):,}.")
    [(name, count)] = Counter(names).most_common(1)
    if count > 1:
        raise InputError(f"{count} arms are named {name!r}. Give each its own name.")


def _check_range(arm: Arm, low: float, high: float) -> None:
    (least, greatest), _ = arm.extremes
    if least < low or greatest > high:
        raise InputError(
            f"Arm {arm.name!r} has a ground score of {least if least < low else greatest:g}, "
            f"outside the value range [{low:g}, {high:g}]. Widen the range."
        )
    if isinstance(arm, MomentsArm):
        mean, variance = arm.moments.ground_mean, arm.moments.ground_variance
        most = (high - mean) * (mean - low)
        if variance > most * (1 + 1e-9):
            raise InputError(
                f"Arm {arm.name!r} has ground variance {variance:g}, but scores in "
                f"[{low:g}, {high:g}] with mean {mean:g} have at most {most:g}."
            )
