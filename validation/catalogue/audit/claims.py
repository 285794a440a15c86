"""One item's bet is fair; so wealth seldom grows against a true lead; so the choice is good."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from cuinference.audit.evidence.bounds import Bounds
from cuinference.audit.evidence.goal import TIE, Goal
from cuinference.audit.evidence.ledger import Ledger
from cuinference.audit.evidence.rounds import MOST_AT_RISK
from cuinference.kinds import Floats
from theory.proof import Claim, Effort, Outcome, argued, cited, enumeration, for_all, search
from theory.proof.claim import OURS
from theory.theorems import audit as theorems
from validation.audit import broken
from validation.audit.replay import is_wrong, true_leads, truly_behind
from validation.catalogue import references
from validation.catalogue.audit import transcript
from validation.catalogue.audit.orders import Tiny, partial, reckless, shipped

_ROUNDING = 1e-9
# Error rates are large, so that so few labels can reach a verdict.
_TINY = (
    Tiny(Goal(3, 2, 0.1, 0.8), [[1, 0], [0, 1], [0.4, 1]], reckless, 2),
    Tiny(Goal(1, 4, 0, 0.7, reference=1, level=0.8), [[1, 1, 1, 0]], reckless, 2),
    Tiny(
        Goal(2, 3, 0.1, 0.8, reference=1),
        [[1, 0, 0.5], [0.6, 1, 0.5]],
        reckless,
        2,
        same=[[0, 0, 0], [1, 1, 0]],
        given=((1, 0),),
    ),
    Tiny(Goal(2, 2, 0, 0.8), [[1, 0], [0.6, 0.5]], shipped, 2),
    Tiny(Goal(1, 3, 0, 0.7, reference=1, level=0.7), [[1, 1, 0]], partial, 2),
)
_GOALS = (
    Goal(3, 8, 0.05, 0.9),
    Goal(3, 8, 0.2, 0.9, reference=1),
    Goal(3, 8, 0.1, 0.9, reference=3, level=0.4),
)


def _misses(ledger: Ledger, scores: Floats) -> list[bool]:
    """Whether the verdict, the bounds on how far arms are behind, and the intervals are wrong."""
    bounds, means = Bounds.of(ledger.evidence), scores.mean(axis=1)
    return [
        is_wrong(ledger, scores),
        bool((bounds.behind_at_most < truly_behind(ledger.goal, scores) - _ROUNDING).any()),
        (np.maximum(bounds.low - means, means - bounds.high) > _ROUNDING).any(),
    ]


@enumeration(
    "Every outcome of two rounds on five tiny benchmarks, with the bad labels sent back last: the "
    r"bets on true leads against one arm end with 1 at most on average, and errors stay within "
    r"$\delta$."
)
def _every_draw(ledger: type[Ledger]) -> Outcome:
    tried, worst = 0, 0.0
    for case in _TINY:
        goal, scores = case.goal, np.array(case.scores)
        wealth, misses, total = np.zeros((goal.arms + 1,) * 2), np.zeros(3), 0.0
        for chance, last in case.courses(case.start(ledger)):
            case.label(last)
            wealth += chance * np.exp(last.evidence.bets.log_wealth(true_leads(scores))[-1])
            misses += chance * np.array(_misses(last, scores))
            total, tried = total + chance, tried + 1
        held = max(
            (wealth * goal.pairs).sum(axis=0).max(), wealth[-1, :-1].sum(), wealth[:-1, -1].sum()
        )
        worst = max(worst, misses.max() / goal.error)
        if not (math.isclose(total, 1) and held <= 1 + _ROUNDING and worst <= 1):
            found = f"mean wealth {held:.4g} and a chance of error of {misses.max():.4g}"
            return Outcome(False, tried, f"Counterexample: {found} on {case}")
    return Outcome(True, tried, f"The largest chance of error is {worst:.0%} of δ.")


def _late_audits(
    kind: type[Ledger], rng: np.random.Generator, count: int, goal: Goal = _GOALS[0]
) -> Iterator[tuple[Ledger, Floats]]:
    """Three rounds on near ties, some with identical outputs. Labels may be out, or lost."""
    for run in range(count):
        same = np.minimum(np.arange(3)[:, None], rng.integers(0, 3 + 5 * (run % 2), 8))
        scores = np.take_along_axis(rng.integers(0, 3, (3, 8)) / 2, same, axis=0)
        given = np.take_along_axis(rng.random((3, 8)) < 0.1, same, axis=0)
        ledger = kind(goal, np.where(given, scores, np.nan), same)
        for _ in range(3):
            ledger.draw(reckless(ledger), rng.random(8))
            back = (ledger.drawn_in[:-1] >= 0) & (rng.random((3, 8)) < (1, 1, 0.6)[run % 3])
            arms, items = np.nonzero(back)
            lost = rng.random(8) < 0.2 * (run % 5 == 4)
            ledger.record(arms, items, np.where(lost, np.nan, scores)[back])
        yield ledger, scores


@search(
    "With labels missing, a bound is never more than the full labels would refute. With none "
    "missing, it is just that, by a transcription of the proof's formulas."
)
def _bounds_are_earned(ledger: type[Ledger], rng: np.random.Generator, effort: Effort) -> Outcome:
    def holds(case: tuple[Ledger, Floats]) -> bool:
        late, scores = case
        goal, evidence = late.goal, late.evidence
        pairs = goal.pairs | goal.spokes(goal.arms)
        bounds, certain = evidence.lower_bounds(pairs, goal.error), evidence.certain[-1]
        whole = evidence.complete[-1] & ~late.lost.any()
        for a, b in np.argwhere(pairs & (bounds > certain)):
            peak = max(transcript.wealth(late, scores, a, b, bounds[a, b])) * goal.error
            if peak < 1 - _ROUNDING or (whole[a, b] and peak > 1.001):
                return False
        return bool((certain <= true_leads(scores) + _ROUNDING).all())

    return for_all(_late_audits(ledger, rng, effort(300, least=30)), holds)


def _reports_what_is_proved(case: tuple[Ledger, Floats]) -> bool:
    late, scores = case
    goal, bounds, shown = late.goal, Bounds.of(late.evidence), late.evidence.shown
    zero, reference, error = goal.arms, goal.reference, goal.error
    arms = [a for a in range(zero) if a != reference]
    rivals = arms if reference is None else [reference]
    paid = sum((drawn.deposits for drawn in late.rounds), np.zeros((zero + 1,) * 2))
    budgets = [paid[:zero, zero].sum(), paid[zero, :zero].sum(), *paid[arms][:, rivals].sum(axis=0)]
    bar = goal.level - goal.tolerance
    said = [(a, zero, bounds.low[a], error / 2) for a in range(zero)]
    said += [(zero, a, -bounds.high[a], error / 2) for a in range(zero)]
    said += [(a, b, goal.level - bounds.behind_at_most[a], error) for a in arms for b in rivals]
    said += [(a, b, bar, error) for a in arms if goal.passed(shown)[a] for b in rivals]
    if reference is not None:
        budgets.append(np.maximum(paid[arms, reference], paid[reference, arms]).sum())
        said += [(reference, a, bounds.behind_at_least[a] - goal.level, error) for a in arms]
        said += [(reference, a, -bar, error) for a in arms if goal.failed(shown)[a]]
    earned = all(transcript.exceeds(late, scores, *claim) for claim in said)
    return earned and max(budgets) <= 1 + _ROUNDING


@search(
    "For each kind of question, every verdict and reported end is certain, or was won by a bet at "
    "the level in the proof's table, within that row's deposits."
)
def _rows_are_earned(ledger: type[Ledger], rng: np.random.Generator, effort: Effort) -> Outcome:
    count = effort(150, least=15)
    cases = (case for goal in _GOALS for case in _late_audits(ledger, rng, count, goal))
    return for_all(cases, _reports_what_is_proved)


def _readings(ledger: type[Ledger], rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    for late, scores in _late_audits(ledger, rng, 60):
        goal, evidence, totals = late.goal, late.evidence, scores.sum(axis=1)
        best = int(totals.argmax())
        passed = np.flatnonzero(goal.passed(evidence.shown))
        bounds = [evidence.lower_bounds(goal.pairs, goal.error, t)[:-1, best] for t in (1, 2, 3)]
        yield {
            "K": goal.arms,
            "b": best + 1,
            "T": totals,
            "epsilon": (goal.tolerance + TIE) * goal.items,
            "delta": goal.error,
            "W": [
                transcript.wealth(late, scores, a, best, totals[a] - totals[best]) for a in range(3)
            ],
            "L": np.transpose(bounds),
            "c": [0, 0, int(passed[-1]) + 1 if len(passed) else 0],
        }


ITEM = Claim(
    id="audit-item",
    paper=OURS,
    title="An audit's bet on one item",
    statement="Under the cap, the bracket of one item is positive, and its mean is at most the "
    "exponential of the stake times the error of the predicted lead.",
    implemented_by=["cuinference.audit.evidence.rounds.stake_limits"],
    parts={"at_risk": f"{round(100 * MOST_AT_RISK)}/100"},
    derivation=theorems.item_is_fair,
    faults={"an item may take more than the bet has": {"at_risk": "101/100"}},
)

BETS = Claim(
    id="audit-bets",
    paper=OURS,
    title="An audit's bets",
    statement=r"Take any pairs of arms whose deposits add up to at most 1. The chance that the "
    r"bound at level $\delta$ on any of their leads ever exceeds the true lead is at most "
    r"$\delta$, whichever labels are missing.",
    assumptions=[
        "Each cell has one fixed score in $[0, 1]$, and identical outputs have the same score.",
        "The labels in use when a bound is read are those scores.",
        "A round's keys are uniform, and independent of each other and of all that came before.",
    ],
    uses=[ITEM.id],
    missing="Conditional expectations, Ville's inequality for stakes that depend on the past, and "
    "the convergence of Newton's steps from one side.",
    implemented_by=[
        "cuinference.audit.evidence.ledger.Ledger",
        "cuinference.audit.evidence.rounds.draw",
        "cuinference.audit.evidence.wealth.Bets",
    ],
    parts={"ledger": Ledger},
    proof=[
        argued(
            "Given the past, the items' brackets are independent, and the errors of their "
            "predictions add up to the true lead less the predicted one. So a round's factor "
            "against the true lead is positive, with mean at most 1."
        ),
        argued("The bets' wealth, with what is not yet deposited, is a supermartingale from 1."),
        cited(
            r"A nonnegative supermartingale from 1 ever reaches $1/\delta$ with probability at "
            r"most $\delta$.",
            "Ville's inequality",
            references.VILLE,
        ),
        argued(
            "Wealth falls as the lead rises, and a missing label can only lower it. Newton's steps "
            "on a convex falling function stop short of its root."
        ),
    ],
    checks=[_bounds_are_earned, _rows_are_earned, _every_draw],
    faults={
        "no threshold for the number of arms": {"ledger": broken.NoThresholdForArms},
        "predictions are refitted afterwards": {"ledger": broken.Refitted},
        "the bet is not capped": {"ledger": broken.Uncapped},
        "a cell out of reach is ignored": {"ledger": broken.Blinkered},
        "a missing label counts as predicted": {"ledger": broken.Trusting},
    },
)

CHOICE = Claim(
    id="audit-choice",
    paper=OURS,
    title="An audit's choice",
    statement=r"The chance that an audit ever chooses an arm that trails the best by more than the "
    r"tolerance is at most $\delta$.",
    uses=[BETS.id],
    implemented_by=["cuinference.audit.audit.Audit", "cuinference.audit.evidence.goal.Goal"],
    parts={"ledger": Ledger, "shortfall": "epsilon"},
    derivation=theorems.choice_is_good,
    runs=_readings,
    faults={
        "the tolerance halved": {"shortfall": "epsilon/2"},
        "the bet is not capped": {"ledger": broken.Uncapped},
    },
)

CLAIMS = (ITEM, BETS, CHOICE)
