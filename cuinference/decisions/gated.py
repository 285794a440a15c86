"""A gate run on a study, and its verdict in words: what `interval` and `compare` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from cuinference.cautions import Caution, what_stands
from cuinference.decisions.gate import Gate, Ruling
from cuinference.decisions.premises import NO_ARM, pair_warnings
from cuinference.decisions.remarks import study_notes, study_warnings
from cuinference.decisions.study import Study
from cuinference.display import Code, Text, listed
from cuinference.intervals import wording
from cuinference.kinds import Guarantee, Verdict


@dataclass(frozen=True)
class Outcome:
    ruling: Ruling
    guarantee: Guarantee
    method: str
    notes: tuple[str, ...]
    warnings: tuple[Caution, ...]


def run_gate(gate: Gate, study: Study, seed: int) -> Outcome:
    """`study` has an arm for each arm and group."""
    found = [gate.bounds(quantity) for quantity in gate.quantities]
    by_name = {}
    for quantity, (_, ends) in zip(gate.quantities, found, strict=True):
        scores = quantity.study.counted(quantity.parts[0])
        cautions = pair_warnings(scores, len(found)) if quantity.paired else ()
        by_name[quantity.name] = replace(ends, warnings=ends.warnings + cautions)
    warnings = study_warnings(study, by_name)
    guarantee = what_stands(study.guarantee, warnings)
    if guarantee in ("finite-sample", "anytime"):
        warnings += tuple(gate.swayed(found, seed))
    ruling = gate.rule(found).under(guarantee)
    notes = (*study_notes(study, by_name, warnings), _levels(ruling, gate))
    return Outcome(ruling, guarantee, study.method.credited(by_name.values()), notes, warnings)


def _levels(ruling: Ruling, gate: Gate) -> str:
    level, each = wording.percent(gate.confidence_level), f"{100 * (1 - ruling.miss):.5g}%"
    if ruling.miss < 1 - gate.confidence_level:
        return (
            f"Low and high are each a one-sided bound at {each}, so that no verdict in the table "
            f"is wrong, with {level} confidence. The gate as a whole passes even if the rows "
            f"clear only by their narrower bounds at {level}."
        )
    return f"Low and high are each a one-sided bound at {level}." + (
        " That is enough for a gate that every row must pass." * (len(ruling.ends) > 1)
    )


class Gated(wording.Guaranteed, Protocol):
    @property
    def verdict(self) -> Verdict: ...
    @property
    def in_doubt(self) -> Sequence[str]: ...


def gate_answer(
    result: Gated, rows: Mapping[str, Verdict], good: str, bad: str, *more: str
) -> list[str]:
    """`good` and `bad` are what is said of a row that passes, and of one that fails."""

    def said(names: Sequence[str], what: str) -> str:
        subject = "the score" if list(names) == [NO_ARM] else listed(names, 4)
        return f"{subject} {'is' if len(names) == 1 else 'are'} {what}"

    def having(verdict: Verdict) -> list[str]:
        return [name for name, own in rows.items() if own == verdict]

    if result.guarantee == "none":
        lead = "Undecided: the data contradict what the guarantee assumes, so nothing can pass."
        return [lead, *map(str, result.warnings)]
    if result.guarantee == "asymptotic":
        lead = f"Undecided: {result.method} is only approximate, so nothing can pass by it."
        return wording.paragraphs(result, lead)
    if result.verdict == "pass":
        return wording.answer(result, f"Pass: {said(list(rows), good)}", *more)
    others = f"Even so, {said(having('pass'), good)}." if having("pass") else None
    if result.verdict == "fail":
        return wording.answer(result, f"Fail: {said(having('fail'), bad)}", others, *more)
    doubt = f"Undecided: the labels do not show whether {said(having('undecided'), good)}."
    nearly = [name for name in having("undecided") if name not in result.in_doubt]
    waiting = (
        f"A pass waits only for {listed(result.in_doubt, 4)}, since narrower bounds suffice once "
        "every row clears them."
    ) * bool(nearly)
    return wording.paragraphs(result, doubt, others, waiting, *more)


def gate_steps(result: Gated, advice: Sequence[Text | Code]) -> list[Text | Code]:
    """`advice` is on how to get more labels."""
    if result.guarantee == "none":
        return ["Do as the warning says, and run the gate again."]
    if result.guarantee == "asymptotic":
        return ["Leave out --method, to use one with a guarantee."]
    if result.verdict == "undecided":
        return list(advice)
    return ["You can stop labelling: the question is settled."]
