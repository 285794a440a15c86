"""The theorem about the fixed-n interval."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cuinference.intervals.betting import fit, rounds
from cuinference.intervals.betting.fixed import fixed_ends
from cuinference.intervals.mean import mean_interval
from cuinference.kinds import Floats, Seed
from theory.proof import Claim, Effort, Outcome, argued, for_all, search
from theory.proof.claim import OURS
from validation.catalogue.betting.ends import (
    VILLE,
    overspending,
    shared_misses,
    transcribed_ends,
    worst_miss,
)
from validation.catalogue.betting.rounds import FAIR_ROUND, MONOTONE, Plan
from validation.catalogue.betting.samples import PREMISES, Case, cases
from validation.catalogue.betting.transcript import fixed_rejects, fixed_rounds


def fixed_bet(ground: Floats, coarse: Floats, miss: float, seed: Seed) -> Callable[[float], bool]:
    rng, unlabelled = np.random.default_rng(seed), np.isnan(ground)
    labels = rng.permutation(np.flatnonzero(~unlabelled))
    rows = ground[labels], coarse[labels], rng.permutation(coarse[unlabelled & ~np.isnan(coarse)])
    _, plan = rounds.plan_rounds(*rows, math.log(1 / miss), np.zeros(fit.FIT_SIZE))
    return functools.partial(fixed_rejects, list(fixed_rounds(*rows, plan)), miss=miss)


def tunes_on_the_past(plan_rounds: Plan, case: Case) -> bool:
    ground, coarse, pool = case.rows
    tuning = [rounds.STOP, rounds.RISE, rounds.FALL, rounds.PACE]
    plan = plan_rounds(ground, coarse, pool, 3.0, np.zeros(fit.FIT_SIZE))[1][:, tuning]
    for row in (len(plan) // 2, 0):
        start = int(plan[row - 1, 0]) if row else 0
        ground[start:], coarse[start:] = (ground[start:] + 0.37) % 1, -9.0 * row
        pool[len(pool) * start // len(ground) :] = 50.0 + row
        changed = plan_rounds(ground, coarse, pool, 3.0, np.zeros(fit.FIT_SIZE))[1][:, tuning]
        if not np.array_equal(changed[: row + 1], plan[: row + 1]):
            return False
    return True


@search("A round's size, caps and pace stay the same when its own rows and later ones change.")
def predictable(plan_rounds: Plan, effort: Effort) -> Outcome:
    quick = (case for case in cases(effort) if case.labels <= 2000)
    return for_all(quick, lambda case: tunes_on_the_past(plan_rounds, case))


def _paced_by_every_label(ground: Floats, *others: Any) -> tuple[Floats, Floats]:
    residuals, plan = rounds.plan_rounds(ground, *others)
    plan[:, rounds.PACE] *= ground.std()
    return residuals, plan


FIXED = Claim(
    id="betting-fixed",
    paper=OURS,
    number="",
    title="The fixed-n betting interval",
    statement=r"For every sample size, the low end $\ell$ of the betting interval satisfies "
    r"$P(\ell > \mu) \le \delta$. The high end is its mirror image.",
    assumptions=[*PREMISES, "The numbers of rows, their ids and their order ignore their scores."],
    uses=[FAIR_ROUND.id, MONOTONE.id],
    missing="Ville's inequality for bets that learn from the data, where the kernel's is for fixed "
    "ones, and the two claims on a round.",
    implemented_by=[
        "cuinference.intervals.betting.fixed.fixed_ends",
        "cuinference.intervals.betting.rounds.low_end",
    ],
    parts={
        "method": fixed_ends,
        "bet": fixed_bet,
        "interval": functools.partial(mean_interval, method="betting"),
        "plan_rounds": rounds.plan_rounds,
    },
    proof=[
        argued(r"Each round's bet is fixed by earlier rounds, so wealth is a supermartingale."),
        VILLE,
        argued(r"The search returns 0 or a rejected mean, and every smaller mean is rejected too."),
    ],
    checks=[transcribed_ends, predictable, shared_misses, worst_miss],
    faults={
        **overspending(fixed_ends),
        "the pace sees later labels": {"plan_rounds": _paced_by_every_label},
    },
)
