import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cuinference.cli.checking import GridOptions
from cuinference.cli.options import AsJson, Confidence, EngineOptions
from cuinference.cli.output import show


def study(
    generator: Annotated[
        str,
        Argument(metavar="FILE.py:FUNCTION", help="From (rng, **parameters) to (data, truth)."),
    ],
    methods: Annotated[
        list[str] | None,
        Argument(
            metavar="METHOD",
            help="Functions of the data: names in the same file, or FILE.py:FUNCTION.",
        ),
    ] = None,
    *,
    options: GridOptions,
    confidence: Confidence = 0.95,
    null_value: Annotated[float, Option(help="Power is the chance of excluding this.")] = 0.0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the study here: HTML, PDF and LaTeX.")
    ] = None,
    as_json: AsJson = False,
    work: EngineOptions,
) -> None:
    """Compare your methods by simulation: coverage, width, power and bias."""
    from validation.coverage import run_study
    from validation.coverage.study.results import MAIN_FILES, PAGE
    from validation.documents.folder import check_folder
    from validation.user_code import names_a_file

    if out is not None:
        check_folder(out, MAIN_FILES)
    file, methods = generator.rpartition(":")[0], methods or []
    result = run_study(
        generator,
        [method if names_a_file(method) else f"{file}:{method}" for method in methods],
        confidence_level=confidence,
        null_value=null_value,
        **options.keywords(work),
    )
    show("study", result, as_json=as_json)
    if out is not None:
        from validation.documents.pdf import MISSING_EXTRA, can_render_pdf

        # Files lose their folders, which can name their owner.
        words = ["cuinference", "study", *(Path(name).name for name in (generator, *methods))]
        for axis in options.grid or []:
            words += ["--grid", Path(axis).name if names_a_file(axis) else axis]
        settings = {"confidence": confidence, "null-value": null_value, "runs": result.runs}
        for flag, value in (settings | {"timeout": options.timeout, "seed": result.seed}).items():
            words += [] if value is None else [f"--{flag}", str(value)]
        replace(result, command=shlex.join(words)).write(out)
        print(f"Wrote {out / PAGE}.", *[MISSING_EXTRA] * (not can_render_pdf()), file=sys.stderr)
