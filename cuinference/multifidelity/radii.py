"""The confidence radius of *Multi-Fidelity Best-Arm Identification*, and its inverse."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cuinference.compiled import formula
from cuinference.errors import InputError
from cuinference.kinds import Floats

MAX_ROUNDS = 2**53  # Floats hold every whole number up to here.
RadiusFunction: TypeAlias = Callable[[float, float, float], float]  # Of t, δ and σ².


@formula
def radius(rounds: Any, delta: Any, variance: Any) -> Any:
    """The radius B(t, δ): a running mean ever strays this far with probability at most δ."""
    return np.sqrt(2.0 * variance * (np.log(4.0 * rounds * rounds) - np.log(delta)) / rounds)


def biased_radius(
    rounds: ArrayLike, delta: ArrayLike, variance: ArrayLike, bias_bound: ArrayLike
) -> Floats:
    """U(t, δ, ξ), the radius about the true mean. It is infinite before the first pull."""
    rounds = np.asarray(rounds, dtype=float)
    noise = np.where(rounds > 0, radius(np.maximum(rounds, 1), delta, variance), np.inf)
    return np.asarray(noise + np.asarray(bias_bound, dtype=float))


def crossing_time(width: ArrayLike, delta: ArrayLike, variance: ArrayLike) -> Floats:
    """The first t ≥ 1 with 4 B(t, δ) ≤ width, as a float: exact up to 2⁵³, infinite if never."""
    from scipy.special import lambertw

    width, delta, variance, scale = _lemma_4_terms(width, delta, variance)
    with np.errstate(all="ignore"):
        root = -scale / 2 * lambertw(-np.sqrt(delta) / scale, -1, tol=1e-15).real
        root = np.where(np.isfinite(scale), np.fmax(root, 1.0), np.inf)
        at_once = scale * np.log(4 / delta) / 4  # At most 1 if the first round is enough.
        root = np.where(at_once < 1 - 1e-9, 0.5, np.where(at_once < 1 + 1e-9, 1.0, root))
        rounds = np.array(np.ceil(root))
        # Rounding can move a root across a whole number, so those near one are settled exactly.
        doubtful = (abs(root - np.rint(root)) < 1e-4 + 1e-13 * root) & (root < MAX_ROUNDS)
    for place in map(tuple, np.argwhere(doubtful)):
        rounds[place] = _settle(int(rounds[place]), width[place], delta[place], variance[place])
    return rounds[()]


def crossing_time_bound(width: ArrayLike, delta: ArrayLike, variance: ArrayLike) -> Floats:
    """Lemma 4's bound on `crossing_time`, x log(x/δ) with x = 128σ²/width², and at least 1."""
    _, delta, _, scale = _lemma_4_terms(width, delta, variance)
    with np.errstate(all="ignore"):
        rounds: Floats = np.fmax(1.0, np.ceil(scale * (np.log(scale) - np.log(delta))))
    return rounds


@dataclass(frozen=True)
class Radius:
    """B as a function of the round alone. `delta` is δ′, one arm's share of δ at one fidelity."""

    delta: float
    variance: float

    def __call__(self, rounds: float) -> float:
        return float(radius(float(rounds), self.delta, self.variance))

    def crossing_time(self, width: ArrayLike) -> Floats:
        return crossing_time(width, self.delta, self.variance)


def _lemma_4_terms(*arguments: ArrayLike) -> tuple[Floats, Floats, Floats, Floats]:
    """The width, δ and the variance, checked and broadcast, and then Lemma 4's x."""
    width, delta, variance = np.broadcast_arrays(*(np.asarray(a, dtype=float) for a in arguments))
    if np.isnan(width).any() or not np.all((delta > 0) & (delta < 1) & (variance > 0)):
        raise InputError("A crossing time needs a width, 0 < delta < 1 and a variance above 0.")
    with np.errstate(all="ignore"):
        return width, delta, variance, np.where(width > 0, 128 * variance / width**2, np.inf)


def _settle(rounds: int, width: float, delta: float, variance: float) -> int:
    def has_crossed(t: int) -> bool:
        return 32 * Decimal(variance) * (4 * t * t / Decimal(delta)).ln() <= t * Decimal(width) ** 2

    with localcontext(prec=50):
        while not has_crossed(rounds):
            rounds += 1
        while rounds > 1 and has_crossed(rounds - 1):
            rounds -= 1
    return rounds
