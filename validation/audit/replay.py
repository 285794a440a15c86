"""What an audit costs, and how often it is wrong, on a table that has every label."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from cuinference.arguments import whole
from cuinference.audit.audit import Audit
from cuinference.audit.course import Course
from cuinference.audit.evidence.goal import TIE, Goal
from cuinference.audit.evidence.ledger import Ledger
from cuinference.audit.question import Question
from cuinference.audit.table import Benchmark
from cuinference.display import Brief, Measured, Result, Summary, counted, plain_text
from cuinference.errors import InputError
from cuinference.intervals.wording import percent
from cuinference.kinds import Floats
from validation.engine import Engine, random_stream

MOST_RUNS = 100_000


@dataclass(frozen=True)
class Replay(Result):
    """`wrong` counts the runs with any false verdict. `labels` has the cost of each run."""

    mean_labels: float
    standard_error: float
    wrong: int
    runs: int
    cells: int
    batch: int
    seed: int
    question: Question
    labels: tuple[int, ...]
    notes: tuple[str, ...] = ()

    def brief(self) -> Brief:
        cost = plain_text(Measured(self.mean_labels, self.standard_error))
        answer = (
            f"An audit takes {cost} labels on average, which is "
            f"{self.mean_labels / self.cells:.0%} of the {self.cells:,} cells. It was wrong in "
            f"{self.wrong:,} of {counted(self.runs, 'replay')}; the guarantee allows a chance of "
            f"{percent(round(1 - self.question.confidence_level, 12))}."
        )
        return Brief([answer])

    def summary(self) -> Summary:
        quantiles = np.quantile(self.labels, [0, 0.1, 0.5, 0.9, 1], method="nearest").tolist()
        method = (
            f"Each replay hides every label, then asks for {self.batch:,} at a time. "
            f"± is one standard error. The seed is {self.seed}."
        )
        columns = ["fewest", "a tenth took at most", "half", "nine tenths", "most"]
        return Summary("Labels used", columns, [quantiles], [method, *self.notes])


def replay(
    table: Any,
    *,
    runs: int = 100,
    batch: int = 20,
    seed: int = 0,
    engine: Engine | None = None,
    **options: Any,
) -> Replay:
    """Run `Audit(table, **options)` again and again, with the table's labels as the labeller."""
    runs, batch = whole("runs", runs, most=MOST_RUNS), whole("batch", batch)
    seed = whole("seed", seed, least=0)
    audit = Audit(table, **options)
    benchmark, question = audit.benchmark, audit.question
    if missing := int(np.isnan(benchmark.ground).sum()):
        raise InputError(
            f"A replay needs every label, and {benchmark.name} lacks {missing:,}. Keep the items "
            "that are labelled for every arm, or start a real audit."
        )
    arrays = Benchmark(
        benchmark.arms, benchmark.items, (), benchmark.coarse, benchmark.ground, benchmark.same
    )
    work = partial(_run, arrays, question, batch, seed)
    labels, wrong = zip(*(engine or Engine()).map(work, range(runs), label="replays"), strict=True)
    return Replay(
        float(np.mean(labels)),
        float(np.std(labels, ddof=1)) / math.sqrt(runs) if runs > 1 else math.nan,
        sum(wrong),
        runs,
        benchmark.ground.size,
        batch,
        seed,
        question,
        labels,
        benchmark.notes,
    )


def blind_course(benchmark: Benchmark, question: Question, seed: int, run: int) -> Course:
    """An audit that starts with none of the benchmark's labels."""
    goal = question.goal(benchmark.arms, len(benchmark.items))
    ledger = Ledger(goal, np.full_like(benchmark.ground, np.nan), benchmark.same)
    return Course(ledger, benchmark.coarse, int(random_stream(seed, "audit", run).integers(2**53)))


def is_wrong(ledger: Ledger, scores: Floats) -> bool:
    """Whether any arm has passed or failed that should not have."""
    goal, shown = ledger.goal, ledger.evidence.shown
    missed = np.append(truly_behind(goal, scores), 0) - goal.tolerance
    return bool((goal.passed(shown) & (missed > TIE) | goal.failed(shown) & (missed <= 0)).any())


def truly_behind(goal: Goal, scores: Floats) -> Floats:
    """By arm: how far its mean is below the best, the baseline's or the threshold."""
    means = np.append(scores.mean(axis=1), 0)
    bar = means.max() if goal.reference is None else means[goal.reference] + goal.level
    return np.array(bar - means[:-1])


def true_leads(scores: Floats) -> Floats:
    totals = np.append(scores.sum(axis=1), 0)
    return np.array(totals[:, None] - totals)


def _run(
    benchmark: Benchmark, question: Question, batch: int, seed: int, run: int
) -> tuple[int, bool]:
    course, scores = (
        blind_course(benchmark, question, seed, run),
        question.to_unit(benchmark.ground),
    )
    while len(cells := course.ask(batch)):
        course.tell(cells, scores.take(cells))
    return len(course.asked), is_wrong(course.ledger, scores)
