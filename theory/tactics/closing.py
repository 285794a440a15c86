"""One step: by logic if that is enough, and otherwise with comparisons from the prover."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from cuinference.errors import InputError
from theory.kernel import rules
from theory.kernel.arithmetic import needs, unknowns
from theory.kernel.logic import Script
from theory.kernel.rules import Theorem
from theory.kernel.terms import COMPARISONS, Symbol, Term, all_of, case, implies, make, number
from theory.prover import process
from theory.prover.answers import Answer
from theory.tactics.grounding import Ground, Grounding
from theory.tactics.plain import brief, plain

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_SIGNS = ((">=", 1), (">", 0), (">=", 0))  # Strongest first.
_ABSURD = make("<", number(1), number(0))
_TIMEOUT = 20


class StepError(InputError):
    """A step that was not shown. It is `undecided` unless there is a counterexample.

    `place` is its number in the derivation, once that is known.
    """

    def __init__(self, message: str, *, undecided: bool = False, place: int = 0):
        super().__init__(message)
        self.undecided, self.place = undecided, place


def close(
    goal: Term, grounds: Sequence[Ground], hints: Mapping[str, Term] | None = None
) -> Theorem:
    """The goal as a theorem, or else a `StepError`."""
    grounding = Grounding(goal, grounds, hints or {})
    if theorem := grounding.concluded("linear") or grounding.concluded("mixed"):
        return theorem
    for path, leaf in _leaves(goal, (), grounding):
        _Case(grounding, path).settle(leaf)
    if theorem := grounding.concluded("linear"):
        return theorem
    raise StepError("Z3 could not put its parts together.", undecided=True)


def _leaves(
    goal: Term, path: tuple[Term, ...], grounding: Grounding
) -> Iterator[tuple[tuple[Term, ...], Term]]:
    """What must be shown, each with what may be assumed for it."""
    if goal.head == "and":
        for part in goal.arguments:
            yield from _leaves(part, path, grounding)
            path += (part,)
    elif goal.head in ("=>", "<=>"):
        for first, second in [goal.arguments, goal.arguments[::-1]][: 1 + (goal.head == "<=>")]:
            yield from _leaves(second, (*path, first), grounding)
    elif goal.head == "forall":
        yield from _leaves(case(goal, Term(grounding.witnesses[goal])), path, grounding)
    else:
        yield path, goal


class _Case:
    """The comparisons that hold on one path, and the prover's part in showing more."""

    def __init__(self, grounding: Grounding, path: tuple[Term, ...]):
        self.grounding, self.path = grounding, path
        self._tried: dict[Term, bool] = {}
        self._known: dict[Term, bool] = {}  # Whether each was cited.
        self._signs: dict[Term, Term] = {}
        self._undecided: list[Term] = []

    def settle(self, leaf: Term) -> None:
        if not self._survey(leaf):
            return
        claim = leaf
        if leaf.head not in COMPARISONS:  # Deny it, and refute something that follows.
            before, self.path = self._known, (*self.path, make("not", leaf))
            if not self._survey(leaf):
                return
            new = [each for each in self._known if each not in before]
            claim = _opposite(max(new, key=_size)) if new else _ABSURD
        while any([self._show(each) for each in self._undecided if each != claim]):  # noqa: C419
            if not self._survey(leaf):
                return
        self._known.pop(_opposite(claim), None)
        if failure := self._failure(claim):
            raise failure

    def _survey(self, leaf: Term) -> bool:
        """Learn what logic alone gives. False if it gives the leaf."""
        atoms = {a: cited for a, cited in self.grounding.atoms.items() if a.head in COMPARISONS}
        numbers = dict.fromkeys(u for a, cited in atoms.items() if cited for u in unknowns(a))
        signs = [make(how, each, number(end)) for each in numbers for how, end in _SIGNS[::-1]]
        asked = [leaf, *atoms, *signs]
        truths = dict(
            zip(asked, _entailed([*self.grounding.formulas(), *self.path], asked), strict=True)
        )
        self._signs = {sign.arguments[0]: sign for sign in signs if truths[sign]}
        self._known = {
            atom if truths[atom] else _opposite(atom): cited
            for atom, cited in atoms.items()
            if truths[atom] is not None
        }
        self._undecided = [
            each for each in self.grounding.conditions if truths[each] is None and _is_curved(each)
        ]
        return not truths[leaf]

    def _show(self, claim: Term) -> bool:
        """Whether it is shown now, for the first time."""
        if claim in self._tried:
            return False
        self._tried[claim] = False
        self._tried[claim] = not self._failure(claim, is_aside=True)
        return self._tried[claim]

    def _failure(self, claim: Term, *, is_aside: bool = False) -> StepError | None:
        """Add a theorem that gives the claim, or say why not. An aside is a side condition."""
        given = self._relevant(claim, is_aside=is_aside)
        if not (theorem := _by_algebra(tuple(given), claim)):
            parts = (part for each in (claim, *given) for part in each.parts())
            if is_aside and not any(part.head in ("exp", "log", "sqrt", "^") for part in parts):
                return StepError("")
            doubts = [next((n for n in needs(e) if not self._holds(n)), None) for e in given]
            given = [each for each, doubt in zip(given, doubts, strict=True) if not doubt]
            theorem, answer, meanings = _by_prover(tuple(given), claim)
            if not theorem:
                return _explained(claim, answer, meanings, next(filter(None, doubts), None))
        self.grounding.theorems.append(theorem)
        return None

    def _holds(self, need: Term) -> bool:
        if need not in self._tried:
            self._show(need)
        return self._tried[need]

    def _relevant(self, claim: Term, *, is_aside: bool) -> list[Term]:
        """Cited comparisons that are linked to the claim, and others among the same numbers."""
        mentions = {each: set(unknowns(each)) for each in self._known}
        numbers, chosen = set(unknowns(claim)), list[Term]()
        for _ in range(1 if is_aside else len(mentions)):
            linked = [
                each
                for each, cited in self._known.items()
                if (cited and (mentions[each] & numbers or claim == _ABSURD))
                and not (is_aside and claim in needs(each))
            ]
            if linked == chosen:
                break
            chosen, numbers = linked, numbers.union(*(mentions[each] for each in linked))
        chosen += [
            e for e, cited in self._known.items() if not cited and set() < mentions[e] <= numbers
        ]
        while True:  # A comparison is of no use if it alone mentions some number.
            counts = Counter(u for each in chosen for u in mentions[each])
            lone = {u for u, count in counts.items() if count == 1} - set(unknowns(claim))
            kept = [each for each in chosen if claim == _ABSURD or not mentions[each] & lone]
            if kept == chosen:
                break
            chosen = kept
        left = dict.fromkeys(u for each in (claim, *chosen) for u in unknowns(each))
        return list(dict.fromkeys((*(self._signs[u] for u in left if u in self._signs), *chosen)))


