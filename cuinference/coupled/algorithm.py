"""A coupled bandit algorithm as one value."""

from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from cuinference.arguments import choose
from cuinference.blame import underlying
from cuinference.coupled.players.asking import AskerClass, AskingPlayer
from cuinference.coupled.players.base import Player
from cuinference.coupled.players.factored import FactoredIndex, FactoredPlayer
from cuinference.coupled.players.function import FunctionPlayer, Index
from cuinference.coupled.state import Setting
from cuinference.errors import InputError
from cuinference.kinds import Guarantee

Need: TypeAlias = Literal["coarse_scores", "coarse_in_range", "sd_ratio_bound"]
Step: TypeAlias = Index | AskerClass | FactoredIndex


@dataclass(frozen=True)
class Algorithm:
    """How to choose arms, with all that studies, checks and plots need to know of it.

    Args:
        step: A function `index(arm, t, delta)` of an `ArmStatistics`, or a class with
            `__init__(setting, rng)`, `ask()` and `tell(arm, ground, coarse)`.
        name: What results call it. The default is the step's own name.
        guarantee: "anytime" declares that an arm's index stays at or above its mean in all rounds,
            with probability at least 1 − delta. `run_bandits` checks that before it runs.
        description: A line for the report.
        needs: Any of "coarse_scores", "coarse_in_range" and "sd_ratio_bound".
        rests_on: The ids of the inequalities behind the guarantee, which are checked as well.
        colour: Its place in the plots' palette. The default is a place that is free.
    """

    step: Step
    name: str = ""
    _: KW_ONLY
    guarantee: Guarantee = "none"
    description: str = ""
    needs: Collection[Need] = ()
    rests_on: Collection[str] = ()
    colour: int | None = None

    def __post_init__(self) -> None:
        step = underlying(self.step)
        if _asks(step) != isinstance(step, type) or not (
            callable(step) or isinstance(step, FactoredIndex)
        ):
            raise InputError(
                "A coupled algorithm is a name, a function index(arm, t, delta), or a class with "
                f"ask and tell (the class itself, as each run makes its own), not {self.step!r}."
            )
        if not isinstance(self.name, str):
            raise InputError(f"An algorithm's name must be text, not {self.name!r}.")
        choose("guarantee of an index", self.guarantee, dict.fromkeys(("anytime", "none")))
        if self.guarantee != "none" and _asks(step):
            raise InputError("Only an index can be declared a bound. Leave the guarantee out.")
        for field in ("needs", "rests_on"):
            given = getattr(self, field)
            object.__setattr__(self, field, (given,) if isinstance(given, str) else tuple(given))
        for need in self.needs:
            choose("need", need, dict.fromkeys(get_args(Need)))


def start(
    algorithm: Algorithm, setting: Setting, fractions: Sequence[Fraction], rng: np.random.Generator
) -> Player:
    """The algorithm before its first round."""
    step: Any = algorithm.step
    if isinstance(step, FactoredIndex):
        return FactoredPlayer(step, setting, fractions)
    if _asks(underlying(step)):
        return AskingPlayer(step, algorithm.name, setting, rng)
    return FunctionPlayer(step, algorithm.name, setting, fractions)


def _asks(step: object) -> bool:
    return hasattr(step, "ask") and hasattr(step, "tell")
