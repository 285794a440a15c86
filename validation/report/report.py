"""Assembling the report."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from cuinference.cautions import Caution
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.replay import instance_from_table
from cuinference.decisions.order import OrderSource
from cuinference.display import Brief, Code, Result, Summary, Text, listed
from cuinference.errors import InputError
from cuinference.instances.loading import Instance, load_instance, refuse_other_models_options
from cuinference.multifidelity.algorithms import is_search
from cuinference.multifidelity.examples import DEFAULT_EXAMPLE
from cuinference.multifidelity.instance import MultiFidelityInstance
from cuinference.storage import to_json
from cuinference.tables.scores import ScoreTable
from theory.bounds.own import BoundsLike
from theory.coupled import derivations as coupled_derivations
from theory.derivation import Derivation
from theory.multifidelity import derivations as multifidelity_derivations
from validation.documents.folder import write_folder
from validation.documents.formats import PAGE, document_files
from validation.documents.model import Block, Bullets, Document, Formula, Paragraph, Section
from validation.documents.provenance import versions
from validation.documents.results import answer_blocks, closing_blocks
from validation.engine import Engine
from validation.options import RunOptions
from validation.report.coupled import CoupledReport, coupled_report
from validation.report.multifidelity import MultiFidelityReport, multifidelity_report
from validation.report.opening import extent_of_data
from validation.report.table import DecisionReport, decision_report
from validation.run import load_entrants

T = TypeVar("T")

RESULTS, PDF, ARTICLE = "results.json", "report.pdf", "report.tex"
FILES = (PAGE, RESULTS, PDF, f"latex/{ARTICLE}")
BUILT_IN = ("synthetic", DEFAULT_EXAMPLE)
_REPLAY = (
    " It treats the labelled rows as the whole truth, and asks how methods that choose as they go "
    "would fare on such data."
)
_TRY_YOUR_OWN = (
    "To choose among your own models, give a table of their scores:",
    Code("cuinference report scores.csv"),
    "To try an algorithm of your own on an instance:",
    Code("cuinference report INSTANCE --algorithm FILE.py:FUNCTION"),
)


@dataclass(frozen=True)
class Report(Result):
    """A part that does not apply to the input is None. Each has `findings` and `sections`.

    `warnings` are the table's, and `failures` lists the failed checks.
    """

    subject: str
    seed: int
    command: str | None
    versions: dict[str, str]
    warnings: tuple[Caution, ...]
    failures: tuple[str, ...]
    table: DecisionReport | None
    coupled: CoupledReport | None
    multi_fidelity: MultiFidelityReport | None

    @property
    def _models(self) -> list[CoupledReport | MultiFidelityReport]:
        return [part for part in (self.coupled, self.multi_fidelity) if part]

    def brief(self) -> Brief:
        """A report on a table answers for the table. Its bandits are only on the page."""
        failures = [f"A check failed: {failure}" for failure in self.failures]
        if self.table:
            brief = self.table.brief()
            return replace(brief, answer=[*failures, *brief.answer])
        briefs = [part.brief() for part in self._models]
        return Brief(
            [*failures, *(paragraph for brief in briefs for paragraph in brief.answer)],
            _TRY_YOUR_OWN,
            {term: meaning for brief in briefs for term, meaning in brief.terms.items()},
        )

    def findings(self) -> list[Text]:
        """Warnings, failed checks, the answer and, for instances, what else was found."""
        rest = () if self.table else (f for part in self._models for f in part.findings())
        answer = self.brief().answer[len(self.failures) :]
        return list(dict.fromkeys([*map(str, self.warnings), *self.failures, *answer, *rest]))

    def summary(self) -> Summary:
        return Summary(f"Findings on {self.subject}", (), (), self.findings())

    def summaries(self) -> Sequence[Summary]:
        if self.table:
            return self.table.summaries()
        return [Summary(_findings_title(part), (), (), part.findings()) for part in self._models]

    def document(self, *, title: str | None = None, authors: Sequence[str] = ()) -> Document:
        brief, sections = self.brief(), []
        if self.table:
            subtitle, preface = extent_of_data(self.table.scores), self.table.preface()
            sections = self.table.sections()
        else:
            subtitle = "What the guarantees promise, whether they held, and what the algorithms did"
            found = (Section(_findings_title(p), [Bullets(p.findings())]) for p in self._models)
            preface = [*found, *closing_blocks(brief)]
        return Document(
            title or f"Report on {self.subject}",
            subtitle,
            (),
            [*sections, *map(self._model, self._models), self._derivations(), self._provenance()],
            listed([authors] if isinstance(authors, str) else authors, most=None),
            [*answer_blocks(brief), *preface],
        )

    def write(
        self, out: str | os.PathLike[str], *, title: str | None = None, authors: Sequence[str] = ()
    ) -> None:
        """Write the page, its numbers, LaTeX and, with the `pdf` extra, a PDF in a folder.

        No file but our own is overwritten.
        """
        files = document_files(self.document(title=title, authors=authors), PDF, article=ARTICLE)
        write_folder(out, files | {RESULTS: to_json("report", self)})

    def _model(self, part: CoupledReport | MultiFidelityReport) -> Section:
        source = Paragraph(
            f"The setting is that of the paper “{part.paper}”, and so are the numbers of the "
            f"lemmas and theorems in this part. Its reference: {part.paper.reference}"
        )
        if not self.table:
            title = "Bandits on" if part is self.coupled else "Multi-fidelity search on"
            return Section(f"{title} {_name(part)}", [source, *part.sections()])
        brief, aside = part.brief(), _REPLAY * (part is self.coupled)
        opening = [
            Paragraph(f"The decision above does not depend on this part.{aside}"),
            source,
            Bullets([*brief.answer, *part.findings()]),
            *closing_blocks(brief),
        ]
        title = "bandits on data like these" if part is self.coupled else _name(part)
        return Section(f"For researchers: {title}", [*opening, *part.sections()])

    def _derivations(self) -> Section:
        blocks: list[Block] = [
            Paragraph("SymPy derived each formula below while this report was made.")
        ]
        if self.coupled:
            blocks += [
                *_typeset(coupled_derivations.derivations()),
                coupled_derivations.constants_table(),
            ]
        if self.multi_fidelity:
            blocks += _typeset(multifidelity_derivations.derivations())
        return Section("Derivations", blocks)

    def _provenance(self) -> Section:
        software = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        text = (
            f"Seed {self.seed}. With these versions the same numbers come out on any number of "
            f"workers: {software}. The unrounded figures are in results.json."
        )
        return Section(
            "How to reproduce this",
            [*([Code(self.command)] if self.command else []), Paragraph(text)],
        )


def make_report(
    *sources: Instance | ScoreTable,
    algorithms: Sequence[Any] | None = None,
    horizon: int | None = None,
    delta: float | None = None,
    epsilon: float | None = None,
    cost_cap: float | None = None,
    runs: int | None = None,
    seed: int = 0,
    engine: Engine | None = None,
    skip_checks: bool = False,
    bounds: BoundsLike = (),
    confidence_level: float | None = None,
    baseline: str | None = None,
    tolerance: float | None = None,
    lower_is_better: bool = False,
    anytime: bool = False,
    order: "OrderSource | None" = None,
) -> Report:
    """Derive, check, bound and run, on a table, an instance of either model, or one of each.

    A table of 0/1 labels serves alone. To set its value range or ground fraction, give the
    instance from `instance_from_table` beside it. With no source, two built-in instances serve.
    `bounds` are your own, as in `run_bandits`, and need a report on one instance or table.
    The options from `confidence_level` on are for a table, and are those of `compare`.
    """
    table, coupled, fidelities = _sorted(sources or tuple(map(load_instance, BUILT_IN)))
    comparing: dict[str, Any] = {
        "confidence_level": confidence_level,
        "baseline": baseline,
        "tolerance": tolerance,
        "lower_is_better": lower_is_better or None,
        "anytime": anytime or None,
        "order": order,
    }
    comparing = {name: value for name, value in comparing.items() if value is not None}
    if lower_is_better and (fidelities or not table):
        raise InputError(
            "lower_is_better applies to a report on a table alone. An instance's scores are "
            "rewards, which its bandits maximise: write its losses with a minus sign."
        )
    if comparing and not table:
        raise InputError(f"{next(iter(comparing))} applies to a report on a table. Leave it out.")
    instances: list[Instance] = [instance for instance in (coupled, fidelities) if instance]
    if bounds and len(instances) > 1:
        raise InputError("Your own bound is for one model. Give the report one instance or table.")
    chosen, own = load_entrants(instances[0], algorithms, bounds)
    policies = searches = chosen
    if len(instances) == 1:
        refuse_other_models_options(
            instances[0], horizon=horizon, epsilon=epsilon, cost_cap=cost_cap
        )
    else:
        policies = [algorithm for algorithm in chosen if not is_search(algorithm)]
        searches = [algorithm for algorithm in chosen if is_search(algorithm)]
    options = RunOptions(
        policies, horizon, delta, epsilon, cost_cap, runs, seed, engine, skip_checks, own
    )

    decisions = regrets = costs = None
    if table and coupled:
        declared = None if coupled.range_assumed and table.binary else coupled.value_range
        decisions = decision_report(table, value_range=declared, seed=seed, **comparing)
    if coupled:
        regrets = coupled_report(coupled, options, lower_is_better=lower_is_better)
    if fidelities:
        costs = multifidelity_report(fidelities, replace(options, algorithms=searches))
    return Report(
        subject=" and ".join(instance.name or "an instance" for instance in instances),
        seed=seed,
        command=None,
        versions=versions(),
        warnings=tuple(decisions.warnings if decisions else ()),
        failures=tuple(failure for part in (regrets, costs) if part for failure in part.failures),
        table=decisions,
        coupled=regrets,
        multi_fidelity=costs,
    )


def _name(part: CoupledReport | MultiFidelityReport) -> str:
    return part.instance.name or "an instance"


def _findings_title(part: CoupledReport | MultiFidelityReport) -> str:
    return f"Findings on {_name(part)}, in the setting of the paper “{part.paper}”"


def _sorted(
    sources: Sequence[object],
) -> tuple[ScoreTable | None, CoupledInstance | None, MultiFidelityInstance | None]:
    """The sources by kind. A table with no coupled instance beside it is replayed as one."""

    def only(kind: type[T]) -> T | None:
        return next((source for source in sources if isinstance(source, kind)), None)

    table, coupled, fidelities = (
        only(ScoreTable),
        only(CoupledInstance),
        only(MultiFidelityInstance),
    )
    if sum(source is not None for source in (table, coupled, fidelities)) != len(sources):
        raise InputError(
            "A report takes at most one each of a table from read_table, a coupled instance and a "
            "multi-fidelity instance."
        )
    return table, coupled or (replay_of(table) if table else None), fidelities


def replay_of(table: ScoreTable, **options: Any) -> CoupledInstance:
    """An arm with no label has its place in the decision, but nothing to replay."""
    arms = tuple(arm for arm in table.arms if arm.labelled.any())
    if arms and (bare := [arm.name for arm in table.arms if not arm.labelled.any()]):
        note = f"Left out of the replay, for lack of labels: {listed(bare)}."
        table = replace(table, arms=arms, notes=(*table.notes, note))
    return instance_from_table(table, **options)


def _typeset(derivations: Iterable[Derivation]) -> list[Section]:
    return [
        Section(each.title, [b for s in each.steps for b in (Paragraph(s.text), Formula(s.latex))])
        for each in derivations
    ]
