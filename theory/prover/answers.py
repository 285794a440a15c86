"""What the prover answers. Formulas and numbers are exact, and so are held as text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from cuinference.display import Brief, Result, Summary, counted, listed

Status: TypeAlias = Literal["proved", "refuted", "unknown", "undefined", "vacuous"]

EULER = "Here e is a variable. Euler's number is exp(1)."
_WRITE_EXP = "If you meant Euler's number, write exp(x) for e^x, and exp(1) for e."
_MEANINGS = {
    "proved": "true wherever the assumptions hold.",
    "refuted": "false at a point where the assumptions hold.",
    "unknown": "neither proved nor refuted. It may be true.",
    "undefined": "a term has no value somewhere, as with log(0).",
    "vacuous": "the assumptions contradict each other.",
    "unreadable": "the line could not be read.",
}
_NEXT = {
    "proved": "Check that the claim above, as it was read, is the one that you meant.",
    "refuted": "Weaken the claim, or rule that point out with an assumption (--given).",
    "unknown": "Give an intermediate inequality (--hint), or more time (--timeout).",
    "undefined": "Add an assumption (--given) under which every term has a value.",
    "vacuous": "Drop or correct one of the assumptions.",
    "unreadable": "Correct each line that could not be read.",
}


@dataclass(frozen=True)
class Step:
    """That `claim` holds in the case `where`, for a reason that rests on the `steps` under it."""

    claim: str
    where: str
    reason: str
    steps: tuple["Step", ...] = ()


@dataclass(frozen=True)
class Value:
    """A side of the claim at the counterexample: exactly, or as `[middle +/- radius]`."""

    term: str
    value: str


@dataclass(frozen=True)
class Answer(Result):
    """It is true only if `status` is "proved".

    `counterexample` is the point at which the claim fails, or at which `undefined_term` has no
    value. `holds_for` lists ranges of a single variable on which the claim was then proved.
    """

    status: Status
    read_as: str
    counterexample: Mapping[str, str] | None = None
    sides: tuple[Value, ...] = ()
    undefined_term: str | None = None
    holds_for: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    tried: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "proved"

    def brief(self) -> Brief:
        answer = [f"{self.status.capitalize()}: {self.read_as}", finding(self)]
        return _minding_e(Brief(answer, [_NEXT[self.status]]), self.notes)

    def summary(self) -> Summary:
        return self._evidence(f"{self.status}: {self.read_as}")

    def summaries(self) -> Sequence[Summary]:
        title = "At that point" if self.sides else "The proof" if self else "Details"
        evidence = _without_e(self._evidence(title))
        return [evidence] if evidence.rows or evidence.notes else []

    def _evidence(self, title: str) -> Summary:
        if self.sides:
            rows = [(side.term, side.value) for side in self.sides]
            return Summary(title, ["Side", "Value"], rows, self.notes)
        return Summary(title, ["Step", "To show", "Why"], list(_rows(self.steps, "")), self.notes)


def _minding_e(brief: Brief, notes: Sequence[str]) -> Brief:
    """A claim that fails with a variable e was most likely misread, so that is said first."""
    if EULER not in notes:
        return brief
    return Brief([EULER, *brief.answer], [_WRITE_EXP, *brief.next_steps], brief.terms)


def _without_e(summary: Summary) -> Summary:
    """For beneath a brief, which has that note."""
    return replace(summary, notes=[note for note in summary.notes if note != EULER])


def finding(answer: Answer) -> str:
    """What an answer found, in a sentence or two."""
    point = ", ".join(f"{name} = {value}" for name, value in (answer.counterexample or {}).items())
    at = f" at {point}" if point else ""
    repair = f" It is proved for {', and for '.join(answer.holds_for)}." if answer.holds_for else ""
    return {
        "proved": "Wherever the assumptions hold, every term has a value and the claim is true.",
        "refuted": f"It is false{at}.{repair}",
        "undefined": f"{answer.undefined_term} has no value{at}.{repair}",
        "vacuous": "The assumptions cannot all hold, so the claim says nothing.",
        "unknown": "Neither a proof nor a counterexample was found."
        + (f" Tried: {listed(answer.tried, None)}." if answer.tried else ""),
    }[answer.status]


def _rows(steps: Sequence[Step], prefix: str) -> Iterator[tuple[str, str, str]]:
    for place, step in enumerate(steps, 1):
        claim = f"{step.claim} for {step.where}" if step.where else step.claim
        yield f"{prefix}{place}", claim, step.reason
        yield from _rows(step.steps, f"{prefix}{place}.")


@dataclass(frozen=True)
class BestConstant(Result):
    """Two values of a constant: the claim is proved with one, and refuted with the other.

    Either is None if none was found. `status` is "proved" if both were, and they are close. A value
    that leaves a term undefined counts as refuted.
    """

    status: Status
    read_as: str
    constant: str
    proved: str | None = None
    refuted: str | None = None
    proof: Answer | None = None
    refutation: Answer | None = None
    notes: tuple[str, ...] = ()

    def brief(self) -> Brief:
        name = self.constant
        found = listed(
            f"{verb} {name} = {value}"
            for verb, value in (("is proved with", self.proved), ("fails with", self.refuted))
            if value is not None
        )
        if self.status == "proved":
            answer = f"The claim {found}, so the best {name} lies between them."
            return Brief([answer], [f"Use {name} = {self.proved}."])
        answer = f"The best {name} was not found." + f" The claim {found}." * bool(found)
        return _minding_e(Brief([answer], [_NEXT[self.status]]), self.notes)

    def summary(self) -> Summary:
        found = ((self.proved, self.proof), (self.refuted, self.refutation))
        rows = [(value, each.status, finding(each)) for value, each in found if each is not None]
        return Summary(
            f"Values of {self.constant} in {self.read_as}",
            [self.constant, "Answer", ""],
            rows,
            self.notes,
        )

    def summaries(self) -> Sequence[Summary]:
        return [_without_e(self.summary()), *([self.proof.summary()] if self.proof else [])]


@dataclass(frozen=True)
class Line:
    """One inequality of a file. It has an `answer`, or else the `error` in reading it."""

    name: str
    answer: Answer | None = None
    error: str | None = None


@dataclass(frozen=True)
class Answers(Result):
    lines: tuple[Line, ...]

    def to_dict(self) -> dict[str, object]:
        unread = {"status": "unreadable", "read_as": None, "counterexample": None}
        return {
            "answers": [
                {"name": line.name, "error": line.error}
                | (unread if line.answer is None else line.answer.to_dict())
                for line in self.lines
            ]
        }

    def brief(self) -> Brief:
        counts = Counter("unreadable" if x.answer is None else x.answer.status for x in self.lines)
        each = listed(f"{n:,} {'is' if n == 1 else 'are'} {word}" for word, n in counts.items())
        return Brief(
            [f"Of {counted(len(self.lines), 'claim')}, {each or 'none is proved'}."],
            [_WRITE_EXP] * self._has_e
            + [f"{word}: {_NEXT[word]}" for word in counts if word != "proved"],
            {word: _MEANINGS[word] for word in counts},
        )

    def summary(self) -> Summary:
        rows = [
            (line.name, "unreadable", "", str(line.error).partition("\n")[0])
            if line.answer is None
            else (
                line.name,
                line.answer.status,
                line.answer.read_as,
                "" if line.answer else finding(line.answer),
            )
            for line in self.lines
        ]
        notes = [EULER] * self._has_e
        return Summary("Each claim", ["Name", "Answer", "Read as", "Detail"], rows, notes)

    @property
    def _has_e(self) -> bool:
        return any(EULER in line.answer.notes for line in self.lines if line.answer is not None)
