"""Runs of `cuucb-bounded`, as its derivation reads them: in blocks, with losses on [0, 1]."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from cuinference.coupled.arms import FiniteArm
from cuinference.coupled.bets import CUSHIONS, SHARES, TRIGGER, WEIGHTS
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.policy import Policy
from cuinference.intervals.betting.scale import MARGIN
from cuinference.kinds import Floats
from theory.coupled.bounded import caps_by_bet, regret_bounded, rival_loss
from validation.catalogue.records import from_zero

_LOW, _SPAN = -1.0, 3.0
_DELTA = 0.4


def plays(
    policy: Callable[..., Policy], level: Callable[[float], Floats], rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """A run in which floors rise and arms are dropped, and short ones that try the formulas."""
    far = [_arm(f, top, 0.1, rng) for f, top in (("1/3", 1), ("2/3", 0.1), ("0.37", 0.3))]
    yield _recorded(far, 48, policy, level, rng)
    for fractions in ("1", "0.1", "0.37"), ("1/2", "2/3", "1"):
        near = [_arm(f, rng.uniform(0.9, 1), 0.9, rng) for f in fractions]
        yield _recorded(near, 6, policy, level, rng)


def _arm(fraction: str, top: float, spread: float, rng: np.random.Generator) -> FiniteArm:
    """The judge is good, and may be upside down."""
    coarse = np.array([0, 0.1, 0.9, 1])
    ground = top - spread * (0.8 * coarse[:: rng.choice([-1, 1])] + 0.2 * rng.random(4))
    scores = _LOW + _SPAN * np.column_stack([ground, coarse])
    return FiniteArm(fraction, scores, ground_fraction=Fraction(fraction))


def _recorded(
    arms: Sequence[FiniteArm],
    horizon: int,
    policy: Callable[..., Policy],
    level: Callable[[float], Floats],
    rng: np.random.Generator,
) -> dict[str, Any]:
    instance = CoupledInstance(arms, (_LOW, _LOW + _SPAN))
    fractions, gaps = [arm.ground_fraction for arm in arms], instance.gaps / _SPAN
    options = {"value_range": instance.value_range, "ground_fraction": fractions, "delta": _DELTA}
    played = _played(policy(len(arms), "cuucb-bounded", **options), arms, horizon, rng)
    rows = played.pop("rows")
    by_bet = caps_by_bet(instance, level(_DELTA)).reshape(len(arms), -1)
    caps = by_bet.min(axis=1)
    # The gap of the arm in whose cap the rounds run out, if the worst arms go first.
    order = np.argsort(-gaps)
    last = order[np.argmax(caps[order].cumsum() >= horizon * (1 - _DELTA))]
    means, _, *second = np.array([arm.moments for arm in arms]).T
    losses = 1 - (means - _LOW) / _SPAN
    return {
        **played,
        **dict(zip(("Var_G", "Var_C", "Cov"), np.array(second) / _SPAN**2, strict=True)),
        "K": len(arms),
        "T": horizon,
        "i_star": 1 + int(gaps.argmin()),
        "m": losses,
        "alpha": list(map(float, fractions)),
        "J": WEIGHTS.size,
        "a": np.repeat(CUSHIONS, WEIGHTS.shape[1]).tolist(),
        "lambda": WEIGHTS.ravel().tolist(),
        "w": SHARES.ravel().tolist(),
        "b": 1 + by_bet.argmin(axis=1),
        "delta": _DELTA,
        "kappa": TRIGGER,
        "epsilon": rival_loss(instance) - losses.min(),
        "theta": losses[last] - losses.min(),
        "Delta_max": gaps.max(),
        "i": (1 + np.flatnonzero(np.isfinite(caps))).tolist(),
        "k": range(1, 1 + min(map(len, rows))),
        "shipped": {
            "R": lambda i, k: rows[i - 1][k - 1],
            "c": lambda i: caps[i - 1],
            "U": regret_bounded(instance, horizon, _DELTA) / _SPAN,
        },
    }


def _played(
    player: Policy, arms: Sequence[FiniteArm], horizon: int, rng: np.random.Generator
) -> dict[str, Any]:
    """Blocks are rebuilt from the scores told, and floors from the indices shown."""
    losses, excesses, rows, waiting = ([list[float]() for _ in arms] for _ in range(4))
    floors, before = [[0.0] for _ in arms], [0] * len(arms)
    for _ in range(horizon):
        arm, name, wants_ground = player.ask()
        ground, coarse = map(float, arms[arm].sample(rng, ()))
        player.tell(ground=ground if wants_ground else None, coarse=coarse)
        before[arm] = len(losses[arm])
        if not wants_ground:
            waiting[arm].append(coarse)
            continue
        losses[arm].append(1 - (ground - _LOW) / _SPAN)
        excesses[arm].append(float(coarse - np.mean(waiting[arm] or coarse)) / _SPAN)
        rows[arm].append(len(waiting[arm]))
        waiting[arm].clear()
        drop = 1 - (player.indices[name] - _LOW) / _SPAN
        floors[arm].append(drop and drop + MARGIN)
    return {
        "X": losses,
        "D": excesses,
        "F": from_zero(floors),
        "N": list(player.pulls.values()),
        "M": list(map(len, losses)),
        "H": before,
        "rows": rows,
    }
