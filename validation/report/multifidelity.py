"""The multi-fidelity part of a report: bounds, checks, measured costs and tightness."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from cuinference.display import Brief, Measured, Result, Summary, Text, number, plain_text, prose
from cuinference.multifidelity.algorithms import SE
from cuinference.multifidelity.instance import MultiFidelityInstance
from theory.multifidelity.bounds import MultiFidelityBounds, multifidelity_bounds
from theory.proof.claim import MULTI_FIDELITY, Paper
from validation.bound_checks import own_findings, own_summaries
from validation.documents.model import Block, Formula, Paragraph, Plot, Section
from validation.multifidelity import plots
from validation.multifidelity.gate import gate_summary
from validation.multifidelity.picture import cost_picture
from validation.multifidelity.study import CostStudy, run_study
from validation.multifidelity.tightness import Tightness, tightness_study
from validation.options import RunOptions

_TERMS = {
    "search": "an algorithm that pays to measure arms, or options, until it can name the best.",
    "fidelity": "one way to measure an arm. Cheaper ones are more biased, and the top is exact.",
    "SE, IISE": "searches that drop arms as they fall behind. SE uses the top fidelity alone, and "
    "IISE works up from the cheapest.",
}


@dataclass(frozen=True)
class MultiFidelityReport(Result):
    """`tightness` is None after a failed check, and when arms tie for best."""

    paper: ClassVar[Paper] = MULTI_FIDELITY

    instance: MultiFidelityInstance
    bounds: MultiFidelityBounds
    study: CostStudy
    tightness: Tightness | None

    @property
    def failures(self) -> tuple[str, ...]:
        return self.study.failures

    def summary(self) -> Summary:
        return self.study.summary()

    def to_dict(self) -> dict[str, Any]:
        return {"model": self.study.model} | super().to_dict()

    def brief(self) -> Brief:
        return Brief([self._costs()] if self.study.results else [], terms=_TERMS)

    def findings(self) -> list[Text]:
        """What there is to say after the answer."""
        study = self.study
        wrong, runs = sum(r.wrong for r in study.results), study.runs * len(study.results)
        errors = (
            f"Of all {runs:,} runs, {wrong:,} gave a wrong answer. The chance of error allowed, δ, "
            f"is {study.delta:g}."
        )
        own = own_findings(study.bound_checks)
        return [*own, *[errors] * bool(runs), *self.bounds.findings(), self._checks()]

    def sections(self) -> list[Section]:
        study = self.study
        sections = [
            Section("The arms and their fidelities", self._setting()),
            Section("Cost bounds", self.bounds.summaries()),
            *([Section("Checks", [gate_summary(study.checks)])] if study.checks else []),
        ]
        if study.results:
            costs = cost_picture(self.bounds, study)
            blocks: list[Block] = [study.summary(), costs, *study.paired_summaries(), self._pulls()]
            blocks += own_summaries(study.bound_checks, ())
            sections.append(Section("Measured costs", blocks))
        if self.tightness:
            sections.append(Section("How tight the lower bounds are", _tightness(self.tightness)))
        return sections

    def _costs(self) -> str:
        study = self.study
        finished = [result for result in study.results if not result.capped]
        if not finished:
            return f"The cost cap of {study.cost_cap:g} ended some runs of every algorithm early."
        best = min(finished, key=lambda result: result.mean_cost)
        goal = "the best arm"
        if study.epsilon is not None:
            goal = f"an arm within {study.epsilon:g} of the best"
        share = ""
        if best.percent_of_se and best.definition is not SE:
            percent = plain_text(Measured(best.percent_of_se, best.percent_standard_error or 0.0))
            share = f", which is {percent} percent of the cost with exact measurements alone"
        caveat = f" {best.algorithm}: {best.caveat}" if best.caveat else ""
        among = "was the cheapest way" if finished[1:] else "was tried as a way"
        return (
            f"On {study.instance or 'this instance'}, the search {best.algorithm} {among} to find "
            f"{goal}. Its mean cost was {plain_text(Measured(best.mean_cost, best.standard_error))}"
            f"{share}.{caveat}"
        )

    def _checks(self) -> str:
        if not self.study.checks:
            return "No multi-fidelity guarantee was checked before these runs."
        if failed := sum(not check.passed for check in self.study.checks):
            return f"{failed} of {len(self.study.checks)} multi-fidelity checks failed."
        return (
            f"All {len(self.study.checks)} checks of the multi-fidelity guarantees passed before "
            "the runs. Simulation can find a fault, and cannot prove that there is none."
        )

    def _setting(self) -> list[Block]:
        instance = self.instance
        biases = abs(instance.means - instance.true_means[:, None]).max(axis=0)
        columns = instance.costs, instance.bias_bounds, biases, instance.spreads
        rows = [(m, *row) for m, row in enumerate(np.transpose(columns).tolist())]
        headings = ("Fidelity", "Cost", "Bias bound", "Largest bias", "Bias spread")
        notes = ["No bias spreads are given, so they are twice the bounds."]
        return [
            Paragraph(
                prose(
                    "There are {arms:,} arms, and the best leads the next by {gap}. A pull at "
                    r"fidelity $m$ costs $\lambda_m$, has a bias of at most $\xi_m$, and has "
                    r"sub-Gaussian noise with $\sigma^2$ = {variance:g}. After $t$ rounds at that "
                    r"fidelity, IISE removes an arm that trails by $2B + 2\xi_m$. It moves on once "
                    r"$4B \le \alpha_m$, where",
                    arms=instance.n_arms,
                    gap=number(float(np.partition(instance.gaps, 1)[1])),
                    variance=instance.variance,
                )
            ),
            Formula(
                r"B = \sqrt{\frac{2\sigma^2 \log(4KMt^2/\delta)}{t}}, \quad "
                r"\alpha_m = \max_{k > m} "
                r"\frac{4(\xi_m - \xi_k)\sqrt{\lambda_m}}{\sqrt{\lambda_k} - \sqrt{\lambda_m}}"
            ),
            Summary("Fidelities", headings, rows, notes if instance.bias_spreads is None else ()),
        ]

    def _pulls(self) -> Summary:
        results = self.study.results
        rows = [(m, *(r.mean_pulls[m] for r in results)) for m in range(self.instance.n_fidelities)]
        columns = ("Fidelity", *(result.algorithm for result in results))
        return Summary("Mean pulls at each fidelity, over all arms", columns, rows)


def multifidelity_report(
    instance: MultiFidelityInstance, options: RunOptions
) -> MultiFidelityReport:
    bounds = multifidelity_bounds(
        instance, delta=options.delta, epsilon=options.epsilon, own=options.own_bounds
    )
    study, tightness = run_study(instance, options), None
    if np.count_nonzero(instance.gaps == 0) == 1 and not study.failures:
        tightness = tightness_study(
            instance, delta=study.delta, seed=study.seed, engine=options.engine
        )
    return MultiFidelityReport(instance, bounds, study, tightness)


def _tightness(study: Tightness) -> list[Block]:
    return [
        *map(Paragraph, study.findings()),
        Plot(
            "multi-fidelity-tightness",
            "Lower bounds, mean costs with two standard errors, and upper bounds, on variants of "
            "the instance. The shaded band is what Theorem 1 gives away. IISE-γ is promised more "
            "than the others, so neither lower bound binds it.",
            partial(plots.draw_tightness, study=study),
            (7.0, 6.0 if len({point.sweep for point in study.points}) > 2 else 3.4),
        ),
        study.summary(),
        Paragraph(
            "Theorem 1 moves one arm's mean at a time, so it credits a fidelity whose bias bound "
            "is below the gap. Telling two arms apart at that fidelity alone needs a gap above "
            "twice the bound. In between, Theorem 1 charges the cheap price while every algorithm "
            "must pull a dearer fidelity, and the ratio of the two prices has no limit."
        ),
        Plot(
            "multi-fidelity-looseness",
            "C* over Theorem 1's L for two unbiased arms and two fidelities, computed without "
            "simulation. In the shaded range it grows without limit with the cost ratio.",
            lambda figure: plots.draw_looseness(figure.subplots(), study),
            (7.0, 2.8),
        ),
    ]
