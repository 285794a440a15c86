"""Whether an instance meets Assumptions 4.1 and 4.2, arm by arm."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from cuinference.coupled.arms import Arm, MomentsArm, PlainArm, sd_ratio
from cuinference.coupled.instance import CoupledInstance
from cuinference.display import listed

_ROUNDING = 1 + 1e-9
_CLIPPED = (
    " cuucb-bounded stays valid, but it clips coarse scores to the range, so it gains from a judge "
    "only on the labels' scale."
)


@dataclass(frozen=True)
class FailedAssumption:
    assumption: str
    arm: str
    detail: str

    def __str__(self) -> str:
        return f"Assumption {self.assumption} fails for arm {self.arm!r}: {self.detail}"


@functools.lru_cache(maxsize=1)
def failed_assumptions(instance: CoupledInstance) -> tuple[FailedAssumption, ...]:
    """What keeps Theorem 5.3 from applying. An instance's ground scores are always in range."""
    return tuple(
        FailedAssumption(assumption, arm.name, detail)
        for arm in instance.arms
        for assumption, detail in (
            ("4.1", _out_of_range(arm, *instance.value_range)),
            ("4.2", _too_spread(arm, instance.sd_ratio_bound)),
        )
        if detail
    )


def failures_in_words(instance: CoupledInstance) -> Iterator[str]:
    """One note for each assumption that fails, however many arms it fails for."""
    ratios = {arm.name: sd_ratio(arm.moments) for arm in instance.arms}
    for assumption, after in (("4.1", _CLIPPED), ("4.2", "")):
        failures = [each for each in failed_assumptions(instance) if each.assumption == assumption]
        if failures[1:]:
            # The bound on the ratio that mends the worst arm mends them all.
            shown = max(failures, key=lambda each: ratios[each.arm] if assumption == "4.2" else 0)
            names = listed((repr(each.arm) for each in failures), 20)
            yield (
                f"Assumption {assumption} fails for {len(failures):,} arms: {names}. Take "
                f"{shown.arm!r}: {shown.detail}{after}"
            )
        elif failures:
            yield f"{failures[0]}{after}"


def harmless_failures(instance: CoupledInstance) -> Iterator[str]:
    """Arms that no γ fits, and to which the proof applies all the same."""
    if plain := [repr(arm.name) for arm in instance.arms if isinstance(arm, PlainArm)]:
        which = "" if len(plain) == len(instance.arms) else f" for {listed(plain)}"
        yield (
            f"There are no coarse scores{which}. The bounds stand, with a constant in their "
            "place, which gets no weight."
        )
    for arm in instance.arms:
        constant = arm.moments.coarse_variance == 0 < arm.moments.ground_variance
        if constant and not isinstance(arm, PlainArm):
            yield (
                f"Assumption 4.2 fails for arm {arm.name!r}, whose coarse score is constant. The "
                "bounds stand: the proof uses it only to bound the best weight, which is 0 here."
            )


def taken_on_trust(instance: CoupledInstance) -> Iterator[str]:
    """What the bounds need, and the instance neither states nor rules out."""
    known = {each.arm for each in failed_assumptions(instance) if each.assumption == "4.1"}
    arms = [arm for arm in instance.arms if isinstance(arm, MomentsArm) and arm.name not in known]
    if arms:
        yield (
            f"Only moments are given for {listed(repr(arm.name) for arm in arms)}. The bounds that "
            "use coarse scores take them to stay in the value range, and can fail if they leave it."
        )


def _out_of_range(arm: Arm, low: float, high: float) -> str:
    _, (least, greatest) = arm.extremes
    allowed = (
        f"the value range [{low:g}, {high:g}]. Only the paper's methods need them inside it; for "
        "those, rescale the coarse scores."
    )
    if least < low or greatest > high:
        return f"its coarse scores reach {least if least < low else greatest:g}, outside {allowed}"
    mean, variance = arm.moments.coarse_mean, arm.moments.coarse_variance
    if variance > (high - mean) * (mean - low) + (_ROUNDING - 1) * (high - low) ** 2:
        return f"a coarse mean of {mean:g} and variance of {variance:g} do not fit in {allowed}"
    return ""


def _too_spread(arm: Arm, sd_ratio_bound: float) -> str:
    ratio = sd_ratio(arm.moments)
    if ratio <= sd_ratio_bound * _ROUNDING:
        return ""
    unit = 10.0 ** (math.floor(math.log10(ratio)) - 4)
    return (
        f"its ground standard deviation is {ratio:.6g} times its coarse one, above "
        f"sd_ratio_bound = {sd_ratio_bound:g}. Raise that to {math.ceil(ratio / unit) * unit:g} "
        "or more."
    )
