"""A proof as its author writes it: a setting, and steps that the kernel must accept."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeAlias

from cuinference.display import listed
from cuinference.errors import InputError
from theory.kernel import rules
from theory.kernel.reading import Scope, read, read_heading, read_symbols, widened
from theory.kernel.rules import Theorem
from theory.kernel.terms import (
    ENDLESS,
    LAWS,
    TRUE,
    RandomError,
    Symbol,
    Term,
    Value,
    implies,
    make,
    shape,
    substitute,
)
from theory.kernel.typeset import name
from theory.tactics import moves
from theory.tactics.closing import StepError, close
from theory.tactics.grounding import Ground
from theory.tactics.moves import Context, peeled
from theory.tactics.plain import plain
from theory.tactics.values import Frame, values_for

Kind: TypeAlias = Literal["assumption", "definition", "premise", "step"]
Move: TypeAlias = Callable[[Context, Term], Iterable[Theorem]]


@dataclass(frozen=True, eq=False)
class Line:
    """An assumption, a definition, a premise or a step, for later steps to cite."""

    kind: Kind
    theorem: Theorem
    note: str = ""
    rule: str = ""
    cites: tuple["Line", ...] = ()
    shipped: Callable[..., Any] | None = None
    lemma: "Derivation | None" = None
    hints: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return plain(self.theorem.formula)

    @property
    def subject(self) -> Term:
        """What a definition defines."""
        return peeled(self.theorem.formula)[2].arguments[0]

    def at(self, **values: str) -> "Line":
        """This line with values for its variables, where a step does not find them itself."""
        bound = {part.bound.name for part in self.theorem.formula.parts() if part.bound}
        if unknown := set(values) - bound:
            raise InputError(f"The line has no variable {min(unknown)}.")
        return replace(self, hints={**self.hints, **values})


class Derivation:
    """A proof that the kernel checks step by step. Its last step is its conclusion.

    Args:
        fixed: Symbols that do not depend on chance, such as "whole K, delta, mu[i]".
        random: Those that may, such as "X[i,k], whole N, event A".
        name: What another derivation calls this one, such as "Lemma 2".
    """

    def __init__(self, fixed: str = "", random: str = "", *, name: str = "a lemma"):
        self.name = name
        self._scope = read_symbols(fixed, random)
        self._lines: list[Line] = []
        self._theorem: Theorem | None = None
        self._definitions: dict[Symbol, tuple[Value, Theorem]] = {}

    def assume(self, formula: str, note: str = "") -> Line:
        """A hypothesis of the statement, which holds at every outcome. Every step may use it."""
        return self._add(Line("assumption", rules.assume(read(formula, self._scope)), note))

    def premise(self, formula: str, note: str) -> Line:
        """A fact about an algorithm's run, which is tested on recorded runs and not proved."""
        return self._add(Line("premise", rules.assume(read(formula, self._scope)), note))

    def let(self, text: str, note: str = "", *, shipped: Callable[..., Any] | None = None) -> Line:
        """Name a number or an event, as in "r[n] = sqrt(1/n)". `shipped` should compute it too."""
        heading, _, text = text.partition("=")
        symbol, parameters = read_heading(heading, "fixed", self._scope)
        body = read(text.strip(), widened(self._scope, *parameters))
        symbol = replace(symbol, sort=body.sort, role="random" if body.is_random else "fixed")
        formula = make(
            "<=>" if body.sort == "truth" else "=", make(symbol, *map(Term, parameters)), body
        )
        for parameter in reversed(parameters):
            formula = Term("forall", (ENDLESS, ENDLESS, formula), parameter)
        line = Line("definition", rules.assume(formula), note, shipped=shipped)
        self._scope = widened(self._scope, symbol)
        self._definitions[symbol] = Value(body, parameters), line.theorem
        return self._add(line)

    def have(self, formula: str, /, *lines: Line, why: str = "", **witnesses: str) -> Line:
        """A step by logic and arithmetic. `witnesses` are values for the variables of `exists`."""
        goal = read(formula, self._scope)
        with self._step(goal, lines):
            theorem = self._context(self._inside(goal), lines, witnesses).prove(goal)
        return self._add(Line("step", theorem, why, "arithmetic", lines))

    def weaken(self, formula: str, /, *lines: Line, why: str = "") -> Line:
        """P(A) <= p, as A implies one of the events that the lines bound, by p in all."""
        return self._by(moves.weakening, "weakening", formula, lines, why)

    def union(self, formula: str, /, *lines: Line, tail: str = "", why: str = "") -> Line:
        """P(exists k in m..n: A) <= p. With no n, `tail` bounds the sum of the terms from k on."""
        rest = read(tail, self._inside(read(formula, self._scope))) if tail else None
        return self._by(partial(moves.union, tail=rest), "a union bound", formula, lines, why)

    def termwise(self, formula: str, /, *lines: Line, why: str = "") -> Line:
        """Compare sums over one range, term by term."""
        return self._by(moves.termwise, "comparing terms", formula, lines, why, is_sure=True)

    def meanwise(self, formula: str, /, *lines: Line, size: str, why: str = "") -> Line:
        """Compare expectations as their arguments compare. No argument's size exceeds `size`."""
        most = read(size, self._inside(read(formula, self._scope)))
        return self._by(partial(moves.meanwise, size=most), "taking means", formula, lines, why)

    def induct(
        self, formula: str, /, *lines: Line, on: str, down: bool = False, why: str = ""
    ) -> Line:
        """Induction on a variable of a leading `forall`, from its lower end or `down`."""
        goal = read(formula, self._scope)
        binder = next((b for b in peeled(goal)[0] if b.bound and b.bound.name == on), None)
        if not (binder and binder.bound):
            raise InputError(f"'{formula}' does not start with a forall over {on}.")
        condition = peeled(goal, until=binder)[1]
        with self._step(goal, lines):
            context = replace(self._context(self._inside(goal), lines), condition=condition)
            principle, *parts = moves.induction(context, binder, down=down)
            reached = implies(condition, principle.formula.arguments[1])
            theorem = close(goal, [Ground(moves.by_logic(reached, principle, *parts))])
        return self._add(Line("step", theorem, why, f"induction on ${name(binder.bound)}$", lines))

    def use(
        self,
        lemma: "Derivation | Theorem",
        scope: str = "",
        /,
        *lines: Line,
        why: str = "",
        **values: str,
    ) -> Line:
        """A lemma's conclusion, with values for its symbols. Its hypotheses must follow here.

        `scope` is like "i in 1..K, x: x > 0", and a family's value is like "k: X[i,k]". A symbol
        with no value is its namesake here, or else what the lemma defines it to be.
        """
        source = lemma if isinstance(lemma, Derivation) else None
        theorem = source.theorem if source else lemma
        if not isinstance(theorem, Theorem):
            raise InputError("A step can use a Derivation, or a lemma such as lemmas.hoeffding().")
        title = source.name if source else min(theorem.axioms).name
        frame = Frame.read(scope, self._scope)
        inside = widened(self._scope, *frame.binders)
        with self._step(f"Using {title}", lines):
            put = values_for(theorem, source.definitions if source else {}, values, inside)
            prove = partial(self._hypothesis, self._context(inside, lines), frame.condition)
            result = rules.specialise(theorem, put, frame.condition, prove)
            theorem = frame.closed(substitute(theorem.formula, put), result)
        return self._add(Line("step", theorem, why, title, lines, lemma=source))

    def __str__(self) -> str:
        return "\n".join(f"{line.kind}: {line}" for line in self._lines)

    @property
    def lines(self) -> Sequence[Line]:
        return tuple(self._lines)

    @property
    def definitions(self) -> dict[Symbol, Value]:
        return {symbol: value for symbol, (value, _) in self._definitions.items()}

    @property
    def theorem(self) -> Theorem:
        """The last step, rid of the definitions that only the proof needed."""
        self._theorem = self._theorem or self._concluded()
        return self._theorem

    def _concluded(self) -> Theorem:
        if not self._lines or self._lines[-1].kind != "step":
            raise InputError("A derivation ends with a step, which is its conclusion.")
        theorem = self._lines[-1].theorem
        for symbol, (value, definition) in reversed(self._definitions.items()):
            others = (theorem.formula, *theorem.hypotheses - {definition.formula})
            if definition.formula in theorem.hypotheses and all(
                symbol not in o.symbols for o in others
            ):
                theorem = rules.specialise(theorem, {symbol: value}, TRUE, partial(_kept, theorem))
        return theorem

    def _add(self, line: Line) -> Line:
        self._lines.append(line)
        self._theorem = None
        return line

    def _by(
        self,
        move: Move,
        rule: str,
        text: str,
        lines: Sequence[Line],
        why: str,
        *,
        is_sure: bool = False,
    ) -> Line:
        goal = read(text, self._scope)
        _, condition, body = peeled(goal, fixed_only=not is_sure)
        with self._step(goal, lines):
            context = self._context(self._inside(goal), lines)
            here = replace(context, condition=condition)
            targets = body.arguments if body.head == "and" else [body]
            theorem = context.prove(goal, *(each for t in targets for each in move(here, t)))
        return self._add(Line("step", theorem, why, rule, tuple(lines)))

    def _inside(self, goal: Term) -> Scope:
        """The names that a hint for this goal may use."""
        bound = [part.bound for part in goal.parts() if part.bound]
        return {**{each.name: each for each in reversed(bound)}, **self._scope}

    def _context(
        self, scope: Scope, lines: Sequence[Line], witnesses: Mapping[str, str] = {}
    ) -> Context:
        own = {line.theorem for line in self._lines}
        if not all(isinstance(line, Line) and line.theorem in own for line in lines):
            raise InputError("A step cites earlier lines of the same derivation.")

        def terms(texts: Mapping[str, str]) -> dict[str, Term]:
            return {variable: read(text, scope) for variable, text in texts.items()}

        grounds = [Ground(line.theorem, terms(line.hints)) for line in lines]
        grounds += [Ground(e.theorem, cited=False) for e in self._lines if e.kind == "assumption"]
        return Context(grounds, dict(self._definitions), hints=terms(witnesses))

    def _hypothesis(self, context: Context, condition: Term, wanted: Term) -> Theorem:
        stated = wanted if condition == TRUE else wanted.arguments[1]
        for line in self._lines:
            if line.theorem.formula == stated:
                return line.theorem if stated == wanted else moves.by_logic(wanted, line.theorem)
        body = peeled(wanted)[2]
        subject = body.arguments[0].head if body.head in ("=", "<=>") else None
        try:
            if isinstance(subject, Symbol) and subject in self._definitions:
                return context.prove(wanted, self._definitions[subject][1])
            return context.prove(wanted)
        except StepError as error:
            raise StepError(
                f"It needs {plain(stated)}. {error}", undecided=error.undecided
            ) from None

    @contextmanager
    def _step(self, goal: Term | str, lines: Sequence[Line]) -> Iterator[None]:
        """Say which step failed, and what commonly causes that."""
        try:
            yield
        except InputError as error:
            place = 1 + sum(line.kind == "step" for line in self._lines)
            advice = ""
            if isinstance(goal, Term) and isinstance(error, StepError):
                advice = self._advice(goal, lines)
            said = goal if isinstance(goal, str) else plain(peeled(goal)[2])
            whose = "" if self.name == "a lemma" else f" of {self.name}"
            lead = "" if str(error).startswith(said) else f"{said}. "
            message = f"Step {place}{whose} fails: {lead}{error}{advice}"
            undecided = getattr(error, "undecided", False)
            raise StepError(message, undecided=undecided, place=place) from None

    def _advice(self, goal: Term, lines: Sequence[Line]) -> str:
        def counts(formula: Term, role: str) -> list[Symbol]:
            inside = (s for part in formula.parts() if part.head in LAWS for s in part.symbols)
            return sorted((s for s in inside if (s.sort, s.role) == ("whole", role)), key=repr)

        cited = [line.theorem for line in lines]
        fixed = [
            s
            for each in cited
            for s in counts(each.formula, "variable")
            if s.name not in self._inside(goal)
        ]
        if fixed and counts(goal, "random"):
            return f" {RandomError(fixed[0].name)}"
        unseen = [
            s.name
            for s, (_, t) in self._definitions.items()
            if s in goal.symbols and t not in cited
        ]
        if unseen:
            return f" The step does not cite the definition of {listed(unseen)}."
        chances = {part for each in cited for part in each.formula.parts() if part.head == "P"}
        wanted = {shape(part)[0] for part in goal.parts() if part.head == "P"}
        if chances and wanted - {shape(chance)[0] for chance in chances}:
            return (
                " Its event is not written as a cited one is. `weaken` is for an event that "
                "implies a cited one, or is `A or B` of them, and `union` is for `exists`."
            )
        return ""


def _kept(theorem: Theorem, wanted: Term) -> Theorem:
    return rules.assume(wanted) if wanted in theorem.hypotheses else close(wanted, [])
