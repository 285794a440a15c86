"""One claim as a reader gets it: its statement, its standing, each step, and what was tried."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from cuinference.display import counted, listed
from theory.kernel.rules import Citation
from theory.proof.checks import Kind
from theory.proof.claim import Assumption
from validation.claims.derived import Lemma
from validation.claims.lines import Item, step_items, theorem_blocks
from validation.claims.results import ClaimResult
from validation.claims.running import CheckResult
from validation.claims.wording import as_sentence, closed, full_name, sentence, short_name, standing
from validation.documents.markup import paragraphs, typeset
from validation.documents.model import (
    Aside,
    Block,
    Formula,
    Labelled,
    Paragraph,
    Section,
    Statement,
)

Entry: TypeAlias = ClaimResult | Assumption

_HOW: dict[Kind, tuple[str, str]] = {  # How a check is made, and what it counts.
    "symbolic": ("by algebra", ""),
    "exact": ("in exact arithmetic", "case"),
    "search": ("by search", "case"),
    "enumeration": ("by enumeration", "case"),
    "monte-carlo": ("by simulation", "run"),
}
_LONGEST_FACT = 1500  # In characters of LaTeX.


@dataclass(frozen=True)
class Dossiers:
    """Writes up any of `entries`. `cite` and `axiom` give the words that point to a source."""

    entries: Mapping[str, Entry]
    lemmas: Mapping[Lemma, int]
    cite: Callable[[str], str]
    axiom: Callable[[Citation], str]

    def section(self, entry: Entry, errata: Sequence[int]) -> Section:
        """`errata` are the numbers that the supplement gives to this claim's errata."""
        items = [*self.notes(entry)]
        shown: Sequence[Block] = ()
        if isinstance(entry, ClaimResult):
            items += [("Errata", [Paragraph(f"No. {listed(errata)}.")])] * bool(errata)
            items += [*self.proof(entry), *(("Test", self._check(c)) for c in _tests(entry))]
            shown = entry.blocks
        body: list[Block] = [
            Statement(statement(entry)),
            *[Labelled(items)] * bool(items),
            _small_print(entry),
        ]
        return Section(full_name(entry), [*gloss(entry), *body, *shown])

    def notes(self, entry: Entry) -> Iterator[Item]:
        """What a reader must know before trusting the statement."""
        if entry.reconstructed:
            yield "Caution", [_said(f"The statement is reconstructed. {entry.reconstructed}")]
        if isinstance(entry, ClaimResult):
            yield "Standing", [_said(self._standing(entry))]

    def proof(self, claim: ClaimResult) -> list[Item]:
        """The lines of its derivation, then any steps that were checked one by one."""
        lines: list[Item] = []
        if claim.theorem:
            axioms = "; ".join(map(self.axiom, claim.axioms)) or "none but logic and arithmetic"
            numbers = sorted(self.lemmas[each] for each in claim.lemmas if each in self.lemmas)
            which = f"lemma{'s' * bool(numbers[1:])} {listed(numbers, most=None)}"
            beneath = f" It rests on auxiliary {which}." * bool(numbers)
            lines = [("Proof", [_said(f"Axioms: {axioms}.{beneath}")])]
            lines += step_items(claim.steps, claim.theorem)
        steps = enumerate(claim.proof[bool(claim.theorem) :], start=1)  # The first is the kernel's.
        return lines + [(f"Step {number}", self._check(step)) for number, step in steps]

    def _standing(self, claim: ClaimResult) -> str:
        def named(name: str) -> str:
            entry = self.entries[name]
            known = entry.number if short_name(entry) == entry.number else f"“{short_name(entry)}”"
            return known if entry.paper == claim.paper else f"{known} ({entry.paper})"

        words = [f"{standing(claim).capitalize()}."]
        if claim.standing == "steps checked":
            words.append("No machine checked that they give the statement.")
        if claim.missing:
            lead = "Left out of the derivation" if claim.theorem else "Missing for a derivation"
            words.append(f"{lead}: {closed(claim.missing)}")
        if claim.uses:
            words.append(f"It uses {listed(map(named, claim.uses), most=None)}.")
        beneath = (self.entries[name] for name in claim.rests_on)
        if failed := [e.id for e in beneath if isinstance(e, ClaimResult) and e.status == "failed"]:
            words.append(f"It rests on {listed(map(named, failed))}, which did not pass.")
        return " ".join(words)

    def _check(self, check: CheckResult) -> list[Block]:
        """Its text, what became of it, and each fact that says something."""
        facts = [fact for fact in dict.fromkeys(check.facts) if fact not in check.tautologies]
        if check.kind == "cited":
            source = " ".join([check.detail.rstrip("."), *map(self.cite, check.references)])
            return [_said(f"{check.text} Taken from {source}.")]
        if check.passed is None:
            return [_said(f"{check.text} Not checked by machine.")]
        how, unit = _HOW[check.kind]
        how += f", on {counted(check.tried, unit)}" if unit and check.tried else ""
        verdict = "Checked" if check.passed else "Undecided" if check.undecided else "FAILED"
        outcome = f"{verdict} {how}." if check.passed else f"{verdict}."
        text = sentence(typeset(check.text), outcome, typeset(as_sentence(check.detail)))
        return [Paragraph(text), *map(_fact, facts)]


def lemma_section(lemma: Lemma, number: int) -> Section:
    stated = Statement(theorem_blocks(lemma.theorem, lemma.premises))
    proof = Labelled(step_items(lemma.steps, lemma.theorem))
    return Section(typeset(f"Auxiliary lemma {number}: {lemma.name}"), [stated, proof])


def gloss(entry: Entry) -> list[Block]:
    """The author's wording of a statement that the kernel prints."""
    if not (isinstance(entry, ClaimResult) and entry.gloss):
        return []
    return paragraphs(" ".join(["In words, not machine-read:", entry.gloss, *entry.assumptions]))


def statement(entry: Entry) -> list[Block]:
    if isinstance(entry, Assumption):
        return paragraphs(entry.statement)
    if not entry.theorem:
        blocks = paragraphs(entry.statement or "No statement, since its derivation did not pass.")
        assumed = " ".join(["Assumptions:", *entry.assumptions])
        return blocks + [_said(assumed)] * bool(entry.assumptions)
    return theorem_blocks(entry.theorem, entry.premises)


def _tests(claim: ClaimResult) -> Sequence[CheckResult]:
    """A derivation's first checks are of its premises, which are shown above."""
    return claim.checks[len(claim.premises) :]


def _said(text: str) -> Paragraph:
    return Paragraph(typeset(text))


def _fact(latex: str) -> Block:
    if len(latex) > _LONGEST_FACT:
        return Aside("One fact is too long to print. It is in results.json.")
    return Formula(latex)


def _small_print(entry: Entry) -> Aside:
    faults = entry.faults if isinstance(entry, ClaimResult) else ()
    lists = {
        "Faults put in on purpose, and caught": [
            f.fault for f in faults if f.caught_by is not None
        ],
        "Faults that no check noticed": [f.fault for f in faults if f.caught_by is None],
        "Id": [entry.id],
        "Code": entry.implemented_by,
    }
    return Aside(typeset(" ".join(f"{k}: {'; '.join(v)}." for k, v in lists.items() if v)))
