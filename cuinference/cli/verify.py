import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cuinference.cli.options import AsJson, Authors, EngineOptions, SeedOption, Title
from cuinference.cli.output import show, stop_on
from cuinference.errors import InputError


def verify(
    claims: Annotated[
        list[str] | None,
        Argument(
            metavar="[CLAIM]...",
            help="Ids, their first word (such as coupled) or your own FILE.py. Default: all.",
        ),
    ] = None,
    *,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the supplement here: HTML, PDF and LaTeX.")
    ] = None,
    title: Title = None,
    authors: Authors = None,
    thorough: Annotated[
        bool, Option("--thorough", help="Search and simulate ten times as much.")
    ] = False,
    experiments: Annotated[
        bool, Option("--experiments", help="Rerun both papers' experiments for the supplement too.")
    ] = False,
    seed: SeedOption = 0,
    as_json: AsJson = False,
    work: EngineOptions,
) -> None:
    """Check a paper's lemmas and theorems, and write its supplement.

    With no CLAIM, it checks this package's own results and those of two papers:
    “Learning with Coupled Uncertainty” (coupled) and
    “Multi-Fidelity Best-Arm Identification” (multi-fidelity). Exits with 1 if one fails.
    """
    from validation.claims import verification

    for flag, given in {
        "--experiments": experiments,
        "--title": title,
        "--author": authors,
    }.items():
        if given and out is None:
            raise InputError(f"{flag} is for the supplement, so it needs --out DIR.")
    if out is not None:
        from validation.claims.supplement import MAIN_FILES
        from validation.documents.folder import check_folder

        check_folder(out, MAIN_FILES)
    engine, effort = work.engine(), verification.THOROUGH if thorough else 1.0
    result = verification.verify(*claims or (), effort=effort, seed=seed, engine=engine)
    show("verify", result, as_json=as_json)
    if out is not None:
        from validation.claims.supplement import PAGE, PDF, RESULTS, write_supplement
        from validation.documents.pdf import MISSING_EXTRA, can_render_pdf

        reproduced = None
        if experiments:
            from validation.experiments import reproduce

            reproduced = reproduce(seed=seed, engine=engine).document()
        write_supplement(result, out, title=title, authors=authors or (), experiments=reproduced)
        has_pdf = can_render_pdf()
        files = ", ".join(str(out / name) for name in (PAGE, *[PDF] * has_pdf, RESULTS))
        wrote = f"Wrote {files} and the LaTeX in {out / 'latex'}."
        print(wrote if has_pdf else f"{wrote} {MISSING_EXTRA}", file=sys.stderr)
    stop_on([f"{c.id} did not pass." for c in result.everything if c.status == "failed"])
