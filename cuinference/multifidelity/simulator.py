"""Searches on an instance, in compiled code."""

import math
from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np

from cuinference.errors import InputError
from cuinference.kinds import Floats, Integers, Seed
from cuinference.multifidelity.algorithms import Algorithm
from cuinference.multifidelity.elimination import Elimination
from cuinference.multifidelity.gradient import GradientSearch
from cuinference.multifidelity.instance import MultiFidelityInstance
from cuinference.multifidelity.own_radius import MAX_TABULATED, OwnRadius
from cuinference.multifidelity.paths import Keys, draw_keys
from cuinference.multifidelity.radii import MAX_ROUNDS
from cuinference.multifidelity.result import SearchResult
from cuinference.multifidelity.settings import Options, Settings
from cuinference.multifidelity.skip_ahead import is_quiet, play_phase, tail_exponent

MAX_DRAWS = 10**9  # Rewards in one phase of truncated noise, which are drawn one by one.
MAX_GRADIENT_WORK = 10**8  # Pulls times arms times fidelities, in one run of MF-GRAD.
FIRST_TABULATED = 2**12  # Rounds of a user's radius, before a run shows that it needs more.


def simulate_search(
    instance: MultiFidelityInstance,
    algorithm: str | Algorithm = "iise",
    *,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> SearchResult:
    """Simulate one search on an instance, with the options of `BestArmSearch`.

    Elimination skips ahead, and differs from round-by-round play with probability at most 1e-12.
    """
    return next(simulate_runs(instance, Settings(algorithm, **options), 1, rng))


def simulate_runs(
    instance: MultiFidelityInstance,
    settings: Settings,
    runs: int,
    rng: Seed,
    most_work: int = MAX_GRADIENT_WORK,
) -> Iterator[SearchResult]:
    """Independent runs from one stream. MF-GRAD refuses to go beyond `most_work` in a run."""
    require_simulable(instance, settings, most_work)
    start, rng = settings.starter(instance, instance.n_arms), np.random.default_rng(rng)
    for _ in range(runs):
        state = start()
        if isinstance(state, Elimination):
            eliminate(instance, state, rng)
        else:
            _climb(instance, state, rng, most_work)
        yield settings.result(instance, state)


def simulate_together(
    instance: MultiFidelityInstance, searches: Sequence[Settings], runs: int, rng: Seed
) -> Iterator[list[SearchResult]]:
    """Independent runs, in each of which all these elimination searches see the same rewards.

    That is, an arm's n-th pull at a fidelity pays the same in all of them.
    """
    rng = np.random.default_rng(rng)
    for _ in range(runs):
        keys, results = draw_keys(rng, instance.means.shape), []
        for settings in searches:
            state = settings.starter(instance, instance.n_arms)()
            assert isinstance(state, Elimination)
            eliminate(instance, state, rng, keys)
            results.append(settings.result(instance, state))
        yield results


def require_simulable(
    instance: MultiFidelityInstance, settings: Settings, most_work: int = MAX_GRADIENT_WORK
) -> None:
    """Refuse at once a run that cannot end, or that would go far beyond a limit."""
    if settings.cost_cap is None:
        instance.require_unique_best(settings.epsilon)
    most_pulls = most_work // instance.means.size
    if not settings.eliminates and _guess_pulls(instance, settings) > most_pulls:
        raise _too_long_for_gradient(most_pulls)
    if settings.eliminates:
        _require_short_phases(instance, settings)


def _require_short_phases(instance: MultiFidelityInstance, settings: Settings) -> None:
    """Forecast the phases of a user's radius from the two best arms, without noise."""
    schedule = settings.schedule(instance, instance.n_arms)
    if not isinstance(schedule.radius, OwnRadius):
        return
    leads = np.ptp(instance.means[np.argpartition(instance.gaps, 1)[:2]], axis=0)
    budget = settings.cost_cap or math.inf
    for phase in schedule.phases:
        price = 2 * instance.costs[phase.fidelity]
        parted = float(schedule.radius.crossing_time(2 * (leads[phase.fidelity] - phase.margin)))
        rounds = min(parted, phase.rounds, budget / price)
        if rounds > 2 * MAX_TABULATED:
            raise _too_many_rounds(phase.fidelity, is_own=True)
        if parted <= phase.rounds:
            return
        budget -= price * rounds


def _too_many_rounds(fidelity: int, is_own: bool) -> InputError:
    limit = f"{MAX_TABULATED:,} rounds of your own radius" if is_own else f"{MAX_ROUNDS:.0e} rounds"
    return InputError(
        f"Fidelity {fidelity} needs more than the limit of {limit} to part the best arms. "
        "Give a larger epsilon, or a cost cap."
    )


def _guess_pulls(instance: MultiFidelityInstance, settings: Settings) -> float:
    """A low guess at MF-GRAD's pulls: what each gap needs, unbiased, to pass its threshold."""
    threshold = math.log(instance.n_arms / settings.delta) + 5 * instance.n_fidelities
    with np.errstate(divide="ignore", over="ignore"):
        each = 2 * instance.variance * threshold / np.delete(instance.gaps, instance.best_arm) ** 2
    pulls = instance.means.size + each.sum() + 3 * each.max()
    return float(min(pulls, (settings.cost_cap or math.inf) / instance.costs[0]))


def eliminate(
    instance: MultiFidelityInstance,
    state: Elimination,
    rng: np.random.Generator,
    keys: Keys | None = None,
) -> bool:
    """Play to the end, and say whether any mean strayed by its radius (the event of Lemma 2).

    `keys`, by arm and fidelity, fix the noise.
    """
    is_own = isinstance(state.schedule.radius, OwnRadius)
    if is_own and keys is None:
        keys = draw_keys(rng, instance.means.shape)
    most, strayed = MAX_TABULATED if is_own else MAX_ROUNDS, False
    while state.status == "running":
        phase = state.phase
        rounds = int(min(phase.rounds, state.affordable / 2, most))
        paths = None if keys is None else keys[state.active, phase.fidelity]
        played, exits, stray = _play(instance, state, rounds, rng, paths)
        strayed |= stray
        state.record_phase(played, exits)
        if state.status == "running" and state.phase is phase:
            raise _too_many_rounds(phase.fidelity, is_own)
    return strayed


def _play(
    instance: MultiFidelityInstance,
    state: Elimination,
    rounds: int,
    rng: np.random.Generator,
    keys: Keys | None,
) -> tuple[int, Integers, bool]:
    """Up to `rounds` rounds of the current phase, with the answer of `play_phase`."""
    phase, radius, (sd, limit) = state.phase, state.schedule.radius, instance.noise
    limit = limit if sd > 0 else math.inf
    means = instance.means[state.active, phase.fidelity]
    means -= means.max()
    exponent = tail_exponent(len(means), rounds, len(state.schedule.phases))
    if not isinstance(radius, OwnRadius) and is_quiet(
        -means.min(), phase.margin, rounds, radius(1), sd, exponent
    ):
        return rounds, np.zeros(len(means), np.int64), False
    if limit < math.inf:
        _require_few_draws(state, means, rounds)
    rules = phase.margin, radius.delta, radius.variance, sd, limit, exponent, rng, keys
    if not isinstance(radius, OwnRadius):
        return play_phase(means, rounds, *rules, None)
    # The keys fix the path, so a phase that outlasts the table is replayed with a longer one.
    reach = min(FIRST_TABULATED, rounds)
    while True:
        played, exits, strayed = play_phase(means, reach, *rules, radius.table(reach))
        if reach == rounds or np.count_nonzero(exits == 0) == 1:
            return played, exits, strayed
        reach = min(2 * reach, rounds)


def _require_few_draws(state: Elimination, means: Floats, rounds: int) -> None:
    if rounds * len(means) <= MAX_DRAWS:
        return
    # Had there been no noise, an arm would leave when 2B fell to its gap less w.
    leaves = state.schedule.radius.crossing_time(2 * (-means - state.phase.margin))
    stays = np.minimum(leaves, rounds)
    if np.minimum(stays, np.sort(stays)[-2]).sum() > MAX_DRAWS:
        raise InputError(
            f"Truncated noise is drawn reward by reward, and fidelity {state.phase.fidelity} "
            f"needs over {MAX_DRAWS:,} of them. Remove noise_limit, or give an epsilon."
        )


def _climb(
    instance: MultiFidelityInstance, state: GradientSearch, rng: np.random.Generator, most_work: int
) -> None:
    most_pulls, slices = most_work // instance.means.size, 50  # Short calls let Ctrl-C in.
    for _ in range(slices):
        state.simulate(instance, most_pulls // slices + 1, rng)
        if state.status != "running":
            return
    raise _too_long_for_gradient(most_pulls)


def _too_long_for_gradient(most_pulls: int) -> InputError:
    return InputError(
        "MF-GRAD cannot skip ahead, and this instance would take it past its limit of "
        f"{most_pulls:,} pulls. Use iise, or give a lower cost cap."
    )
