"""The concentration inequalities of *Learning with Coupled Uncertainty*, as vectorised radii.

Each function takes numbers or arrays that broadcast. `n` counts ground scores, `delta` is the
probability of failure, `span` is the length b of the value range, and `sd_ratio_bound` is γ.
With γ = 0 the coarse scores get no weight, and each lemma becomes its classical form.
Variances of samples divide by the count. Rows are independent and identically distributed.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from cuinference.compiled import formula
from cuinference.errors import InputError
from cuinference.kinds import Numbers

__all__ = [
    "bennett_exact_radius",
    "bennett_radius",
    "coupled_anytime_ceiling",
    "coupled_anytime_radius",
    "coupled_log_term",
    "empirical_bernstein_radius",
    "empirical_sd_excess",
    "ground_anytime_ceiling",
    "ground_anytime_radius",
    "ground_log_term",
    "hoeffding_radius",
    "spend_delta",
    "true_sd_excess",
]

F = TypeVar("F", bound=Callable[..., Any])

_DOMAINS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "delta": ("above 0 and at most 1", lambda x: (x > 0) & (x <= 1)),
    "n": ("at least 1", lambda x: x >= 1),
    "pulls": ("at least 1", lambda x: x >= 1),
    "sd_ratio_bound": ("at least 0", lambda x: x >= 0),
    "span": ("above 0", lambda x: x > 0),
    "variance": ("at least 0", lambda x: x >= 0),
}


def _checked(function: F) -> F:
    """Turn each argument into floats, and refuse one that lies outside its domain."""
    names = list(inspect.signature(function).parameters)

    def convert(name: str, value: Any) -> Any:
        if name not in names:
            return value  # Python's own error is the clearest.
        expected, holds = _DOMAINS[name]
        try:
            numbers = np.asarray(value, dtype=float)
        except (TypeError, ValueError):
            raise InputError(f"{name} must be numeric, not {value!r}.") from None
        if not holds(numbers).all():
            raise InputError(f"{name} must be {expected}, not {numbers[~holds(numbers)][0]:g}.")
        return numbers

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        leading = (*map(convert, names, args), *args[len(names) :])
        return function(*leading, **{name: convert(name, v) for name, v in kwargs.items()})

    return cast(F, call)


@formula
def bernstein_form(variance: Numbers, n: Numbers, log_term: Numbers, reach: Numbers) -> Numbers:
    """√(2 V L / n) + reach · L / n, the shape of every variance-adaptive radius here."""
    return np.sqrt(2 * variance * log_term / n) + reach * log_term / n


@_checked
def hoeffding_radius(n: Numbers, delta: Numbers, span: Numbers = 1.0) -> Numbers:
    """Hoeffding's two-sided radius for the mean of `n` bounded scores."""
    return span * np.sqrt(np.log(2 / delta) / (2 * n))


@_checked
def bennett_radius(
    variance: Numbers,
    n: Numbers,
    delta: Numbers,
    span: Numbers = 1.0,
    sd_ratio_bound: Numbers = 0.0,
) -> Numbers:
    """Lemma 5.1: the two-sided radius of Z^λ for a fixed weight, from the true `variance` V^λ."""
    return bernstein_form(variance, n, np.log(2 / delta), (1 + sd_ratio_bound) * span / 3)


@_checked
def bennett_exact_radius(
    variance: Numbers,
    n: Numbers,
    delta: Numbers,
    span: Numbers = 1.0,
    sd_ratio_bound: Numbers = 0.0,
) -> Numbers:
    """Bennett's tail bound inverted exactly. It is never wider than Lemma 5.1's closed form."""
    reach = (1 + sd_ratio_bound) * span
    # A larger variance is still a bound on it, and keeps the ratio below finite.
    floored = np.maximum(variance / reach / reach, 1e-200)
    target = np.log(2 / delta) / (n * floored)
    # Bennett's function is convex, so Newton's steps from above never cross the root.
    root = np.sqrt(2 * target) + target / 3
    for _ in range(12):
        root = root - (_bennett_function(root) - target) / np.log1p(root)
    exact = (variance > 0) * root * floored * reach * (1 + 1e-11)
    return np.minimum(exact, bennett_radius(variance, n, delta, span, sd_ratio_bound))


