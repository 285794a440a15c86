"""A user's bound as a formula: read by the prover's grammar, and worked out with NumPy.

The language gains `sum`, and `min` and `max` of one term. Each runs over the fidelities if its
term depends on them, and otherwise over the arms: all of them, or the worse ones if it holds `gap`.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np
from lark import Token, Tree
from scipy.special import rel_entr

from cuinference.errors import InputError
from cuinference.kinds import Floats
from theory.bound import Kind, Problem, Quantities
from theory.prover.reading.expressions import Expressions, Node
from theory.prover.reading.grammar import parse
from theory.prover.reading.source import Source
from theory.prover.reading.tokens import tokenize
from theory.prover.terms import Call, Operator, Term, variables

_KINDS: dict[str, Kind] = {"<=": "upper", "<": "upper", ">=": "lower", ">": "lower"}
_FOLDS = {"+": np.add, "*": np.multiply, "min": np.minimum, "max": np.maximum}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "-": np.subtract,
    "/": np.divide,
    "^": np.power,
    "neg": np.negative,
    "pi": lambda: np.pi,
    "ceiling": np.ceil,
    "kl": lambda p, q: rel_entr(p, q) + rel_entr(1 - p, 1 - q),
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "abs", "floor")},
    **{name: getattr(np, name) for name in ("cosh", "sinh", "tanh")},
}
_REDUCTIONS = {"sum": (np.add, 0.0), "min": (np.minimum, np.inf), "max": (np.maximum, -np.inf)}


@dataclass(frozen=True)
class Formula:
    """`name` and `kind` are what `NAME <= ...` or `NAME >= ...` said, if anything."""

    text: str
    term: Term
    name: str | None
    kind: Kind | None

    def __call__(self, problem: Problem) -> float:
        quantities = problem.quantities()
        quantities.require(variables(self.term), f"The bound {self.text!r}")
        with np.errstate(all="ignore"):
            value, free = _work_out(self.term, quantities)
        if free:
            name = min(free)
            each = "fidelity" if name in quantities.by_fidelity else "arm"
            raise InputError(
                f"In the bound {self.text!r}, {name} has a value for each {each}. Put it inside "
                "sum(...), min(...) or max(...)."
            )
        return float(np.asarray(value).item())


class _Reducing(Expressions):
    def head(self, function: Token, *scripts: Any) -> tuple[Term, ...]:
        if function in _REDUCTIONS and (index := scripts[1]):
            self._refuse(index, f"Leave the index out, as in {function}(1/gap).")
        return super().head(function, *scripts)

    def _apply(self, head: Node, arguments: tuple[Term, ...]) -> Term:
        name, _, power = head.terms
        if name in _REDUCTIONS and len(arguments) == 1 and power == "":
            return Call(cast(Operator, name), arguments)
        if name == "sum":
            self._refuse(head, "sum takes one term, as in sum(1/gap).")
        return super()._apply(head, arguments)


def read_formula(text: str) -> Formula:
    source = Source(text, "bound")
    tokens = tokenize(source)
    if not tokens:
        source.refuse(0, "It is empty. Write a formula, such as sum(8*log(horizon)/gap).")
    lists: Any = parse(source, tokens).children
    items = lists[0].children if isinstance(lists[0], Tree) else []
    shape = "Write one formula, alone or as NAME <= FORMULA, or NAME >= FORMULA for a lower bound."
    if len(lists) > 1 or len(items) != 1 or items[0].data != "chain":
        source.refuse(0, shape)
    reader = _Reducing(source)
    *named, formula = (reader.build(c) for c in items[0].children if isinstance(c, Tree))
    marks = [str(child) for child in items[0].children if isinstance(child, Token)]
    if named and (named[1:] or named[0].kind != "name" or marks == ["!="]):
        source.refuse(0, shape)
    shown = text[formula.start : formula.end] if named else text.strip()
    name = text[named[0].start : named[0].end] if named else None
    return Formula(shown, formula.term, name, _KINDS.get(marks[0]) if marks else None)


class _Value(NamedTuple):
    """Arms run down and fidelities across. `free` are the names that make it more than a number."""

    array: Floats | float
    free: frozenset[str] = frozenset()


def _work_out(term: Term, quantities: Quantities) -> _Value:
    if isinstance(term, Fraction):
        return _Value(float(term) if term < 1e308 else np.inf)
    if isinstance(term, str):
        array = np.asarray(quantities.values[term], dtype=float)
        shape = (len(array), -1) if term in quantities.by_arm else (1, -1)
        return _Value(array.reshape(shape), frozenset([term] if array.ndim else []))
    parts = [_work_out(argument, quantities) for argument in term.arguments]
    if term.operator in _REDUCTIONS and len(parts) == 1:
        return _reduce(term.operator, parts[0], quantities)
    arrays, free = [p.array for p in parts], frozenset().union(*(p.free for p in parts))
    if term.operator in _FOLDS:
        return _Value(functools.reduce(_FOLDS[term.operator], arrays), free)
    return _Value(_FUNCTIONS[term.operator](*arrays), free)


def _reduce(name: str, value: _Value, quantities: Quantities) -> _Value:
    operation, empty = _REDUCTIONS[name]
    if value.free & quantities.by_fidelity:
        # What is left of a name that varies both ways varies by arm, as `mean` does.
        left = value.free - quantities.by_fidelity
        left |= {"mean"} if value.free & quantities.by_fidelity & quantities.by_arm else set()
        return _Value(operation.reduce(value.array, axis=1, keepdims=True), left)
    if not value.free:
        raise InputError(
            f"{name}(...) of one term runs over the arms or the fidelities, so that term must "
            f"hold one of: {', '.join(sorted(quantities.by_arm | quantities.by_fidelity))}. "
            "To count the arms, use arms."
        )
    kept = np.asarray(quantities.values["gap"]) > 0 if "gap" in value.free else slice(None)
    return _Value(operation.reduce(np.ravel(value.array)[kept], initial=empty))
