"""What a study found, as tables and as a document."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

from cuinference.display import (
    Brief,
    Cell,
    Code,
    Measured,
    Result,
    Summary,
    counted,
    listed,
    plain_text,
)
from cuinference.storage import to_json
from validation import verdicts
from validation.coverage.cells import Place, by_place, frame_row, shown_value
from validation.coverage.results import COVERAGE
from validation.coverage.study.performance import HEADINGS, Performance
from validation.documents.model import Block, Bullets, Document, Paragraph, Section

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

PAGE, PDF, RESULTS = MAIN_FILES = "index.html", "study.pdf", "results.json"
_VERBS = {"covers": "covers", "undercovers": "undercovers", "inconclusive": "is undecided"}


@dataclass(frozen=True)
class Study(Result):
    """`methods` maps each name to its description. `cells` go by point, and then by method."""

    generator: str
    description: str
    methods: Mapping[str, str]
    confidence_level: float
    null_value: float
    runs: int
    seed: int
    versions: Mapping[str, str]
    cells: tuple[Performance, ...]
    notes: tuple[str, ...]
    command: str | None = field(default=None, repr=False)

    def brief(self) -> Brief:
        terms = {
            "point": "one setting of the parameters.",
            "coverage": COVERAGE,
            "bias": "how far the estimate lies above the truth on average.",
            "SE": "a standard error: the spread of an estimate from sample to sample.",
        }
        if not self._judged:
            del terms["coverage"]
        undecided = any(found.verdict == "inconclusive" for _, found in self._judged)
        steps = [
            *["Raise --runs to settle what is undecided."] * undecided,
            "See the plots, in the page that --out DIR writes.",
        ]
        return Brief([*self._answer(), *self._findings()], steps, terms)

    def _answer(self) -> Iterator[str]:
        """Which methods cover, if any gives an interval."""
        found: dict[verdicts.Verdict, list[str]] = {}
        for name in self.methods:
            if own := [each.verdict for cell, each in self._judged if cell.part == name]:
                found.setdefault(verdicts.overall(own), []).append(name)
        said = {
            "covers": "is met at every point by",
            "undercovers": "is missed at some point by",
            "inconclusive": "is undecided for",
        }
        if clauses := [f"{text} {listed(found[v])}" for v, text in said.items() if v in found]:
            yield f"Coverage of {100 * self.confidence_level:.12g}% {', and '.join(clauses)}."

    def summary(self) -> Summary:
        return self.summaries()[0]

    def summaries(self) -> Sequence[Summary]:
        first = next(iter(self.methods))
        own = [(cell, cell.measures) for cell in self.cells]
        compared = [(cell, cell.differences) for cell in self.cells]
        paired = f"Each method less {first}, on the same draws. The errors allow for the pairing."
        tables = [
            self._coverage(),
            _table(
                "Intervals",
                ["mean_width", "power", "bias_eliminated_coverage"],
                own,
                f"Power is the share of all runs whose interval excludes {self.null_value:g}. "
                "Bias-eliminated coverage is that of the truth plus the bias.",
            ),
            _table(
                "Estimates",
                ["bias", "empirical_se", "mean_squared_error"],
                own,
                "The empirical SE is the standard deviation of the estimate less the truth.",
                *self._midpoints(),
            ),
            _table(
                "Standard errors",
                ["model_se", "model_se_excess"],
                own,
                "The model SE is the root mean square of the method's own standard errors. Its "
                "error is relative to the empirical SE.",
            ),
            _table(
                f"Intervals, against {first}", ["coverage", "mean_width", "power"], compared, paired
            ),
            _table(
                f"Estimates, against {first}",
                ["bias", "mean_squared_error", "precision_gain"],
                compared,
                paired,
                f"The gain in precision is ({first}'s empirical SE / the method's)² − 1.",
            ),
        ]
        lead, *rest = [table for table in tables if table.rows]
        how = (
            f"{counted(self.runs, 'run')}, seed {self.seed}. ± is a Monte Carlo standard error. A "
            "failed run is a miss, and is left out of widths and estimates."
        )
        return [replace(lead, notes=[*self.notes, how, *lead.notes]), *rest]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each point and method. Each figure's column is followed by its `_error`."""
        import pandas as pd

        def figures(cell: Performance) -> Iterator[tuple[str, Any]]:
            yield "verdict", cell.assessment and cell.assessment.verdict
            compared = {f"{name}_vs_first": each for name, each in cell.differences.items()}
            for name, each in {**cell.measures, **compared}.items():
                yield from [(name, each.value), (f"{name}_error", each.standard_error)]

        hidden = "part", "by_midpoint", "measures", "differences", "assessment"
        return pd.DataFrame(
            {"method": cell.part} | frame_row(cell, hidden, **dict(figures(cell)))
            for cell in self.cells
        )

    def plot(self) -> "Figure":
        """Each measure across the grid, with a line for each method."""
        from validation.coverage.study.plots import measures_figure

        return measures_figure(self.cells, self.confidence_level)

    def write(self, out: str | os.PathLike[str]) -> None:
        """Write the page, its numbers, LaTeX and, with the `pdf` extra, a PDF in a folder."""
        from validation.documents.folder import write_folder
        from validation.documents.formats import document_files

        write_folder(out, document_files(self._document(), PDF) | {RESULTS: to_json("study", self)})

    @property
    def _judged(self) -> list[tuple[Performance, verdicts.Assessment]]:
        return [(cell, cell.assessment) for cell in self.cells if cell.assessment]

    def _coverage(self) -> Summary:
        rows: list[tuple[Place, list[Cell]]] = [
            (cell, [cell.measures["coverage"], bar, cell.failures, found.verdict])
            for cell, found in self._judged
            for bar in [f"[{found.coverage_low:.3f}, {found.coverage_high:.3f}]"]
        ]
        return by_place(
            f"Coverage of {100 * self.confidence_level:.12g}% intervals",
            ["coverage", "error bar", "failures", "verdict"],
            rows,
            [
                verdicts.explain(verdicts.resolve_tolerance(self.confidence_level)),
                *self._more_runs(),
            ],
            "method",
        )

    def _more_runs(self) -> Iterator[str]:
        if undecided := [found for _, found in self._judged if found.verdict == "inconclusive"]:
            errors = NormalDist().inv_cdf(1 - verdicts.ERROR_RATE / len(self.cells)) + 2
            variance = self.confidence_level * (1 - self.confidence_level)
            enough = float(f"{variance * (errors / undecided[0].tolerance) ** 2:.2g}")
            if enough > self.runs:
                yield f"An exact interval needs about {enough:,.0f} runs to be judged 'covers'."

    def _midpoints(self) -> Iterator[str]:
        if names := [c.part for c in self.cells if c.by_midpoint and "bias" in c.measures]:
            yield f"The midpoint stands in for the estimate of {listed(dict.fromkeys(names))}."

    def _document(self) -> Document:
        software = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        again = f"Seed {self.seed}, with {software}. The unrounded figures are in {RESULTS}."
        points = counted(len(self.cells) // len(self.methods), "point")
        return Document(
            f"A simulation study of {listed(self.methods, 4)}",
            f"{counted(self.runs, 'run')} at each of {points}, on common draws",
            [*self.brief().answer, *self.notes],
            [
                Section("Design", self._design()),
                Section("Results", [*self.summaries(), *self._plots()]),
                Section(
                    "Reproducing it",
                    [Paragraph(again), *[Code(self.command or "")] * bool(self.command)],
                ),
            ],
        )

    def _plots(self) -> Iterator[Block]:
        from validation.coverage.study import plots

        yield from plots.measure_plots(self.cells, self.confidence_level)
        if self._judged:
            worst, _ = min(self._judged, key=lambda pair: pair[1].coverage)
            yield plots.zip_plot([c for c, _ in self._judged if c.source == worst.source])

    def _design(self) -> list[Block]:
        values: dict[str, dict[str, None]] = {}
        for name, value in (pair for cell in self.cells for pair in cell.parameters.items()):
            values.setdefault(name, {})[shown_value(value)] = None
        grid = [f"{name}: {listed(own, 12)}" for name, own in values.items()]
        parameters: list[Block] = [Paragraph("Its parameters take these values:"), Bullets(grid)]
        return [
            Paragraph(f"Data and truth are drawn by {self.generator}. {self.description}"),
            *(parameters if grid else []),
            Paragraph("Each of these methods is given the same draws:"),
            Bullets([f"{name}: {text}" if text else name for name, text in self.methods.items()]),
            Paragraph(
                "The measures follow Morris, White and Crowther, “Using simulation studies to "
                "evaluate statistical methods” (2019). Their Monte Carlo standard errors "
                "come from the delta method, and do not assume normal estimates."
            ),
        ]

    def _findings(self) -> Iterator[str]:
        for name in self.methods:
            if own := [(cell, found) for cell, found in self._judged if cell.part == name]:
                counts = Counter(found.verdict for _, found in own)
                said = listed(
                    f"{_VERBS[word]} at {count:,}" for word, count in counts.most_common()
                )
                cell, _ = min(own, key=lambda pair: pair[1].coverage)
                least = f"{plain_text(cell.measures['coverage'])}{replace(cell, part=None).where}"
                yield (
                    f"Of {len(own):,} points, {name} {said}. Its lowest coverage is {least}."
                    if own[1:]
                    else f"The coverage of {name} is {least}."
                )
            elif errors := [c for c in self.cells if c.part == name and "bias" in c.measures]:
                cell = max(errors, key=lambda cell: abs(cell.measures["bias"].value))
                bias = plain_text(cell.measures["bias"])
                yield f"The largest bias of {name} is {bias}{replace(cell, part=None).where}."


def _table(
    title: str,
    names: Sequence[str],
    rows: Sequence[tuple[Place, Mapping[str, Measured]]],
    *notes: str,
) -> Summary:
    """Without the rows and the columns that would be empty."""
    used = [name for name in names if any(name in figures for _, figures in rows)]
    filled = [(place, [*map(figures.get, used)]) for place, figures in rows if {*figures} & {*used}]
    return by_place(title, [HEADINGS[name] for name in used], filled, notes, "method")
