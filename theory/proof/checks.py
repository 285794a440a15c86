"""The kinds of check, and what a check hands back."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar, overload

from cuinference.errors import InputError

Case = TypeVar("Case")
Function: TypeAlias = Callable[..., Any]
Kind: TypeAlias = Literal[
    "symbolic", "exact", "search", "enumeration", "monte-carlo", "cited", "argued"
]
PROVING: tuple[Kind, ...] = ("symbolic", "exact")
TESTING: tuple[Kind, ...] = ("search", "enumeration", "monte-carlo")


@dataclass(frozen=True)
class Outcome:
    """What a check found. `tried` counts its cases or runs; `detail` says what it saw."""

    passed: bool
    tried: int = 0
    detail: str = ""


@dataclass(frozen=True)
class Effort:
    """Scales the size of a search or a simulation: `effort(2000)` is 2,000 by default."""

    factor: float = 1.0

    def __call__(self, usual: int, *, least: int = 1) -> int:
        return max(least, round(usual * self.factor))


@dataclass(frozen=True)
class Check:
    """One step of a proof, or one test of a statement. `$...$` in `text` is typeset."""

    kind: Kind
    text: str
    run: Function | None = None
    source: str = ""
    references: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.kind in (*PROVING, *TESTING) and not callable(self.run):
            raise InputError(f"The {self.kind} check {self.text!r} needs a function to run.")


@dataclass(frozen=True)
class _CheckMaker:
    """Makes a check, as `kind(text, function)` or as the decorator `@kind(text)`."""

    kind: Kind

    @overload
    def __call__(self, text: str) -> Callable[[Function], Check]: ...
    @overload
    def __call__(self, text: str, run: Function) -> Check: ...
    def __call__(self, text: str, run: Function | None = None) -> Any:
        if run is None:
            return lambda function: Check(self.kind, text, function)
        return Check(self.kind, text, run)


symbolic = _CheckMaker("symbolic")  # Returns or yields what `identity` and `at_most` return.
exact = _CheckMaker("exact")  # Settles every case of its step in integers or fractions.
search = _CheckMaker("search")  # Hunts for a counterexample.
enumeration = _CheckMaker("enumeration")  # Exhausts a finite part of the cases.
monte_carlo = _CheckMaker("monte-carlo")


def cited(text: str, source: str, *references: str) -> Check:
    """A step that is an outside theorem. `source` names it, and `references` say where it is."""
    return Check("cited", text, source=source, references=references)


def argued(text: str) -> Check:
    """A step given in words, which no machine checked. It keeps a claim from being proved."""
    return Check("argued", text)


def for_all(cases: Iterable[Case], holds: Callable[[Case], object]) -> Outcome:
    """Test cases until one fails. `holds` returns None for a case outside the premises."""
    tried = 0
    for case in cases:
        answer = holds(case)
        if answer is None:
            continue
        tried += 1
        if not answer:
            return Outcome(False, tried, f"Counterexample: {_shown(case)}")
    return Outcome(tried > 0, tried, "" if tried else "No case met the premises.")


def _shown(case: object) -> str:
    import numpy as np

    with np.printoptions(legacy="1.25", threshold=20):
        text = " ".join(repr(case).split())
    return text if len(text) <= 300 else f"{text[:300]}…"


def parameters(function: Function, *, skip: int = 0) -> dict[str, bool]:
    """The names that a function asks for, and whether each is required."""
    own = list(inspect.signature(function).parameters.values())[skip:]
    named = (p for p in own if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return {p.name: p.default is p.empty for p in named}
