"""Steps that need an axiom: each finds its instances for one comparison or formula."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from cuinference.errors import InputError
from theory.kernel import axioms, rules
from theory.kernel.rules import Theorem
from theory.kernel.terms import (
    ENDLESS,
    TRUE,
    Symbol,
    Term,
    Value,
    all_of,
    fresh,
    implies,
    in_range,
    make,
    number,
    opened,
    shape,
    substitute,
)
from theory.tactics.closing import StepError, close
from theory.tactics.grounding import ROUNDS, Ground, Grounding

_BOUNDS = ("<=", "<", ">=", ">")
_ZERO, _ONE = number(0), number(1)


def symbols_of(theorem: Theorem) -> dict[str, Symbol]:
    mentioned = theorem.formula.symbols.union(*(each.symbols for each in theorem.hypotheses))
    return {symbol.name: symbol for symbol in sorted(mentioned, key=repr)}


def peeled(
    goal: Term, *, fixed_only: bool = False, until: Term | None = None
) -> tuple[list[Term], Term, Term]:
    """Its leading `forall`s, the condition that they and its `=>`s impose, and what is left."""
    binders, conditions = [], []
    while goal.head in ("forall", "=>") and goal is not until:
        condition = in_range(goal, Term(goal.bound)) if goal.bound else goal.arguments[0]
        if fixed_only and condition.is_random:
            break
        binders += [goal] * bool(goal.bound)
        conditions.append(condition)
        goal = goal.arguments[-1]
    return binders, all_of(*conditions), goal


@dataclass(frozen=True)
class Context:
    """What a step may use, and the condition under which it is taken."""

    grounds: Sequence[Ground]
    definitions: Mapping[Symbol, tuple[Value, Theorem]]
    condition: Term = TRUE
    hints: Mapping[str, Term] = field(default_factory=dict)

    def prove(self, goal: Term, *more: Theorem) -> Theorem:
        """By `close`, with the help of the axioms on independence."""
        _, condition, body = peeled(goal, fixed_only=True)
        grounds = [*map(Ground, more), *self.grounds]
        if body.head == "independent" and len(body.arguments) == 3:
            grounds += map(Ground, independence(replace(self, condition=condition), body))
        return close(goal, grounds, self.hints)

    def apply(self, axiom: Theorem, **values: Term | Value) -> Theorem:
        symbols = symbols_of(axiom)
        wrapped = {symbols[n]: Value(v) if isinstance(v, Term) else v for n, v in values.items()}
        return rules.specialise(axiom, wrapped, self.condition, self.prove)

    def atoms(self, target: Term, *, rounds: int = ROUNDS) -> dict[Term, bool]:
        """What the grounds speak of in this case, and whether each was cited."""
        goal = implies(self.condition, target)
        return Grounding(goal, self.grounds, {}, rounds=rounds).atoms

    def unfolded(self, term: Term) -> Term:
        for symbol, (value, _) in reversed(list(self.definitions.items())):
            if symbol.role == "random":
                term = substitute(term, {symbol: value})
        return term


def _family(binder: Term, body: Term | None = None) -> Value:
    assert binder.bound
    return Value(body or binder.arguments[2], (binder.bound,))


def _rebound(binder: Term, variable: Symbol) -> Term:
    return Term(binder.head, (*binder.arguments[:2], *opened(binder, Term(variable))), variable)


def _tail_bound(target: Term) -> tuple[Term, Term]:
    """The event and the bound."""
    if target.head not in ("<=", "<") or target.arguments[0].head != "P":
        raise InputError("This kind of step ends with P(event) <= bound, under fixed conditions.")
    return target.arguments[0].arguments[0], target.arguments[1]


def weakening(context: Context, target: Term) -> Iterator[Theorem]:
    """An event implies one of those that the cited lines bound."""
    if target.head == ">=" and target.arguments[0].head == "P":
        (good,), least = target.arguments[0].arguments, target.arguments[1]
        yield context.apply(axioms.complement(), A=good)
        target = make("<=", make("P", make("not", good)), make("-", _ONE, least))
    event, bound = _tail_bound(target)
    atoms = context.atoms(make("=", bound, bound), rounds=0)
    chances = [part for part in bound.parts() if part.head == "P"]
    for atom in (each for each, cited in atoms.items() if cited and each.head in _BOUNDS):
        if (chance := atom.arguments[0]).head == "P" and atom.head in (">=", ">"):
            yield context.apply(axioms.complement(), A=chance.arguments[0])
            chance = make("P", make("not", chance.arguments[0]))
        chances += [chance] * (chance.head == "P")
    events = {f"B{n}": chance.arguments[0] for n, chance in enumerate(dict.fromkeys(chances))}
    try:
        yield context.apply(axioms.covering(len(events)), A=event, **events)
    except StepError as error:
        why = f"Its event was not shown to imply one whose probability is bounded. {error}"
        raise StepError(why, undecided=error.undecided) from None


def union(context: Context, target: Term, tail: Term | None) -> Iterator[Theorem]:
    """By default the bound is shared equally, or as 1/2, 1/6, 1/12, … over an endless range."""
    event, bound = _tail_bound(target)
    if event.head != "exists" or not event.bound or event.arguments[0] == ENDLESS:
        raise InputError(
            "`union` is for P(exists k in m..n: A) <= p, where n may be left out. For "
            "P(A or B) <= p, use `weaken` and cite the lines that bound P(A) and P(B)."
        )
    low, high, inner = event.arguments
    if high == ENDLESS:
        place = make("+", make("-", Term(event.bound), low), _ONE)
        rest = _family(event, tail or make("/", bound, place))
        yield context.apply(axioms.endless_union(), m=low, A=_family(event), F=rest)
        return
    yield context.apply(axioms.finite_union(), m=low, n=high, A=_family(event))
    total = Term("sum", (low, high, make("P", inner)), event.bound)
    yield from termwise(context, make("<=", total, bound))


def induction(context: Context, binder: Term, *, down: bool) -> Iterator[Theorem]:
    start = binder.arguments[down]
    if start == ENDLESS or not binder.bound:
        raise StepError("Induction needs a whole variable with an end to start from.")
    statement = implies(in_range(binder, Term(binder.bound)), binder.arguments[2])
    axiom = axioms.induction(down=down)
    principle = replace(context, condition=TRUE).apply(axiom, A=_family(binder, statement), m=start)
    yield principle
    for needed in principle.formula.arguments[0].arguments:
        # Under its own name, so that hints can speak of it.
        named = _rebound(needed, binder.bound) if needed.bound else needed
        yield context.prove(implies(context.condition, named))


def termwise(context: Context, target: Term) -> Iterator[Theorem]:
    """Compare sums over one range. What is outside the sums is shared equally among the terms."""
    first = next((part for part in target.parts() if part.head == "sum"), None)
    if first is None or not first.bound:
        raise InputError("There is no sum to compare term by term.")
    low, high = ends = first.arguments[:2]
    for factors, rest in _gaps(target, lambda t: t.head == "sum" and t.arguments[:2] == ends):
        count = high if low == _ONE else make("+", make("-", high, low), _ONE)
        values: dict[str, Term | Value] = {"c": make("/", rest, count) if rest else _ZERO}
        for place, (total, factor) in enumerate(factors.items()):
            values |= {f"a{place}": factor, f"f{place}": _family(total)}
        principle = replace(context, condition=TRUE).apply(
            axioms.termwise(len(factors)), m=low, n=high, **values
        )
        conditions, conclusion = principle.formula.arguments
        is_forwards, each = conditions.arguments
        each = _rebound(each, fresh(first.bound, each.symbols))
        shown = [context.prove(implies(context.condition, part)) for part in (is_forwards, each)]
        yield by_logic(implies(context.condition, conclusion), principle, *shown)


def meanwise(context: Context, target: Term, size: Term) -> Iterator[Theorem]:
    """Compare expectations by comparing what is inside them, each of which is within `size`."""
    for factors, rest in _gaps(target, lambda term: term.head == "E"):
        values: dict[str, Term | Value] = {"c": rest or _ZERO, "M": size}
        for place, (mean, factor) in enumerate(factors.items()):
            values |= {f"a{place}": factor, f"X{place}": mean.arguments[0]}
        yield context.apply(axioms.meanwise(len(factors)), **values)


def independence(context: Context, target: Term) -> Iterator[Theorem]:
    """Each term is a fixed function of one of some independent draws."""
    assert target.bound
    inside, index = context.unfolded(target.arguments[2]), Term(target.bound)
    wanted = Term("forall", (_ONE, ENDLESS, make("=", inside, inside)), target.bound)
    stated = [a for a in context.atoms(all_of(wanted, target)) if a.head == "independent"]
    others = [each for each in stated if opened(each, index) != target.arguments[2:]]
    if any(
        target.symbols <= g.theorem.formula.symbols | target.variables and _states(g, target)
        for g in context.grounds
    ):
        return
    for atom in others:
        draws = {draw: Symbol(f"#{n}") for n, draw in enumerate(opened(atom, index))}
        if not (weight := _replaced(inside, draws)).is_random and not atom.is_random:
            grounds = [
                *context.grounds,
                *(Ground(each) for _, each in context.definitions.values()),
            ]
            values = {f"X{n}": _family(target, draw) for n, draw in enumerate(draws)}
            yield replace(context, grounds=grounds).apply(
                axioms.functions_of_draws(len(draws)),
                Y=_family(target),
                weight=Value(weight, (target.bound, *draws.values())),
                **values,
            )
            return
    if others:
        raise StepError(
            "Its terms were not shown to be independent. Each may depend on its own draw alone, "
            "so a weight must be fixed before the data are drawn."
        )


def _states(ground: Ground, target: Term) -> bool:
    """Whether a ground states the independence of terms of this form itself."""
    key = shape(target)[0]
    return any(
        p.head == "independent" and shape(p)[0] == key for p in ground.theorem.formula.parts()
    )


def _replaced(term: Term, names: Mapping[Term, Symbol]) -> Term:
    if term in names or not term.is_random:
        return Term(names[term]) if term in names else term
    return Term(term.head, tuple(_replaced(each, names) for each in term.arguments), term.bound)


def by_logic(goal: Term, *theorems: Theorem) -> Theorem:
    return rules.follows(goal, theorems, {}, "linear") or close(goal, [*map(Ground, theorems)])


def _gaps(
    target: Term, is_wanted: Callable[[Term], bool]
) -> Iterator[tuple[dict[Term, Term], Term | None]]:
    """Each difference that must not be negative, as factors of the wanted parts and a rest."""
    if target.head not in ("<=", ">=", "="):
        raise InputError("This kind of step ends with <=, >= or =.")
    orders = {"<=": [-1], ">=": [1], "=": [1, -1]}[str(target.head)]
    for order in orders:
        pieces = list(_pieces(make("-", *target.arguments[::order]), is_wanted))
        totals = {
            key: reduce(lambda a, b: make("+", a, b), (f for k, f in pieces if k == key))
            for key, _ in pieces
        }
        yield {key: factor for key, factor in totals.items() if key}, totals.get(None)


def _pieces(term: Term, is_wanted: Callable[[Term], bool]) -> Iterator[tuple[Term | None, Term]]:
    """Wanted parts with their factors, and other terms, which add up to this one."""
    head, arguments = term.head, term.arguments
    holders = [n for n, each in enumerate(arguments) if any(map(is_wanted, each.parts()))]
    if is_wanted(term):
        yield term, _ONE
    elif head in ("+", "-", "neg"):
        for place, argument in enumerate(arguments):
            turned = head == "neg" or (head == "-" and place == 1)
            yield from (
                (k, make("neg", f) if turned else f) for k, f in _pieces(argument, is_wanted)
            )
    elif (head == "*" and len(holders) == 1) or (head == "/" and holders == [0]):
        other = arguments[1 - holders[0]]
        for key, factor in _pieces(arguments[holders[0]], is_wanted):
            yield key, other if (head, factor) == ("*", _ONE) else make(str(head), factor, other)
    elif term != _ZERO:
        yield None, term
