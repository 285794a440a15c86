"""The table of claims in the docs. It holds nothing that depends on the seed."""

from collections.abc import Sequence

from theory.proof.claim import Assumption, Paper
from validation.claims.errata import GRADES, Numbered, numbered
from validation.claims.results import MEANINGS, ClaimResult, Verification, tally
from validation.claims.wording import standing

_HEAD = """\
# Claims

Every numbered statement and algorithm of both papers, and our own results, with the code that
implements each. [Proving](../reference/proving.md) explains the checks.
[The supplement](../guides/write-a-supplement.md) has the statements, proofs and errata, under the
numbers given here.
This page is made by `python -m validation.claims > docs/proofs/claims.md`.
"""
_COLUMNS = ("Number", "Claim and id", "Standing", "Missing for a derivation", "Errata", "Code")


def claims_page(verification: Verification) -> str:
    errata = numbered(verification)
    lines = [_HEAD, f"{tally(verification.claims)}.\n"]
    lines += [f"- `{word}`: {meaning}." for word, meaning in MEANINGS.items()]
    for paper in verification.papers:
        rows = [_row(e, errata) for e in verification.entries.values() if e.paper == paper]
        lines.append(f"\n## {paper}\n")
        if isinstance(paper, Paper):
            lines.append(f"{paper.reference} The copy checked: {paper.copy}\n")
        lines += [f"| {' | '.join(row)} |" for row in (_COLUMNS, ["---"] * len(_COLUMNS), *rows)]
    return "\n".join(lines) + "\n"


def _row(entry: ClaimResult | Assumption, errata: Sequence[Numbered]) -> tuple[str, ...]:
    title = entry.title + " (reconstructed)" * bool(entry.reconstructed)
    names = entry.number or "–", f"{title}<br>`{entry.id}`"
    code = "<br>".join(f"`{name}`" for name in entry.implemented_by)
    if isinstance(entry, Assumption):
        return *names, "assumed", "–", "–", code
    own = "<br>".join(f"{e.number}: {GRADES[e.kind].one}" for e in errata if entry in e.claims)
    return *names, standing(entry), entry.missing.replace("|", r"\|") or "–", own or "–", code
