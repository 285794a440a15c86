"""The supplement: what a referee needs to know first, and then the evidence for each claim."""

import os
from collections.abc import Sequence
from itertools import starmap

from cuinference.display import Summary, listed
from cuinference.errors import InputError
from cuinference.storage import to_json
from theory.kernel.rules import Citation
from theory.kernel.sentences import CONVENTION
from validation.claims.dossier import Dossiers, lemma_section
from validation.claims.errata import errata_section, numbered
from validation.claims.export import ALL, claim_files
from validation.claims.lines import auxiliaries
from validation.claims.overview import at_a_glance, findings, graph, preface
from validation.claims.results import ClaimResult, Verification
from validation.claims.wording import closed, short_name
from validation.documents.folder import write_folder
from validation.documents.formats import document_files
from validation.documents.latex import INDEX
from validation.documents.markup import typeset
from validation.documents.model import Block, Bullets, Document, Labelled, Paragraph, Section
from validation.documents.provenance import versions

PAGE, PDF, RESULTS = "index.html", "supplement.pdf", "results.json"
MAIN_FILES = (PAGE, PDF, RESULTS, f"latex/{INDEX}", f"latex/{ALL}")


def write_supplement(
    verification: Verification,
    out: str | os.PathLike[str],
    *,
    title: str | None = None,
    authors: Sequence[str] = (),
    experiments: Document | None = None,
) -> None:
    """Write the supplement in a folder, over no file but our own. With no authors it is anonymous.

    `experiments` is the `document()` of what `reproduce` returns. The PDF needs the `pdf` extra.
    """
    if not isinstance(verification, Verification):
        raise InputError(f"Give what verify returns, not a {type(verification).__name__}.")
    authors = [authors] if isinstance(authors, str) else authors
    document = supplement(verification, title, authors, experiments)
    files = document_files(document, PDF, first=[ALL]) | {RESULTS: to_json("verify", verification)}
    claims = claim_files(verification)
    write_folder(out, files | {f"latex/{name}": content for name, content in claims.items()})


def supplement(
    verification: Verification,
    title: str | None = None,
    authors: Sequence[str] = (),
    experiments: Document | None = None,
) -> Document:
    claims, papers, errata = verification.everything, verification.papers, numbered(verification)
    references: dict[str, int] = {}

    def cite(source: str) -> str:
        return f"[{references.setdefault(source, len(references) + 1)}]"

    opening = preface(verification, cite)
    sections = [at_a_glance(verification, errata)] if len(claims) > 1 else []
    sections += [errata_section(errata, len(papers) > 1)] if errata else []
    lemmas = auxiliaries(claims)
    dossiers = Dossiers(verification.entries, lemmas, cite, axiom=lambda axiom: axiom.name)
    for paper in papers:
        own = (entry for entry in verification.entries.values() if entry.paper == paper)
        parts = [dossiers.section(e, [n.number for n in errata if e in n.claims]) for e in own]
        heading = paper if len(papers) > 1 else "Statements and proofs"
        sections.append(Section(heading, [*graph(paper, verification), *parts]))
    if lemmas:
        sections.append(Section("Auxiliary lemmas", [*starmap(lemma_section, lemmas.items())]))
    if axioms := sorted({axiom for claim in claims for axiom in claim.axioms}):
        sections.append(_axioms(axioms))
    sections += [_slack(papers, claims)] if any(claim.slack for claim in claims) else []
    if experiments is not None:
        blocks: list[Block] = [Bullets(experiments.findings), *experiments.sections]
        sections.append(Section("Experiments", blocks))
    sections.append(_reproducing(verification))
    if references:
        items = [(cite(source), [Paragraph(typeset(source))]) for source in references]
        sections.append(Section("References", [Labelled(items)]))
    asked = list(dict.fromkeys(claim.paper for claim in verification.claims))
    usual = f"Supplement to “{asked[0]}”" if len(asked) == 1 else "Statements, proofs and errata"
    return Document(
        title or usual,
        "",
        findings(verification, errata),
        sections,
        authors=listed(authors, most=None) or "Anonymous authors",
        preface=opening,
    )


def _axioms(axioms: Sequence[Citation]) -> Section:
    lead = "Beside logic and arithmetic, the derivations take these on trust."
    each = (Paragraph(typeset(f"{a.statement} {closed(a.source)}"), closed(a.name)) for a in axioms)
    return Section("Axioms", [Paragraph(lead), *each, Paragraph(typeset(CONVENTION))])


def _slack(papers: Sequence[str], claims: Sequence[ClaimResult]) -> Section:
    blocks: list[Block] = [
        Paragraph(
            "Each constant as stated, the best that the same proof allows, and what simulation or "
            "search needed. The last holds only for the cases tried, and is no guarantee."
        )
    ]
    columns = ("Claim", "Constant", "Stated", "Proof allows", "Simulation needs", "Note")
    for paper in papers:
        items = [(c, slack) for c in claims if c.paper == paper for slack in c.slack]
        notes = list(dict.fromkeys(slack.note for _, slack in items if slack.note))
        rows = [
            (
                short_name(claim),
                typeset(slack.what),
                *(slack.stated, slack.provable, slack.simulated),
                notes.index(slack.note) + 1 if slack.note else None,
            )
            for claim, slack in items
        ]
        blocks += (
            [Summary(f"Constants: {paper}", columns, rows, [*map(typeset, notes)])] if rows else []
        )
    return Section("How far the constants could be improved", blocks)


def _reproducing(verification: Verification) -> Section:
    software = listed([f"{name} {version}" for name, version in versions().items()])
    text = (
        f"Made by cuinference verify at seed {verification.seed}, with "
        f"{verification.effort_in_words}, on {software}. The same claims, options and versions "
        f"give the same numbers on any number of workers. {RESULTS} holds them, with every "
        "symbolic fact in full. A figure after ± is one standard error."
    )
    return Section("Reproducing this document", [Paragraph(text)])