@lru_cache(maxsize=5000)
def _by_algebra(given: tuple[Term, ...], claim: Term) -> Theorem | None:
    return rules.follows(implies(all_of(*given), claim), (), {}, "real")


_by_prover = lru_cache(maxsize=5000)(rules.arithmetic)


def _explained(
    claim: Term, answer: Answer, meanings: Mapping[str, Term], doubt: Term | None
) -> StepError:
    if claim == _ABSURD:
        return StepError(
            "It does not follow from what the step cites.", undecided=answer.status == "unknown"
        )
    wanted = plain(claim)
    aside = f" A line was left out, as it needs {plain(doubt)}." if doubt else ""
    if answer.counterexample is None:
        return StepError(f"{wanted} was neither proved nor refuted.{aside}", undecided=True)
    values = (f"{brief(meanings[name])} = {value}" for name, value in answer.counterexample.items())
    at = f" at {', '.join(values)}" if answer.counterexample else ""
    if answer.status == "undefined":
        return StepError(f"{wanted} has a term with no value{at}.")
    return StepError(f"{wanted} does not follow from what the step cites. It is false{at}.{aside}")


def _opposite(comparison: Term) -> Term:
    return make(_OPPOSITES[str(comparison.head)], *comparison.arguments)


def _size(term: Term) -> int:
    return sum(1 for _ in term.parts())


def _is_curved(comparison: Term) -> bool:
    return any(part.head in ("*", "/", "^", "exp", "log", "sqrt") for part in comparison.parts())


def _entailed(known: Sequence[Term], asked: Sequence[Term]) -> list[bool | None]:
    """For each formula asked, whether it must hold, must fail, or neither."""
    script = Script("linear")
    flags = [Term(Symbol(f"#{place}", "truth")) for place in range(len(asked))]
    text = script.asserting(
        [*known, *(make("<=>", *pair) for pair in zip(flags, asked, strict=True))]
    )
    names = [script.text(flag) for flag in flags]
    found = process.run(f"{__name__}:backbone", text, names, timeout=_TIMEOUT).last
    return found or [None] * len(asked)


def backbone(script: str, names: Iterable[str], seconds: float) -> Iterator[list[bool | None]]:
    import z3

    solver = z3.SimpleSolver()
    solver.set(timeout=int(1000 * seconds))
    solver.add(z3.simplify(z3.And(z3.parse_smt2_string(script)), elim_to_real=True))
    flags = [z3.Bool(name) for name in names]
    answer, implied = solver.consequences([], flags)
    truths = {each.arg(1).get_id(): True for each in implied}
    truths |= {each.arg(1).arg(0).get_id(): False for each in implied if z3.is_not(each.arg(1))}
    yield [answer == z3.unsat or truths.get(flag.get_id()) for flag in flags]
