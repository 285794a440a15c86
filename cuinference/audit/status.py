"""Read an audit's result off its course."""

import math

import numpy as np

from cuinference.audit.answers import Answers
from cuinference.audit.course import Course
from cuinference.audit.evidence.bounds import Bounds
from cuinference.audit.history import History, in_units
from cuinference.audit.question import Question
from cuinference.audit.result import ArmStatus, AuditResult, JudgeWorth
from cuinference.audit.strategy.appraisal import range_cost, variance_explained
from cuinference.audit.table import Benchmark
from cuinference.kinds import Verdict

_ENOUGH_TO_GUESS = 20  # Labels.


def describe(
    benchmark: Benchmark, question: Question, course: Course, answers: Answers
) -> AuditResult:
    ledger, names = course.ledger, benchmark.arms
    evidence, goal = ledger.evidence, ledger.goal
    passed, failed = goal.passed(evidence.shown), goal.failed(evidence.shown)
    bounds = in_units(Bounds.of(evidence), question)
    labelled = np.array([c for c, label in answers.labels.items() if not math.isnan(label)], int)
    informed = len(labelled) >= _ENOUGH_TO_GUESS
    totals = course.model.means.sum(axis=1)[:-1]
    estimates = question.from_unit(totals / goal.items).clip(bounds.low, bounds.high)
    counts = np.bincount(labelled // goal.items, minlength=goal.arms)
    arms = tuple(
        ArmStatus(
            name,
            float(estimates[a]) if informed or bounds.high[a] == bounds.low[a] else None,
            float(bounds.low[a]),
            float(bounds.high[a]),
            float(bounds.behind_at_least[a]),
            float(bounds.behind_at_most[a]),
            _verdict(passed[a], failed[a]) if goal.tested[a] else None,
            int(counts[a]),
        )
        for a, name in enumerate(names)
    )
    choice, leader = bounds.choice(evidence), course.leader
    if choice is not None:
        leader = choice
    elif leader is None:
        leader = int(totals.argmax())
    if goal.reference is None:
        verdict = _verdict(choice is not None, False)
        doubtful = (goal.pairs & ~evidence.shown)[leader]
        doubtful[leader] = doubtful.any()
    else:
        verdict = _verdict(passed[goal.tested].all(), failed.any())
        doubtful = goal.tested & ~passed & ~failed
    judges = tuple(
        JudgeWorth(name, variance_explained(course.features, j, ledger) if informed else None)
        for j, name in enumerate(benchmark.judges)
    )
    graded = informed and not np.isin(ledger.scores.take(labelled), (0, 1)).all()
    by_round = np.bincount(ledger.drawn_in.take(labelled), minlength=len(ledger.rounds))
    return AuditResult(
        done=course.done,
        verdict=verdict,
        choice=None if choice is None else names[choice],
        labels=len(labelled),
        pending=len(course.pending()),
        unlabellable=len(answers.labels) - len(labelled),
        corrected=len({cell for cell, _, _ in answers.corrections}),
        given=int((~np.isnan(benchmark.ground)).sum()),
        items=goal.items,
        cells=goal.arms * goal.items,
        in_doubt=tuple(names[a] for a in np.flatnonzero(doubtful)),
        forecast=0 if course.done else course.forecast() if informed else None,
        question=question,
        arms=arms,
        judges=judges,
        range_cost=range_cost(course.features, course.model, ledger, leader) if graded else None,
        notes=benchmark.notes,
        seed=course.seed,
        course=History(evidence, question, by_round.cumsum()),
    )


def _verdict(passed: object, failed: object) -> Verdict:
    return "fail" if failed else "pass" if passed else "undecided"
