"""What verifying found, for each claim and for all of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from cuinference.display import Brief, Result, Summary, counted, listed
from theory.kernel.rules import Citation
from theory.proof.claim import OURS, Assumption, Slack
from validation.claims.derived import Grade, Lemma, Premise, Statement, Step
from validation.claims.running import CheckResult, ErratumResult, Status, Support
from validation.documents.model import Block

# What pages and tables say of a claim. Its `status` is for programs.
MEANINGS = {
    "proved": "its statement follows from the cited axioms, and the kernel checked every step",
    "conditional": "the same, given listed premises about a run, which were tested and not proved",
    "steps checked": "each step listed passed, but no machine checked that they give the statement",
    "tested": "it passed its tests, and some step of its proof is in words or absent",
    "undecided": "a step was neither proved nor refuted",
    "failed": "a check did not pass",
}
CAUTION = "A search or a simulation can find a fault. It proves nothing."


@dataclass(frozen=True)
class FaultResult:
    """A fault put in on purpose, and the text of the check that caught it, if one did."""

    fault: str
    caught_by: str | None


@dataclass(frozen=True)
class ClaimResult:
    """`status` is the claim's own. `support` is that of its repaired form, and `overall` is the
    weakest support among the claim and everything in `rests_on`. These speak of steps alone:
    only `derivation` says that the statement follows, and `statement` is then typeset from
    `theorem`, with the author's words in `gloss`."""

    id: str
    status: Status
    support: Support
    overall: Support
    derivation: Grade
    theorem: Statement | None
    premises: tuple[Premise, ...]
    steps: tuple[Step, ...]
    axioms: tuple[Citation, ...]
    missing: str
    paper: str
    number: str
    title: str
    statement: str
    gloss: str
    reconstructed: str
    assumptions: tuple[str, ...]
    uses: tuple[str, ...]
    rests_on: tuple[str, ...]
    implemented_by: tuple[str, ...]
    proof: tuple[CheckResult, ...]
    checks: tuple[CheckResult, ...]
    errata: tuple[ErratumResult, ...]
    faults: tuple[FaultResult, ...]
    slack: tuple[Slack, ...]
    findings: tuple[str, ...]
    blocks: tuple[Block, ...] = field(repr=False, compare=False)
    lemmas: tuple[Lemma, ...] = field(repr=False)

    @property
    def standing(self) -> str:
        """A key of `MEANINGS`, for the claim as repaired."""
        if self.support == "failed":
            failures = [c for c in (*self.proof, *self.checks) if c.passed is False]
            is_open = failures and all(c.undecided for c in failures)
            return "undecided" if is_open and len(failures) == len(self.problems()) else "failed"
        if self.derivation != "none":
            return "proved" if self.derivation == "complete" else "conditional"
        has_steps = any(step.passed for step in self.proof)
        return "steps checked" if self.support != "checked" and has_steps else "tested"

    @property
    def steps_decided(self) -> str:
        for check in self.proof:
            if (last := check.reached) is not None:
                # A derivation stops at a step that fails, so any later ones are never seen.
                stopped = f"{last - 1} of at least {last}" if last else "–"
                return f"{last} of {last}" if check.passed else stopped
        decided = sum(s.kind in ("symbolic", "exact") and bool(s.passed) for s in self.proof)
        return f"{decided} of {len(self.proof)}" if self.proof else "–"

    @property
    def tried(self) -> int:
        """The cases and runs of its searches, enumerations and simulations."""
        return sum(c.tried for c in (*self.proof, *self.checks) if c.kind != "symbolic")

    def problems(self) -> list[str]:
        found = [f"{c.text} {c.detail}" for c in (*self.proof, *self.checks) if c.passed is False]
        return found + [
            f"The erratum at {e.where} was not confirmed. As printed: {e.printed_detail} "
            f"Repaired: {e.repaired_detail or 'not run.'}"
            for e in self.errata
            if e.confirmed is False
        ]


@dataclass(frozen=True, repr=False)
class Verification(Result):
    """What `verify` found, of the `claims` asked for and the `supporting` ones they rest on."""

    claims: tuple[ClaimResult, ...]
    supporting: tuple[ClaimResult, ...]
    assumptions: tuple[Assumption, ...]
    seed: int
    effort: float

    @property
    def everything(self) -> tuple[ClaimResult, ...]:
        return (*self.claims, *self.supporting)

    @property
    def entries(self) -> dict[str, ClaimResult | Assumption]:
        return {a.id: a for a in self.assumptions} | {c.id: c for c in self.everything}

    @property
    def papers(self) -> list[str]:
        """In the order of their first claims, but with the package's own results last."""
        named = [claim.paper for claim in self.everything] + [a.paper for a in self.assumptions]
        return sorted(dict.fromkeys(named), key=lambda paper: paper == OURS)

    @property
    def passed(self) -> bool:
        return all(claim.status != "failed" for claim in self.everything)

    @property
    def effort_in_words(self) -> str:
        times = "" if self.effort == 1 else f"{self.effort:g} times "
        return f"{times}the usual number of cases in each search and simulation"

    def brief(self) -> Brief:
        claims = self.everything
        failed = [claim.id for claim in claims if claim.status == "failed"]
        repaired = [claim.id for claim in claims if claim.status == "corrected"]
        answer = f"{listed(failed, 4)} did not pass." if failed else "No check failed."
        answer += f" {tally(claims)}."
        if self.supporting:
            answer += f" That counts {len(self.supporting):,} on which those asked for rest."
        if repaired:
            answer += f" A repair was needed in {listed(repaired, 4)}."
        present = {claim.standing for claim in claims}
        present |= {"proved"} if "conditional" in present else set()
        terms = {word: f"{meaning}." for word, meaning in MEANINGS.items() if word in present}
        if repaired:
            terms["as repaired"] = "it is false as it reads in the copy checked."
        terms["steps decided"] = "the steps of its proof that a machine settled, out of all."
        terms["cases tried"] = "the inputs and runs on which it was tested."
        steps = ["Mend what the notes above name, and verify again."] * bool(failed)
        steps += ["Read the statements, proofs and errata in the supplement that --out DIR writes."]
        return Brief([answer], steps, terms)

    def summary(self) -> Summary:
        claims = self.everything
        notes = [f"{c.id} {c.standing}: {problem}" for c in claims for problem in c.problems()]
        notes += [
            f"{claim.id}: no check noticed the fault '{fault.fault}'."
            for claim in claims
            for fault in claim.faults
            if fault.caught_by is None
        ]
        repaired = [claim.status == "corrected" for claim in claims]
        return Summary(
            "How far each claim can be trusted",
            ("id", "standing", "steps decided", "cases tried"),
            [
                (c.id, c.standing + ", as repaired" * is_repaired, c.steps_decided, c.tried or None)
                for c, is_repaired in zip(claims, repaired, strict=True)
            ],
            [*notes, f"Seed {self.seed}, with {self.effort_in_words}. {CAUTION}"],
        )

    def __repr__(self) -> str:
        return f"Verification({tally(self.everything)})"


def tally(claims: Sequence[ClaimResult]) -> str:
    counts = Counter(claim.standing for claim in claims)
    parts = [f"{counts[word]} {word}" for word in MEANINGS if counts[word] or word == "failed"]
    return f"{counted(len(claims), 'claim')}: {', '.join(parts)}"
