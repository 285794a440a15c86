"""The theorem about the confidence sequence, and its corollary for the bandit's index."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import sympy as sp

from cuinference.intervals.betting import fit, index, stream
from cuinference.intervals.betting.anytime import anytime_ends, anytime_path
from cuinference.intervals.mean import mean_interval
from cuinference.intervals.sample import Request, Sample
from cuinference.intervals.sequence import ConfidenceSequence
from cuinference.kinds import Floats, Seed
from theory import betting as algebra
from theory.proof import (
    Claim,
    Effort,
    Fact,
    Outcome,
    argued,
    enumeration,
    for_all,
    monte_carlo,
    search,
    symbolic,
)
from theory.proof.claim import OURS
from validation.catalogue.betting.ends import (
    VILLE,
    Method,
    overspending,
    shared_misses,
    transcribed_ends,
    worst_miss,
)
from validation.catalogue.betting.samples import MEAN, PREMISES, Case, cases, small_samples
from validation.catalogue.betting.transcript import anytime_gains, anytime_rejects
from validation.catalogue.rates import rate_at_most

NewState = Callable[[float, float], Floats]


def anytime_bet(ground: Floats, coarse: Floats, miss: float, seed: Seed) -> Callable[[float], bool]:
    return functools.partial(anytime_rejects, anytime_gains(ground, coarse), miss=miss)


@symbolic("Each factor is non-negative, falls with the mean, and has mean 1 at the true mean.")
def fair_factor(share: Any) -> Iterator[Fact]:
    yield from algebra.anytime_factor_is_fair(share)


@symbolic("Moving the bound rescales each bet's wealth, whose logarithm is convex in the bound.")
def moving_bound() -> Iterator[Fact]:
    yield from algebra.wealth_moves_with_the_bound()


@enumeration("The shipped step's mean wealth equals its closed form, over every short stream.")
def martingale(observe: Callable[[Floats, float, float], float]) -> Outcome:
    samples, chances = small_samples(2, 2)
    wealth, miss = [], 1e-30  # So small that the bound stays at 0.
    for ground, coarse, pool in samples:
        state = stream.new_stream(miss, 2)
        for row in range(2):
            observe(state, math.nan, pool[row])
            observe(state, ground[row], coarse[row])
        wealth.append(state[stream.WEALTH : stream.STACK] / miss)
    expected = stream.WEIGHTS * (1 + MEAN / stream.CUSHIONS) ** 2
    error = np.abs(chances.T @ np.array(wealth) / expected - 1).max()
    return Outcome(bool(error < 1e-12), len(samples), f"The greatest error is {error:.1g}.")


def _peeking(state: Floats, ground: float, coarse: float) -> float:
    if not math.isnan(ground):
        fit.learn_label(state, ground, coarse)
    return stream.observe(state, ground, coarse)


@search("The path and `ConfidenceSequence` give the method's ends, part of the way and at the end.")
def one_sequence(
    method: Method, path: Callable[[Sample, Request], tuple[Floats, Floats]], effort: Effort
) -> Outcome:
    def holds(case: Case) -> bool | None:
        (low, high), sample = case.misses, case.sample
        if low and high and low != high:
            return None
        sequence = ConfidenceSequence(
            case.value_range,
            confidence_level=1 - low - high,
            alternative="less" if not low else "two-sided" if high else "greater",
        )
        lows, highs = path(sample, case.request)
        for part in np.array_split(np.arange(len(lows)), min(3, len(lows))):
            sequence.update(sample.ground[part], sample.coarse[part])
            stop = part[-1] + 1
            ends = method(Sample(sample.ground[:stop], sample.coarse[:stop]), case.request)
            others = [(sequence.low, sequence.high), (lows[stop - 1], highs[stop - 1])]
            if not np.allclose(others, (ends.low, ends.high), rtol=0, atol=1e-9):
                return False
        return True

    return for_all(cases(effort), holds)


def _overspent_path(sample: Sample, request: Request) -> tuple[Floats, Floats]:
    return anytime_path(sample, dataclasses.replace(request, miss_high=10 * request.miss_high))


def index_stops_where_the_bet_does(new_state: NewState, case: Case) -> bool:
    sample, delta = case.sample, case.misses[1]
    state = new_state(case.labels / len(sample.ground), delta)
    indices = [index.update_index(state, *row) for row in np.c_[sample.ground, sample.coarse]]
    gains = anytime_gains(1 - sample.ground, sample.coarse, stream.MOST_ROWS_A_LABEL)
    bound = 1 - min(indices)
    rejected = bound == 0 or anytime_rejects(gains, bound, delta)
    return rejected and not anytime_rejects(gains, bound + 1e-3, delta)


@search("The least index is where a separate transcription of the bet stops rejecting.")
def transcribed_index(new_state: NewState) -> Outcome:
    arms = Case(30, 0, (0, 0.05)), Case(20, 400, (0, 0.2), mean=0.2), Case(200, 600, (0, 1e-4))
    return for_all(arms, lambda case: index_stops_where_the_bet_does(new_state, case))


@monte_carlo("Paths of the shipped index that ever fall below the mean, on a skewed arm.")
def index_misses(new_state: NewState, rng: np.random.Generator, effort: Effort) -> Outcome:
    runs, pulls, delta, mean = effort(1000, least=100), 60, 0.2, 0.8

    def misses() -> bool:
        state, ground = new_state(0.5, delta), 1.0 * (rng.random(pulls) < mean)
        coarse = ground + rng.normal(0, 0.3, pulls)
        ground[1::2] = np.nan
        return any(index.update_index(state, *row) < mean for row in np.c_[ground, coarse].tolist())

    return rate_at_most(sum(misses() for _ in range(runs)), runs, delta)


ANYTIME = Claim(
    id="betting-anytime",
    paper=OURS,
    number="",
    title="The betting confidence sequence",
    statement=r"Let $\Delta_i$ be the average prediction over label $i$'s coarse-only rows, less "
    r"its own. With weights $w_a$ that sum to 1, a mean $m$ is rejected once $$\sum_a w_a \prod_i "
    r"\frac{G_i + \theta_{a,i} \Delta_i + a}{m + a} \ge \frac{1}{\delta}.$$ The low ends satisfy "
    r"$P(\ell_t > \mu \text{ for some } t) \le \delta$.",
    assumptions=[*PREMISES, "Which rows are labelled depends at most on the intervals so far."],
    missing="Ville's inequality for bets that learn from the data, where the kernel's is for fixed "
    "ones, and the convergence of Newton's steps from one side.",
    implemented_by=[
        "cuinference.intervals.betting.stream.observe",
        "cuinference.intervals.sequence.ConfidenceSequence",
    ],
    parts={
        "share": sp.Rational(str(stream.CUSHION_AT_RISK)),
        "observe": stream.observe,
        "method": anytime_ends,
        "path": anytime_path,
        "bet": anytime_bet,
        "interval": functools.partial(mean_interval, method="betting-anytime"),
    },
    proof=[
        argued(r"The prediction is fixed before its rows are read, so $\Delta_i$ has mean zero."),
        fair_factor,
        VILLE,
        moving_bound,
        argued("Newton's steps on a convex falling function stop short of its root."),
    ],
    checks=[martingale, transcribed_ends, one_sequence, shared_misses, worst_miss],
    faults={
        "the correction exceeds the cushion": {"share": sp.Rational(11, 10)},
        "the fit sees the label first": {"observe": _peeking},
        "the path's high end at 10δ": {"path": _overspent_path},
        **overspending(anytime_ends),
    },
)

INDEX = Claim(
    id="betting-index",
    paper=OURS,
    number="",
    title="The betting index",
    statement=r"With probability at least $1 - \delta$, an arm's betting index is at least its "
    r"ground mean after every pull.",
    assumptions=["An arm's pulls are independent draws of one pair of scores."],
    uses=[ANYTIME.id],
    missing="A derivation of the betting confidence sequence, of which it is one case.",
    implemented_by=["cuinference.intervals.betting.index.update_index"],
    parts={"new_state": index.new_index_state},
    proof=[
        argued(
            "The index is the sequence's high end on the arm's own pulls, and the feedback rule "
            "fixes in advance which of those are labelled."
        )
    ],
    checks=[transcribed_index, index_misses],
    faults={"1.1δ": {"new_state": lambda share, d: index.new_index_state(share, 1.1 * d)}},
)
