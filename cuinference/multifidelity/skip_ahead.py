"""One phase of elimination, compiled, with most rounds never drawn.

Each arm's sum of Gaussian rewards is drawn at the end of a stretch of rounds. In between it is
a Brownian bridge, which stays near its chord. An arm that can neither leave nor lead within the
stretch is done with it; the others are drawn at its midpoint, and both halves are treated alike.
docs/proofs/bandits.md shows that a run differs from round-by-round play with probability at
most `TOLERANCE`.
"""

import math
from typing import Any

import numpy as np

from cuinference.compiled import formula, kernel
from cuinference.kinds import Floats, Integers
from cuinference.multifidelity.elimination import decisive_lead
from cuinference.multifidelity.instance import draw_noise
from cuinference.multifidelity.paths import Keys, keyed_noise
from cuinference.multifidelity.radii import radius

TOLERANCE = 1e-12
DEEPEST = 55  # No stretch is longer than 2⁵³ rounds.


def tail_exponent(n_arms: int, rounds: int, n_phases: int) -> float:
    """L such that 2e⁻ᴸ, summed over the arms and rounds of a phase, is its share of TOLERANCE."""
    return math.log(2 * n_arms * rounds * n_phases / TOLERANCE)


def is_quiet(
    spread: float, margin: float, rounds: int, first_radius: float, sd: float, exponent: float
) -> bool:
    """Whether no arm can leave or stray in this phase, for any noise that is sd²-sub-Gaussian."""
    excess = math.sqrt(rounds) * max(spread - margin, 0) / 2
    return first_radius - excess > sd * math.sqrt(2 * exponent)


@kernel
def play_phase(
    means: Floats,
    rounds: int,
    margin: float,
    pair_delta: float,
    variance: float,
    sd: float,
    limit: float,
    exponent: float,
    rng: np.random.Generator,
    keys: Keys | None,
    table: Floats | None,
) -> tuple[int, Integers, bool]:
    """The rounds played, each arm's last round (0 if it stays), and whether a mean strayed by B.

    Truncated noise, with a finite `limit`, has no bridge, so its stretches are single rounds.
    With `keys`, one an arm, the noise is theirs and not `rng`'s. The last stretch then runs on to a
    power of two, so that the path is the same whatever `rounds` is. A `table` from `OwnRadius`
    replaces B, and needs keys.
    """
    alive = count = len(means)
    exits = np.zeros(count, np.int64)
    arms = np.empty(count, np.int64)
    for arm in range(count):
        arms[arm] = arm
    # A stack of nested stretches. Level d ends at round stops[d] and holds arms[:sizes[d]],
    # whose sums of noise are `noise` at round t and ends[d] at its end.
    stops, sizes = np.empty(DEEPEST, np.int64), np.empty(DEEPEST, np.int64)
    noise, ends = np.zeros(count), np.empty((DEEPEST, count))
    t, depth, strayed = 0, -1, False
    while t < rounds and alive > 1:
        if depth < 0:
            if alive < count:
                count = _gather_living(arms, count, exits)
            step = max(t, 1) if limit == np.inf else 1
            if keys is None:
                step = min(step, rounds - t)
            depth, stops[0], sizes[0] = 0, t + step, count
            for arm in arms[:count]:
                fresh = _noise(rng, keys, arm, t + step, sd * math.sqrt(step), limit)
                ends[0, arm] = noise[arm] + fresh
        stop, end = stops[depth], ends[depth]
        length, width = stop - t, _width(table, stop, pair_delta, variance)
        if length == 1:
            held = arms[: sizes[depth]]
            lead, top = decisive_lead(float(stop), width, margin), -np.inf
            for arm in held:
                if exits[arm] == 0:
                    noise[arm] = end[arm]
                    top = max(top, stop * means[arm] + end[arm])
                    strayed = strayed or abs(end[arm]) >= stop * width
            for arm in held:
                if exits[arm] == 0 and top - (stop * means[arm] + end[arm]) >= lead:
                    exits[arm] = stop
                    alive -= 1
            t, depth = stop, depth - 1
            continue

        # How far a bridge may bow from its chord and tB sag below its own, and the room left.
        half = length // 2
        bow = sd * math.sqrt(length * exponent / 2)
        doubt = bow
        if table is not None:
            doubt += table[1, t + half]
        width_now = _width(table, t, pair_delta, variance)
        lead_now = decisive_lead(float(t), width_now, margin) - 2 * doubt
        lead_end = decisive_lead(float(stop), width, margin) - 2 * doubt
        size = _gather_living(arms, sizes[depth], exits)
        top_now = top_end = pivot_now = pivot_end = -np.inf
        for arm in arms[:size]:
            now, later = t * means[arm] + noise[arm], stop * means[arm] + end[arm]
            top_now, top_end = max(top_now, now), max(top_end, later)
            if now + later > pivot_now + pivot_end:
                pivot_now, pivot_end = now, later
        kept, eventful = 0, False
        for slot in range(size):
            arm = arms[slot]
            now, later = t * means[arm] + noise[arm], stop * means[arm] + end[arm]
            may_leave = stop > rounds or top_now - now >= lead_now or top_end - later >= lead_end
            may_stray = not strayed and (
                abs(noise[arm]) + doubt >= t * width_now or abs(end[arm]) + doubt >= stop * width
            )
            may_lead = min(pivot_now - now, pivot_end - later) <= 2 * bow
            eventful = eventful or may_leave or may_stray
            if may_leave or may_stray or may_lead:
                arms[slot], arms[kept] = arms[kept], arm
                kept += 1
        kept = kept if eventful else 0
        for arm in arms[kept:size]:
            noise[arm] = end[arm]
        if kept == 0:
            t, depth = stop, depth - 1
            continue
        sizes[depth] = sizes[depth + 1] = kept
        depth += 1
        stops[depth] = t + half
        share = half / length
        bridge_sd = sd * math.sqrt(half * (1 - share))
        for arm in arms[:kept]:
            chord = noise[arm] + share * (end[arm] - noise[arm])
            ends[depth, arm] = chord + _noise(rng, keys, arm, t + half, bridge_sd, limit)
    return t, exits, strayed


@formula
def _width(table: Floats | None, rounds: int, pair_delta: float, variance: float) -> Any:
    if table is None:
        return radius(float(rounds), pair_delta, variance)
    return table[0, rounds]


@formula
def _noise(
    rng: np.random.Generator, keys: Keys | None, arm: int, place: int, sd: float, limit: float
) -> float:
    if keys is None:
        return draw_noise(rng, sd, limit)
    return keyed_noise(keys[arm], place, sd, limit)


@formula
def _gather_living(arms: Integers, size: int, exits: Integers) -> int:
    """Move the active arms of `arms[:size]` to its front, and count them."""
    living = 0
    for slot in range(size):
        arm = arms[slot]
        if exits[arm] == 0:
            arms[slot], arms[living] = arms[living], arm
            living += 1
    return living