def _bennett_function(u: Numbers) -> Numbers:
    """(1 + u) log(1 + u) − u, by its series where the subtraction would cancel."""
    small = np.minimum(u, 1e-3)
    series = small**2 * (1 / 2 - small / 6 + small**2 / 12 - small**3 / 20)
    return np.where(u < 1e-3, series, (1 + u) * np.log1p(u) - u)


@_checked
def empirical_sd_excess(
    n: Numbers, delta: Numbers, span: Numbers = 1.0, sd_ratio_bound: Numbers = 0.0
) -> Numbers:
    """How far √V̂ can lie above √V: the first half of Lemma B.1, or of Lemma A.1 when γ = 0."""
    samples = 1 + (sd_ratio_bound > 0)  # The paired and the coarse-only rows share δ.
    return (1 + sd_ratio_bound) * span * np.sqrt(np.log(samples / delta) / (2 * n))


@_checked
def true_sd_excess(
    n: Numbers, delta: Numbers, span: Numbers = 1.0, sd_ratio_bound: Numbers = 0.0
) -> Numbers:
    """How far √V can lie above √V̂: the second half of Lemma B.1, or of Lemma A.1 when γ = 0."""
    samples = 1 + (sd_ratio_bound > 0)
    return 1.8 * (1 + sd_ratio_bound) * span * np.sqrt(np.log(3 * samples / delta) / n)


@_checked
def empirical_bernstein_radius(
    variance: Numbers,
    n: Numbers,
    delta: Numbers,
    span: Numbers = 1.0,
    sd_ratio_bound: Numbers = 0.0,
) -> Numbers:
    """Lemma B.2: the two-sided radius of Z^λ for a fixed weight, from the sample's V̂^λ."""
    return bernstein_form(variance, n, np.log(8 / delta), 3 * (1 + sd_ratio_bound) * span)


@formula
@_checked
def spend_delta(delta: Numbers, n: Numbers) -> Numbers:
    """The share δ / 2n² of step `n`. The shares of all steps sum to π²δ/12, less than δ.

    Give it to any fixed-n radius, as in `hoeffding_radius(n, spend_delta(delta, n))`, and the
    result holds at all n at once.
    """
    return delta / (2.0 * n * n)


@formula
@_checked
def coupled_log_term(pulls: Numbers, delta: Numbers) -> Numbers:
    """The logarithmic factor L_t of Lemma 5.2, after `pulls` rows of either kind."""
    return np.log(8 * (pulls + 2) / spend_delta(delta, pulls))


@formula
@_checked
def coupled_anytime_radius(
    variance: Numbers,
    n: Numbers,
    pulls: Numbers,
    delta: Numbers,
    span: Numbers = 1.0,
    sd_ratio_bound: Numbers = 1.0,
) -> Numbers:
    """Lemma 5.2: the radius of the plug-in Z_t at all times, from the sample's V̂."""
    reach = 6 * (1 + sd_ratio_bound) * span
    return bernstein_form(variance, n, coupled_log_term(pulls, delta), reach)


@_checked
def coupled_anytime_ceiling(
    variance: Numbers,
    n: Numbers,
    pulls: Numbers,
    delta: Numbers,
    span: Numbers = 1.0,
    sd_ratio_bound: Numbers = 1.0,
) -> Numbers:
    """Lemma 5.2's second inequality: what its radius stays under, from the true V*_t."""
    reach = 7 * (1 + sd_ratio_bound) * span
    return bernstein_form(variance, n, coupled_log_term(pulls, delta), reach)


@formula
@_checked
def ground_log_term(n: Numbers, delta: Numbers) -> Numbers:
    """The logarithmic factor L′_t of bound (15)."""
    return np.log(10 / spend_delta(delta, n))


@formula
@_checked
def ground_anytime_radius(
    variance: Numbers, n: Numbers, delta: Numbers, span: Numbers = 1.0
) -> Numbers:
    """Bound (15): the radius of the ground scores' mean at all times, from their variance."""
    return bernstein_form(variance, n, ground_log_term(n, delta), 3 * span)


@_checked
def ground_anytime_ceiling(
    variance: Numbers, n: Numbers, delta: Numbers, span: Numbers = 1.0
) -> Numbers:
    """The second inequality of (15): what its radius stays under, from the true variance."""
    return bernstein_form(variance, n, ground_log_term(n, delta), 4 * span)
