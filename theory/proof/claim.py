"""A claim as a value. It has no status of its own: running its checks gives it one."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias, get_args

from cuinference.display import Measured
from cuinference.errors import InputError
from theory.proof.checks import Check, Function, parameters


class Paper(str):
    """A paper's title, which also carries its reference and says which copy was checked."""

    reference: str
    copy: str

    def __new__(cls, title: str, *, reference: str = "", copy: str = "") -> Self:
        if not all(isinstance(text, str) for text in (title, reference, copy)):
            raise InputError("A paper's title, reference and copy must be strings.")
        paper = super().__new__(cls, title)
        paper.reference, paper.copy = reference, copy
        return paper


COUPLED = Paper(
    "Learning with Coupled Uncertainty",
    reference="Anonymous. Learning with Coupled Uncertainty. Submission to a conference, "
    "OpenReview mVBTsebsK4.",
    copy="Text extracted from the anonymous submission, with its appendices, and without its "
    "figures or code. The extraction garbles some superscripts. A later version, listed as "
    "accepted at RLC, was not read.",
)
MULTI_FIDELITY = Paper(
    "Multi-Fidelity Best-Arm Identification",
    reference="R. Poiani, A. M. Metelli and M. Restelli. Multi-fidelity best-arm identification. "
    "Advances in Neural Information Processing Systems 35, 2022.",
    copy="A noisy machine reading (OCR) of the appendix alone, and the authors' code, "
    "riccardopoiani/mf-bai on GitHub at commit 15c077f. Of the main text, only the abstract was "
    "read.",
)
OURS = "Results of cuinference"

SUPPLIED = ("rng", "seed", "effort", "engine")  # Any function of a claim may ask for these.
ErratumKind: TypeAlias = Literal["substance", "proof", "experiment", "notation", "copy", "remark"]


@dataclass(frozen=True)
class Witness:
    """One case on which `holds(printed)` must be false and `holds(repaired)` true."""

    text: str
    holds: Function
    printed: Any
    repaired: Any


@dataclass(frozen=True)
class Erratum:
    """A fault in the source, as it reads in the copy checked.

    Its kind is one of these:

    - `substance`: the statement is false as printed, which takes a witness to show.
    - `proof`: a step is wrong or a premise is unstated, and the statement survives.
    - `experiment`: what was run is not what is described or analysed.
    - `notation`: a slip whose meaning is plain.
    - `copy`: what may be a fault of the copy, such as a scan's, and not of the paper.
    - `remark`: nothing printed is wrong, but a reader must choose a reading or avoid a trap.

    Claims of one paper that list the same erratum share it, each with a witness of its own.
    """

    kind: ErratumKind
    where: str
    printed: str
    repaired: str
    witness: Witness | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(ErratumKind):
            kinds = ", ".join(get_args(ErratumKind))
            raise InputError(f"An erratum's kind is one of {kinds}; not {self.kind!r}.")
        if self.kind == "substance" and self.witness is None:
            raise InputError(f"The error of substance in {self.where} needs a witness.")


@dataclass(frozen=True)
class Slack:
    """A constant as stated, the best that the same proof allows, and what simulation needs."""

    what: str
    stated: float
    provable: float | None = None
    simulated: Measured | float | None = None
    note: str = ""


@dataclass(frozen=True)
class Finding:
    """A sentence for the first page of the supplement."""

    text: str


