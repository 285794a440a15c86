"""The algebra of docs/proofs/intervals.md, step by step. Scores are on [0, 1].

The factors are written out here, apart from the code that runs, and tests tie the two together.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from theory.proof.steps import Fact, at_most, identity

mean, true_mean = sp.symbols(r"m \mu", positive=True)
stake, reserve, cushion = sp.symbols(r"\eta u a", positive=True)
rise, fall, reach, size = sp.symbols("R D B k", positive=True)
ground, prediction, average, correction = sp.symbols(r"G f \bar{f} \Delta", real=True)
expected_prediction, present = sp.symbols("d q", real=True)


def label_bracket(residual: Any, stake: Any) -> Any:
    return 1 + stake * (residual - mean)


def hedge_bracket(labels: Any, stake: Any) -> Any:
    return 1 + labels * stake * average


def round_factor(residuals: Sequence[Any]) -> Any:
    """The fixed-n factor of one round, where a residual is a label less its prediction."""
    brackets = [label_bracket(residual, stake) for residual in residuals]
    return hedge_bracket(len(residuals), stake) * sp.Mul(*brackets)


def anytime_factor(share: Any) -> Any:
    """The factor of the bet with cushion a, where the correction may use `share` of the cushion."""
    trust = share * cushion / sp.Max(reach, share * cushion)
    return (ground + trust * correction + cushion) / (mean + cushion)


def brackets_keep_their_sign(least_reserve: Any) -> Iterator[Fact]:
    """`least_reserve` is the cap that protects a label's bracket."""
    region = {ground: (0, 1), prediction: (-fall, rise), reserve: (least_reserve, None)}
    yield at_most(0, label_bracket(ground - prediction, 1 / reserve), where=region)
    region = {average: (-fall, rise), reserve: ((size + 1) * fall, None)}
    yield at_most(1 / (size + 1), hedge_bracket(size, 1 / reserve), where=region)


def label_bracket_has_small_mean() -> Iterator[Fact]:
    """A label has a coarse score with probability q, and otherwise takes the round's average."""
    predicted = present * expected_prediction + (1 - present) * average
    expected = label_bracket(true_mean - predicted, stake)
    yield at_most(expected, 1 - stake * predicted, where={mean: (true_mean, None)})
    hedge = hedge_bracket(size, stake)
    blend = present * hedge.subs(average, expected_prediction) + (1 - present) * hedge
    yield identity(1 + size * stake * predicted, blend)


def logarithm_lies_below_its_tangent() -> Fact:
    """Summed over the brackets, this is the inequality of arithmetic and geometric means."""
    x = sp.Symbol("x", positive=True)
    return at_most(sp.log(x), x - 1)


def hedge_cancels_the_prediction(multiple: Any) -> Iterator[Fact]:
    """The brackets' excesses over 1 sum to zero, and what is left lies below a line of mean 1."""
    y, ratio = sp.Symbol("y", real=True), sp.Symbol(r"\rho", positive=True)
    yield identity(size * (1 - y) + (1 + multiple * y), size + 1)
    left = ratio / (present + (1 - present) * ratio)
    yield at_most(left, 1 + present * (ratio - 1), where={present: (0, 1)})


def larger_stake_gains_at_most_in_proportion() -> Iterator[Fact]:
    """Bernoulli's inequality on each side of zero: log(1 + jx) ≤ j log(1 + x) for j ≥ 1."""
    j, x, z = sp.Symbol("j", positive=True), sp.Symbol("x", real=True), sp.Symbol("z", real=True)
    slope = (j * sp.log(1 + x) - sp.log(1 + j * x)).diff(x)
    yield identity(slope, j * (j - 1) * x / ((1 + x) * (1 + j * x)))
    shortfall, growth = sp.symbols(r"s \kappa", positive=True)
    region = {growth: (1, None), j: (1, growth)}
    for gains in ((None, 0), (0, shortfall)):
        yield at_most(shortfall - z, growth * shortfall - j * z, where=region | {z: gains})


def capped_factor_falls_with_the_mean(least_reserve: Any) -> Iterator[Fact]:
    """At the cap u = m + R, the factor is a constant times (u + k f̄) / u^(k + 1)."""
    residual = ground - prediction
    yield identity(label_bracket(residual, 1 / (mean + rise)), (residual + rise) / (mean + rise))
    logarithm = sp.log(reserve + size * average) - (size + 1) * sp.log(reserve)
    region = {average: (-fall, None), reserve: (least_reserve, None)}
    yield at_most(sp.together(logarithm.diff(reserve)), 0, where=region)


def anytime_factor_is_fair(share: Any) -> Iterator[Fact]:
    """The correction, once cut, is at most `share` of the cushion, and has mean zero."""
    cut = sp.Symbol(r"\theta\Delta", real=True)
    factor = (ground + cut + cushion) / (mean + cushion)
    divisor = sp.Symbol("M", positive=True)
    yield at_most(
        share * cushion / divisor * reach, share * cushion, where={divisor: (reach, None)}
    )
    region = {ground: (0, 1), cut: (-share * cushion, share * cushion)}
    yield at_most(0, factor, where=region)
    yield at_most(factor.diff(mean), 0, where=region)
    yield identity(factor.subs({ground: true_mean, cut: 0, mean: true_mean}), 1)


def wealth_moves_with_the_bound() -> Iterator[Fact]:
    """Wealth at a new mean follows from wealth at the old one, and its logarithm is convex."""
    step, labels = sp.symbols("h t", positive=True)
    yield identity((mean + cushion) / (mean + step + cushion), 1 / (1 + step / (mean + cushion)))
    yield at_most(0, (-labels * sp.log(mean + cushion)).diff(mean, 2))
