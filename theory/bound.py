"""A bound as one value. Tables, sweeps, inversions, plots and runs all work from lists of these."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeAlias, TypeVar

from cuinference.display import listed, number
from cuinference.errors import InputError
from cuinference.kinds import Floats, Guarantee
from theory.search import Ladder

P = TypeVar("P", bound="Problem")

# A "term" is a constant that bounds are built from, and bounds nothing itself.
Kind: TypeAlias = Literal["lower", "upper", "trivial", "term"]


class NotApplicableError(InputError):
    """An assumption fails, so there is no number. The message is a sentence that says why."""


@dataclass(frozen=True)
class Bound(Generic[P]):
    """A bound on regret or cost, as a function of the problem.

    Args:
        id: Its key in JSON, and its heading in a sweep.
        value: It raises `NotApplicableError` where an assumption fails.
        covers: The algorithms that it is about. None at all stands for every one.
        guarantee: Only a user's bound has "none". An "asymptotic" one holds at no given horizon,
            so it is neither inverted nor checked against runs.
        on_average: Whether it bounds the mean over runs, or each run with probability 1 − δ.
        falls_with: The parameters with which it provably never rises (for the horizon, per round).
            A search may then bisect, where it otherwise tries every value.
        note: What a reader must know wherever its number is shown.
    """

    id: str
    title: str
    kind: Kind
    value: Callable[[P], float] = field(repr=False)
    _: KW_ONLY
    covers: tuple[str, ...] = ()
    guarantee: Guarantee = "finite-sample"
    on_average: bool = True
    falls_with: tuple[str, ...] = field(default=(), repr=False)
    note: str = field(default="", repr=False)

    @property
    def is_users(self) -> bool:
        return self.guarantee == "none"

    @property
    def heading(self) -> str:
        """Its name in a table."""
        if not self.is_users:
            return self.title
        return f"{self.id}: your {self.kind} bound, unproved"

    def at(self, problem: P) -> float | None:
        """Its value, or None where it does not apply."""
        return evaluate([self], problem).values[self.id]


class Evaluated(NamedTuple):
    """By id: every bound's value or None, and the reason for each None."""

    values: dict[str, float | None]
    reasons: dict[str, str]


def evaluate(bounds: Iterable[Bound[P]], problem: P) -> Evaluated:
    found = Evaluated({}, {})
    for bound in bounds:
        try:
            value = found.values[bound.id] = float(bound.value(problem))
            if math.isnan(value):
                raise NotApplicableError("It is not a number here.")
        except NotApplicableError as error:
            found.values[bound.id], found.reasons[bound.id] = None, str(error)
    return found


def shared_notes(bounds: Iterable[Bound[P]]) -> list[str]:
    """Their notes, each once."""
    notes = (_users_note(bound) if bound.is_users else bound.note for bound in bounds)
    return list(dict.fromkeys(filter(None, notes)))


def own_finding(bound: Bound[P], value: float | None) -> str:
    found = "does not apply here" if value is None else f"is {number(value)}"
    return f"Your {bound.kind} bound {bound.id}, which is unproved, {found}."


def _users_note(bound: Bound[P]) -> str:
    who = listed(bound.covers) or "any algorithm"
    what = f"the mean of {who}" if bound.on_average else f"each run of {who} with probability 1 − δ"
    said = f"Your unproved {bound.kind} bound {bound.id} is {bound.title}."
    return f"{said} It is taken to bound {what}. {bound.note}".strip()


class Quantities(NamedTuple):
    """What a user's bound may name. A name in both `by_arm` and `by_fidelity` has a row an arm."""

    values: Mapping[str, float | Floats]
    by_arm: frozenset[str]
    by_fidelity: frozenset[str] = frozenset()

    def require(self, names: Iterable[str], user: str) -> None:
        for name in names:
            if name not in self.values:
                kinds = {
                    "The numbers are": self.values.keys() - self.by_arm - self.by_fidelity,
                    "For each arm there are": self.by_arm,
                    "For each fidelity there are": self.by_fidelity,
                }
                known = (f"{kind}: {', '.join(sorted(of))}." for kind, of in kinds.items() if of)
                raise InputError(f"{user} names {name!r}, which is unknown. {' '.join(known)}")


class Problem(ABC):
    """An instance with all else that its bounds depend on."""

    measure: ClassVar[str]  # What its bounds are on.
    terms: ClassVar[Mapping[str, str]]  # The words that a reader of them needs.

    @property
    @abstractmethod
    def most_points(self) -> int:
        """At how many values all our bounds can be worked out in a few minutes."""

    @abstractmethod
    def ladders(self) -> Mapping[str, Ladder | None]:
        """What can be inverted, and where to search. None stands for the bound's own value."""

    @abstractmethod
    def describe(self, but: str = "") -> str:
        """Its parameters in words, leaving one out."""

    @abstractmethod
    def parameters(self) -> Sequence[str]:
        """The names that `varied` takes."""

    @abstractmethod
    def varied(self, name: str, value: float) -> Self:
        """The same with one parameter changed.

        It raises `NotApplicableError` if the value is well-formed but breaks the model.
        """

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Those of its parameters that are no part of the instance."""

    @abstractmethod
    def notes(self) -> tuple[str, ...]:
        """What a reader of its bounds must know of the instance."""

    @abstractmethod
    def quantities(self) -> Quantities: ...
