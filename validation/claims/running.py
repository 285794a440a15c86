"""Running one claim's checks, and the status that follows from them."""

import itertools
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
import sympy as sp

from cuinference.errors import InputError
from theory.proof.checks import (
    PROVING,
    TESTING,
    Check,
    Effort,
    Function,
    Kind,
    Outcome,
    parameters,
)
from theory.proof.claim import Claim, Erratum, ErratumKind, Witness
from theory.proof.steps import Fact
from validation.claims.derived import Derived, checked, derived
from validation.engine import Engine, random_stream

Support: TypeAlias = Literal["failed", "checked", "cited", "proved"]
Status: TypeAlias = Literal["failed", "checked", "cited", "proved", "corrected"]
WEAKEST_FIRST: tuple[Support, ...] = ("failed", "checked", "cited", "proved")
_KERNEL = "The derivation."
_ON_RUNS = (
    "On recorded runs, the assumptions and the conclusion hold, and the code has these formulas."
)


@dataclass(frozen=True)
class CheckResult:
    """`passed` is None for a step that nothing ran. `crashed` marks a broken check, and
    `undecided` one that did not pass and was not shown false either."""

    kind: Kind
    text: str
    passed: bool | None
    tried: int = 0
    detail: str = ""
    facts: tuple[str, ...] = ()
    crashed: bool = False
    references: tuple[str, ...] = ()
    tautologies: tuple[str, ...] = ()  # The facts that say nothing to a reader.
    undecided: bool = False
    # For a derivation alone: the last step that the kernel judged, or 0 if that is not known.
    reached: int | None = field(default=None, repr=False)


@dataclass(frozen=True)
class ErratumResult:
    """`confirmed`: the printed form failed on the witness, and the repaired form passed."""

    kind: ErratumKind
    where: str
    printed: str
    repaired: str
    witness: str = ""
    confirmed: bool | None = None
    printed_detail: str = ""
    repaired_detail: str = ""


@dataclass(frozen=True)
class Examiner:
    """Runs a claim's functions at one seed and effort, each on a random stream of its own."""

    claim: Claim
    seed: int = 0
    effort: float = 1.0

    def call(self, function: Function, stream: str, *first: Any) -> Any:
        rng = random_stream(self.seed, self.claim.id, zlib.crc32(stream.encode()))
        # Claims run side by side, so the work inside one stays on its worker.
        supplied = {"rng": rng, "seed": self.seed, "effort": Effort(self.effort)}
        known = {**self.claim.parts, **supplied, "engine": Engine(workers=1)}
        asked = parameters(function, skip=len(first))
        return function(*first, **{name: known[name] for name in asked if name in known})

    def check(self, check: Check) -> CheckResult:
        if check.run is None:
            return CheckResult(
                check.kind, check.text, None, detail=check.source, references=check.references
            )
        try:
            answer = self.call(check.run, self._stream(check))
            if check.kind == "symbolic":
                return _symbolic_result(check, answer)
            outcome = _outcome(answer)
            if check.kind in TESTING and outcome.passed and outcome.tried < 1:
                raise InputError("Say how much was tried: return for_all(...) or an Outcome.")
        except Exception as error:
            return CheckResult(
                check.kind, check.text, False, detail=f"It {describe(error)}", crashed=True
            )
        return CheckResult(check.kind, check.text, outcome.passed, outcome.tried, outcome.detail)

    def derive(self) -> tuple[Derived | None, tuple[CheckResult, ...]]:
        """The claim's derivation, if it stands, and the checks that it went through."""
        claim = self.claim
        if not claim.derivation:
            return None, ()
        by_kernel = partial(CheckResult, "symbolic", _KERNEL)
        try:
            derivation = checked(self.call(claim.derivation, "derivation"))
            found = derived(derivation, self.call(claim.runs, "runs") if claim.runs else ())
        except InputError as error:
            undecided, place = getattr(error, "undecided", False), getattr(error, "place", 0)
            return None, (by_kernel(False, 1, str(error), undecided=undecided, reached=place),)
        except Exception as error:
            return None, (by_kernel(False, 0, f"It {describe(error)}", crashed=True, reached=0),)
        numbered = sum(step.label.isdigit() for step in found.steps)
        results = [by_kernel(True, len(found.steps), reached=numbered)]
        results += [
            CheckResult(
                "search", f"Premise {p.label} holds on recorded runs.", p.passed, p.tried, p.detail
            )
            for p in found.premises
        ]
        if runs := found.on_runs:
            results.append(CheckResult("search", _ON_RUNS, runs.passed, runs.tried, runs.detail))
        return found if all(each.passed for each in results) else None, tuple(results)

    def erratum(self, erratum: Erratum) -> ErratumResult:
        wording = erratum.kind, erratum.where, erratum.printed, erratum.repaired
        witness = erratum.witness
        if witness is None:
            return ErratumResult(*wording)
        try:
            printed, repaired = (
                _outcome(self.call(witness.holds, self._stream(witness), form))
                for form in (witness.printed, witness.repaired)
            )
        except Exception as error:
            return ErratumResult(*wording, witness.text, False, describe(error))
        confirmed = repaired.passed and not printed.passed
        return ErratumResult(*wording, witness.text, confirmed, _told(printed), _told(repaired))

    def catch(self, fault: str) -> CheckResult | None:
        """The first check that refutes the claim once the fault is in. A crash refutes nothing."""
        broken = Examiner(self.claim.broken(fault), self.seed, self.effort)
        changed = set(self.claim.faults[fault])
        functions = filter(None, (self.claim.derivation, self.claim.runs))
        if any(changed & set(parameters(function)) for function in functions):
            for result in broken.derive()[1]:
                if not result.passed and not result.crashed:
                    return result
        for check in (*self.claim.proof, *self.claim.checks):
            if check.run and changed & set(parameters(check.run)):
                result = broken.check(check)
                if not result.passed and not result.crashed:
                    return result
        return None

    def _stream(self, test: Check | Witness) -> str:
        """The name of its function, and its place among those of that name, such as lambdas."""
        claim = self.claim
        tests: list[Check | Witness] = [*claim.proof, *claim.checks]
        tests += [erratum.witness for erratum in claim.errata if erratum.witness]
        earlier = itertools.takewhile(lambda other: other is not test, tests)
        name = _function_name(test)
        return f"{name} {sum(_function_name(other) == name for other in earlier)}"


