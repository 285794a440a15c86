"""A user's own bound, from a formula or a function. Nothing here proves it."""

import inspect
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from cuinference import blame
from cuinference.arguments import choose
from cuinference.errors import InputError
from theory.bound import Bound, NotApplicableError, Problem

BoundLike: TypeAlias = str | Callable[..., float | None] | Bound[Any]
BoundsLike: TypeAlias = BoundLike | Iterable[BoundLike] | None

MOST_BOUNDS = 20
_UNNAMED = "yours"


def own_bound(
    formula: BoundLike,
    *,
    name: str | None = None,
    kind: Literal["upper", "lower"] | None = None,
    covers: Any = (),
    on_average: bool = False,
) -> Bound[Any]:
    """Your own bound on regret or cost, for the `bounds` argument of any function that has one.

    Args:
        formula: Text such as "sum(8*log(horizon)/gap)", or a function whose parameters are named
            after the quantities that it needs. A function returns None where it does not apply.
        name: Its key in results. Text may give it too, as in "mine <= ...".
        kind: "upper", the default, or "lower". Text may give it too, as in "mine >= ...".
        covers: The algorithms that it is said to hold for. The default is every one that is run.
        on_average: For a cost: it bounds the mean, and not each run with probability 1 − δ.
    """
    bound = formula if isinstance(formula, Bound) else _read(formula)
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise InputError(f"A bound's name must be some text, not {name!r}.")
    if kind is not None:
        choose("kind of bound", kind, dict.fromkeys(("upper", "lower")))
    several = isinstance(covers, Iterable) and not isinstance(covers, str)
    return replace(
        bound,
        id=name or bound.id,
        kind=kind or bound.kind,
        covers=tuple(map(_name_of, covers if several else [covers])) or bound.covers,
        guarantee="none",
        on_average=bool(on_average) or bound.on_average,
    )


def own_bounds(
    given: BoundsLike, taken: Collection[str], *, on_average: bool
) -> tuple[Bound[Any], ...]:
    """One bound or several. Those of one name are numbered."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    listed: Any = given if several else [] if given is None else [given]
    found: dict[str, Bound[Any]] = {}
    for each in listed:
        if len(found) == MOST_BOUNDS:
            raise InputError(f"Give at most {MOST_BOUNDS} bounds of your own at a time.")
        bound = own_bound(each, on_average=on_average)
        if bound.id in taken:
            raise InputError(f"{bound.id} is the name of one of our bounds. Give yours another.")
        key, count = bound.id, 1
        while key in found:
            key = f"{bound.id}_{(count := count + 1)}"
        found[key] = replace(bound, id=key)
    return tuple(found.values())


def _name_of(algorithm: Any) -> str:
    named = blame.underlying(getattr(algorithm, "step", algorithm))
    return getattr(algorithm, "name", "") or getattr(named, "__name__", str(named))


def _read(given: object) -> Bound[Any]:
    if isinstance(given, str):
        if ".py:" in given:
            raise InputError(f"Import the bound {given!r}, and pass it in place of this text.")
        from theory.bounds.formulas import read_formula

        formula = read_formula(given)
        name, kind = formula.name or _UNNAMED, formula.kind or "upper"
        note = "A sum that holds gap leaves out the best arm." * ("sum" in formula.text)
        return Bound(name, formula.text, kind, _Finite(formula), on_average=False, note=note)
    if not callable(given):
        raise InputError(f"A bound is a formula in text, or a function, and not {given!r:.80}.")
    name = getattr(blame.underlying(given), "__name__", "")
    title = f"the function {name}" if name.isidentifier() else "a function"
    name = name if name.isidentifier() else _UNNAMED
    return Bound(name, title, "upper", _Finite(_Function.of(given)), on_average=False)


@dataclass(frozen=True)
class _Finite:
    value: Callable[[Problem], float]

    def __call__(self, problem: Problem) -> float:
        if not math.isfinite(found := self.value(problem)):
            raise NotApplicableError(
                "Your bound is not a finite number here. Look for a division by 0, or the "
                "logarithm or root of a negative number."
            )
        return found


@dataclass(frozen=True)
class _Function:
    """It is given the quantities that its parameters name, or all if it takes `**keywords`."""

    function: Callable[..., Any]
    needs: tuple[str, ...]
    takes: tuple[str, ...] | None

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "_Function":
        try:
            every = inspect.signature(function).parameters.values()
        except ValueError:
            raise InputError(f"{function!r} names no parameters. Wrap it in a function.") from None
        named = [p for p in every if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        takes_all = any(p.kind == p.VAR_KEYWORD for p in every)
        needs = tuple(p.name for p in named if p.default is p.empty)
        return cls(function, needs, None if takes_all else tuple(p.name for p in named))

    def __call__(self, problem: Problem) -> float:
        quantities = problem.quantities()
        quantities.require(self.needs, "The function that gives your bound")
        # Copies, so that a function which sorts its gaps in place changes nothing of ours.
        arguments = {
            name: value.copy() if isinstance(value, np.ndarray) else value
            for name, value in quantities.values.items()
            if self.takes is None or name in self.takes
        }
        try:
            with np.errstate(all="ignore"):
                found = self.function(**arguments)
        except (Exception, SystemExit) as error:
            raise blame.raised(self.function, error, f"with {problem.describe()}") from error
        if found is None:
            raise NotApplicableError("Your function returned None here.")
        found = found[()] if isinstance(found, np.ndarray) else found
        if isinstance(found, bool) or not isinstance(found, Real):
            raise blame.fault(self.function, f"returned {found!r:.80}, and a bound is one number.")
        try:
            return float(found)
        except OverflowError:  # From an integer too large for a float.
            return math.inf
