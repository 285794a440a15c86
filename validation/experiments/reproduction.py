"""The registry of experiments, and a run of some or all of them."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cuinference.arguments import choose, whole
from cuinference.coupled.instance import CoupledInstance
from cuinference.display import Brief, Result, Summary, counted, listed, plain_text
from cuinference.errors import InputError
from theory.proof.claim import COUPLED, MULTI_FIDELITY
from validation.documents.model import Document, Section
from validation.engine import Engine
from validation.experiments import costs, judges, synthetic
from validation.experiments.experiment import Conditions, Experiment
from validation.experiments.verdicts import EXPLANATION

EXPERIMENTS: dict[str, Callable[[Conditions], Experiment]] = {
    "figure-1": synthetic.figure_1,
    "figure-2a": judges.figure_2a,
    "figure-2b": judges.figure_2b,
    "figure-3": synthetic.figure_3,
    "figure-4": judges.figure_4,
    "overtaking": judges.overtaking,
    "cost-table": costs.cost_table,
}
ON_PAIRED_SCORES = ("figure-2a", "figure-2b", "figure-4", "overtaking")
GROUPS = {
    "coupled": ("figure-1", "figure-2a", "figure-2b", "figure-3", "figure-4"),
    "multi-fidelity": ("cost-table",),
}
_VERBS = {
    "holds": ("holds", "hold"),
    "does not hold": ("does not hold", "do not hold"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
    "not applicable": ("does not apply", "do not apply"),
}


@dataclass(frozen=True)
class Reproduction(Result):
    """What `reproduce` found. Index it by an experiment's name."""

    seed: int
    experiments: tuple[Experiment, ...]

    def __getitem__(self, name: str) -> Experiment:
        return choose("experiment", name, {each.name: each for each in self.experiments})

    def brief(self) -> Brief:
        verdicts = [(each.name, v) for each in self.experiments for v in each.verdicts]
        counts = Counter(verdict.verdict for _, verdict in verdicts)
        tally = listed(f"{n:,} {_VERBS[standing][n > 1]}" for standing, n in counts.most_common())
        names = {experiment.name for experiment in self.experiments}
        own = set(GROUPS["multi-fidelity"])
        papers = [f"“{COUPLED}”"] * bool(names - own) + [f"“{MULTI_FIDELITY}”"] * bool(names & own)
        opening = (
            f"Of {counted(len(verdicts), 'claim')} about the experiments of {listed(papers)}, "
            f"{tally} in our runs."
            if verdicts
            else f"These experiments extend those of {listed(papers)}, and test no claim."
        )
        exceptions = [
            f"{verdict.verdict.capitalize()} in {name}: {verdict.claim}"
            for name, verdict in verdicts
            if verdict.verdict != "holds"
        ]
        steps = ["Raise --runs to settle what is inconclusive."] * ("inconclusive" in counts)
        steps += ["See the figures and each verdict's margins, in the page that --out DIR writes."]
        terms = {"margin": "a measured difference that is above 0 if the claim is true."}
        if names - own:
            terms["regret"] = "the score lost by not always choosing the best arm."
        return Brief([opening, *exceptions], steps, terms)

    def summary(self) -> Summary:
        rows = [
            (experiment.name, verdict.claim, verdict.source, verdict.verdict)
            for experiment in self.experiments
            for verdict in experiment.verdicts
        ]
        columns = ("experiment", "claim", "source", "verdict")
        notes = [*self._measured(), EXPLANATION]
        return Summary("The papers' claims on their experiments", columns, rows, notes)

    def summaries(self) -> Sequence[Summary]:
        return [*(experiment.summary() for experiment in self.experiments), self.summary()]

    def findings(self) -> list[str]:
        return [*map(plain_text, self.brief().answer), *self._measured()]

    def sections(self) -> list[Section]:
        return [Section("Verdicts", [self.summary()]), *(e.section() for e in self.experiments)]

    def document(self) -> Document:
        papers = f"{COUPLED}, and {MULTI_FIDELITY}"
        return Document("The papers' experiments, rerun", papers, self.findings(), self.sections())

    def _measured(self) -> list[str]:
        return [finding for experiment in self.experiments for finding in experiment.findings()]


def reproduce(
    experiments: str | Sequence[str] = (),
    *,
    instance: CoupledInstance | None = None,
    runs: int | None = None,
    horizon: int | None = None,
    seed: int = 0,
    engine: Engine | None = None,
) -> Reproduction:
    """Rerun the named experiments, or all, at the papers' sizes unless these are given.

    The judge studies replay `instance`, such as `instance_from_table` makes of paired scores.
    Given one and no names, only they run.
    """
    names = select(experiments, own_scores=instance is not None)
    if instance is not None:
        judges.require_paired_scores(instance)
    conditions = Conditions(
        instance,
        None if runs is None else whole("runs", runs, least=2),
        None if horizon is None else whole("horizon", horizon, least=2),
        whole("seed", seed, least=0),
        engine or Engine(),
    )
    done = []
    for place, name in enumerate(names, start=1):
        if conditions.engine.progress:
            print(f"Running {name} ({place} of {len(names)})", file=sys.stderr)
        done.append(EXPERIMENTS[name](conditions))
    return Reproduction(conditions.seed, tuple(done))


def select(asked: str | Sequence[str], *, own_scores: bool) -> list[str]:
    """The experiments that names and groups stand for."""
    meanings = {name: (name,) for name in EXPERIMENTS} | GROUPS
    words = [asked] if isinstance(asked, str) else asked
    names = [name for word in words for name in choose("experiment", word, meanings)]
    names = names or list(ON_PAIRED_SCORES if own_scores else EXPERIMENTS)
    if own_scores and not set(names) & set(ON_PAIRED_SCORES):
        raise InputError(
            f"Your scores would go unused. The experiments that take them are "
            f"{', '.join(ON_PAIRED_SCORES)}."
        )
    return list(dict.fromkeys(names))
