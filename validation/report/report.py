"""Assembling the report."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from cuinference.cautions import Caution
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.replay import instance_from_table
from cuinference.decisions.order import OrderSource
from cuinference.display import Code, Result, Summary, Text
from cuinference.errors import InputError
from cuinference.instances.loading import Instance, load_instance, refuse_other_models_options
from cuinference.multifidelity.algorithms import is_search
from cuinference.multifidelity.examples import DEFAULT_EXAMPLE
from cuinference.multifidelity.instance import MultiFidelityInstance
from cuinference.storage import to_json
from cuinference.tables.scores import ScoreTable
from theory.coupled import derivations as coupled_derivations
from theory.derivation import Derivation
from theory.multifidelity import derivations as multifidelity_derivations
from validation.documents.folder import write_folder
from validation.documents.html import render_html
from validation.documents.model import Block, Document, Formula, Paragraph, Section
from validation.documents.provenance import versions
from validation.engine import Engine
from validation.options import RunOptions
from validation.report.coupled import CoupledReport, coupled_report
from validation.report.multifidelity import MultiFidelityReport, multifidelity_report
from validation.report.table import DecisionReport, decision_report
from validation.user_code import load_algorithms

T = TypeVar("T")

FILES = ("index.html", "results.json")
BUILT_IN = ("synthetic", DEFAULT_EXAMPLE)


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
    def _parts(self) -> list[DecisionReport | CoupledReport | MultiFidelityReport]:
        return [part for part in (self.table, self.coupled, self.multi_fidelity) if part]

    def findings(self) -> list[Text]:
        found = (finding for part in self._parts for finding in part.findings())
        return list(dict.fromkeys([*map(str, self.warnings), *self.failures, *found]))

    def summary(self) -> Summary:
        return Summary(f"Findings on {self.subject}", (), (), self.findings())

    def document(self) -> Document:
        sections = [section for part in self._parts for section in part.sections()]
        return Document(
            f"Report on {self.subject}",
            "What the guarantees promise here, whether they held, and what the algorithms did",
            self.findings(),
            [*sections, self._derivations(), self._provenance()],
        )

    def write(self, out: str | os.PathLike[str]) -> None:
        """Write `index.html` and `results.json` in a folder, over no file but our own."""
        contents = render_html(self.document()), to_json("report", self)
        write_folder(out, dict(zip(FILES, contents, strict=True)))

    def _derivations(self) -> Section:
        blocks: list[Block] = [
            Paragraph("SymPy derived each formula below while this page was made.")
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
    confidence_level: float | None = None,
    tolerance: float | None = None,
    lower_is_better: bool = False,
    anytime: bool = False,
    order: "OrderSource | None" = None,
) -> Report:
    """Derive, check, bound and run, on a table, an instance of either model, or one of each.

    A table of 0/1 labels serves alone. To set its value range or ground fraction, give the
    instance from `instance_from_table` beside it. With no source, two built-in instances serve.
    The options from `confidence_level` on are for a table, and are those of `compare`.
    """
    table, coupled, fidelities = _sorted(sources or tuple(map(load_instance, BUILT_IN)))
    comparing: dict[str, Any] = {
        "confidence_level": confidence_level,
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
    policies = searches = chosen = load_algorithms(algorithms)
    if len(instances) == 1:
        refuse_other_models_options(
            instances[0], horizon=horizon, epsilon=epsilon, cost_cap=cost_cap
        )
    else:
        policies = [algorithm for algorithm in chosen if not is_search(algorithm)]
        searches = [algorithm for algorithm in chosen if is_search(algorithm)]
    options = RunOptions(
        policies, horizon, delta, epsilon, cost_cap, runs, seed, engine, skip_checks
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
    return table, coupled or (instance_from_table(table) if table else None), fidelities


def _typeset(derivations: Iterable[Derivation]) -> list[Section]:
    return [
        Section(each.title, [b for s in each.steps for b in (Paragraph(s.text), Formula(s.latex))])
        for each in derivations
    ]