@dataclass(frozen=True)
class Exhibit:
    """A result, a DataFrame or a Matplotlib figure, under a caption of your own."""

    caption: str
    content: Any


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Something that a paper states. `$...$` and `$$...$$` in its text are typeset.

    If the copy checked lacks the statement, `reconstructed` says where it comes from.
    """

    id: str
    statement: str = ""
    title: str = ""
    paper: str = "Claims"
    number: str = ""
    implemented_by: Sequence[str] = ()
    reconstructed: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not re.fullmatch(r"[A-Za-z0-9][\w.-]*", self.id):
            raise InputError(f"An id holds letters, digits, '.', '_' and '-', not {self.id!r}.")
        for name in ("statement", "title", "paper", "number", "reconstructed"):
            if not isinstance(getattr(self, name), str):
                raise InputError(f"{self.id}: {name} must be a string.")
        self._check_list("implemented_by", str, "dotted names")

    def _check_list(self, name: str, kind: Any, wanted: str) -> None:
        items = getattr(self, name)
        if not isinstance(items, list | tuple) or not all(isinstance(i, kind) for i in items):
            raise InputError(f"{self.id}: {name} must be a list of {wanted}.")


@dataclass(frozen=True, kw_only=True)
class Assumption(Entry):
    """A numbered premise. Claims list it in `uses`; it is neither true nor false."""


@dataclass(frozen=True, kw_only=True)
class Claim(Entry):
    """A lemma, a theorem or an algorithm, in its repaired form if it has errata.

    `derivation` returns a `Derivation`, whose theorem is then the claim, and `runs` yields records
    on which to test its premises. With none, `proof` lists steps that are checked one by one, and
    `missing` says what a derivation would take, or what one leaves out. `checks` test the
    statement. All these functions ask by name for `parts` (its constants and formulas) and
    for `rng`, `seed`, `effort` and `engine`. `faults` names wrong values of parts,
    which the checks must catch. `exhibits` yield slack, findings, results, tables and figures.
    """

    assumptions: Sequence[str] = ()
    uses: Sequence[str] = ()
    parts: Mapping[str, Any] = field(default_factory=dict)
    proof: Sequence[Check] = ()
    checks: Sequence[Check] = ()
    errata: Sequence[Erratum] = ()
    faults: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    exhibits: Sequence[Function] = ()
    derivation: Function | None = None
    runs: Function | None = None
    missing: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_list("assumptions", str, "sentences")
        self._check_list("uses", str, "ids")
        self._check_list("proof", Check, "checks, such as symbolic(text, function)")
        self._check_list("checks", Check, "checks, such as search(text, function)")
        self._check_list("errata", Erratum, "errata")
        self._check_list("exhibits", Callable, "functions")
        tables = (self.parts, self.faults)
        if not all(isinstance(table, Mapping) for table in tables) or not all(
            isinstance(changes, Mapping) for changes in self.faults.values()
        ):
            raise InputError(f"{self.id}: parts is {{name: value}}, and faults {{fault: parts}}.")
        if any(check.run is None for check in self.checks):
            raise InputError(f"{self.id}: cited and argued steps belong in proof, not in checks.")
        if not all(each is None or callable(each) for each in (self.derivation, self.runs)):
            raise InputError(
                f"{self.id}: give derivation and runs as functions, without calling them."
            )
        if not (self.statement or self.derivation):
            raise InputError(f"{self.id} needs a statement or a derivation.")
        running = [check.run for check in (*self.proof, *self.checks) if check.run]
        running += [self.derivation, *filter(None, [self.runs])] if self.derivation else []
        if not running and {step.kind for step in self.proof} != {"cited"}:
            raise InputError(f"{self.id} has nothing to run. Give it a check or a cited proof.")
        if taken := set(self.parts) & set(SUPPLIED):
            raise InputError(f"{self.id}: the name {min(taken)!r} is reserved. Rename that part.")
        asked = [parameters(function) for function in (*running, *self.exhibits)]
        asked += [parameters(e.witness.holds, skip=1) for e in self.errata if e.witness]
        needed = {name for names in asked for name, required in names.items() if required}
        changed = {name for changes in self.faults.values() for name in changes}
        if unknown := (needed - set(SUPPLIED) | changed) - set(self.parts):
            raise InputError(f"{self.id} has no part {min(unknown)!r}. Add it to parts.")

    def broken(self, fault: str) -> "Claim":
        """This claim with one of its faults put in."""
        return dataclasses.replace(self, parts={**self.parts, **self.faults[fault]}, faults={})
