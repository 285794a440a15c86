"""How often audits err when the truth is just past the margin, beside three broken variants."""

import math
from dataclasses import replace

import numpy as np

from cuinference.audit.evidence.ledger import Ledger
from cuinference.audit.question import Question
from cuinference.audit.table import Benchmark
from cuinference.display import Cell, Measured, Summary
from validation.audit import broken
from validation.audit.replay import blind_course, is_wrong
from validation.benchmarks.audit_tables import hard_tables
from validation.benchmarks.setting import Setting

ERROR, BATCH, SEED = 0.2, 100, 0
LEDGERS = {
    "shipped": Ledger,
    "no threshold for K": broken.NoThresholdForArms,
    "refitted": broken.Refitted,
    "uncapped": broken.Uncapped,
}


def audit_errors(setting: Setting) -> list[Summary]:
    runs = 1 if setting.quick else 150
    rows: list[list[Cell]] = [
        [name, asked, *(_rate(table, question, kind, runs) for kind in LEDGERS.values())]
        for name, table in hard_tables().items()
        for asked, question in _questions(table).items()
    ]
    note = (
        f"The share of {runs} replays with a wrong verdict, ± one standard error, where {ERROR} is "
        f"allowed. Five arms, 400 items, batches of {BATCH}, seed {SEED}. Four arms miss the "
        "margin by a hair, and the judge favours them."
    )
    return [Summary("Errors on hard tables", ["table", "question", *LEDGERS], rows, [note])]


def _questions(table: Benchmark) -> dict[str, Question]:
    best, *rivals = table.ground.mean(axis=1).tolist()
    gap = best - max(rivals)
    question = Question(0.99 * gap, (0, 1), 1 - ERROR)
    return {
        "best": question,
        "baseline": replace(question, baseline=table.arms[0]),
        "threshold": replace(question, tolerance=0, above=max(rivals) + 0.01 * gap),
    }


def _rate(table: Benchmark, question: Question, kind: type[Ledger], runs: int) -> Measured:
    rate = float(np.mean([_errs(table, question, kind, run) for run in range(runs)]))
    return Measured(rate, math.sqrt(rate * (1 - rate) / runs))


def _errs(table: Benchmark, question: Question, kind: type[Ledger], run: int) -> bool:
    course = blind_course(table, question, SEED, run)
    course.ledger = kind(course.ledger.goal, course.ledger.scores[:-1])
    if isinstance(course.ledger, broken.Refitted):
        course.ledger.features = course.features.values
    while len(cells := course.ask(BATCH)):
        course.tell(cells, table.ground.take(cells))
        if is_wrong(course.ledger, table.ground):
            return True
    return False