def _function_name(test: Check | Witness) -> str:
    function = test.run if isinstance(test, Check) else test.holds
    return getattr(function, "__name__", type(function).__name__)


def support_of(
    proof: Sequence[CheckResult],
    checks: Sequence[CheckResult],
    errata: Sequence[ErratumResult],
    found: Derived | None = None,
) -> Support:
    """How far the statement, as repaired, can be trusted, granted the claims that it uses."""
    if any(r.passed is False for r in (*proof, *checks)) or any(
        e.confirmed is False for e in errata
    ):
        return "failed"
    if found:
        is_outside = any(axiom.source for axiom in found.axioms)
        return "checked" if found.premises else "cited" if is_outside else "proved"
    kinds = {step.kind for step in proof}
    if not kinds or kinds - {*PROVING, "cited"}:
        return "checked"
    return "cited" if "cited" in kinds else "proved"


def status_of(support: Support, errata: Sequence[ErratumResult]) -> Status:
    false_as_printed = any(e.kind == "substance" and e.confirmed for e in errata)
    return "corrected" if false_as_printed and support != "failed" else support


def describe(error: Exception) -> str:
    """An error without the paths that an anonymous document must not hold."""
    message = error.strerror or error if isinstance(error, OSError) else error
    message = re.sub(
        r"""(?<![\w)\]])(~|[A-Za-z]:)?[/\\][^\s'"/\\]+[/\\][^\s'")]*""", "…", str(message)
    )
    return f"raised {type(error).__name__}: {message.rstrip('.')}."


def _told(outcome: Outcome) -> str:
    detail = f" ({outcome.detail.rstrip('.')})" if outcome.detail else ""
    return f"{'holds' if outcome.passed else 'fails'}{detail}."


def _symbolic_result(check: Check, answer: object) -> CheckResult:
    facts, same = [], []
    for fact in _facts(answer):
        facts.append(fact.latex)
        same += [fact.latex] * fact.trivial
        if not fact.proved:
            return CheckResult(
                check.kind,
                check.text,
                False,
                len(facts),
                fact.reason,
                (fact.latex,),
                undecided=fact.undecided,
            )
    if not facts:
        raise InputError("A symbolic step must state at least one fact.")
    return CheckResult(
        check.kind, check.text, True, len(facts), facts=tuple(facts), tautologies=tuple(same)
    )


def _facts(answer: object) -> Iterator[Fact]:
    for fact in answer if isinstance(answer, Iterable) else [answer]:
        if not isinstance(fact, Fact):
            raise InputError("A symbolic step returns what identity or at_most returns.")
        yield fact


def _outcome(answer: object) -> Outcome:
    if isinstance(answer, Outcome):
        return Outcome(bool(answer.passed), int(answer.tried), str(answer.detail))
    if isinstance(answer, Fact):
        return Outcome(answer.proved, 1, answer.reason)
    if isinstance(answer, bool | np.bool_) or answer is sp.true or answer is sp.false:
        return Outcome(bool(answer))
    raise InputError(f"A check returns True, False or an Outcome, not {type(answer).__name__}.")
