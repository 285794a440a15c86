"""The formula behind `regret_bounded`, and its limit for small gaps, derived with SymPy."""

from dataclasses import dataclass
from functools import cache

import sympy as sp

from theory.coupled.symbols import (
    coarse_variance,
    covariance,
    fraction,
    gap,
    ground_variance,
    log_term,
    variance,
    weight,
)

cushion, fall, rival, rows, stretch = sp.symbols("a f x r s", positive=True)


@dataclass(frozen=True)
class Drift:
    """`gain` is a block's least mean gain against the mean loss `rival`, where its own is higher by
    the gap and its loss can `fall` so far below that. `parabola` is the bound that the parabola
    which touches at `touch` gives, and `best_touch` makes the two equal."""

    block_variance: sp.Expr
    touch: sp.Symbol
    parabola: sp.Expr
    best_touch: sp.Expr
    gain: sp.Expr


@cache
def derive_drift() -> Drift:
    # A label's loss, its coarse score, and the mean of the coarse-only scores.
    matrix = sp.diag(
        sp.Matrix([[ground_variance, -covariance], [-covariance, coarse_variance]]),
        coarse_variance / rows,
    )
    mix = sp.Matrix([1, weight, -weight])

    y, bend, touch = sp.symbols("y kappa t", real=True)  # y and t are distances from the mean.
    step = sp.log(cushion + rival + gap + y) - sp.log(cushion + rival)
    curve = (
        step.subs(y, touch) + step.diff(y).subs(y, touch) * (y - touch) - bend * (y - touch) ** 2
    )
    miss = (curve - step).subs(y, -fall)
    bent = -miss.subs(bend, 0) / miss.diff(bend)
    mean = (curve.subs(y, 0) + curve.diff(y, 2) / 2 * variance).subs(bend, bent)

    # No bound can beat the law on the two points where the parabola meets the logarithm.
    chance = sp.Symbol("p")
    moments = [chance * (-fall) ** k + (1 - chance) * touch**k - (k - 1) * variance for k in (1, 2)]
    [law] = sp.solve(moments, [chance, touch], dict=True)
    gain = (chance * step.subs(y, -fall) + (1 - chance) * step.subs(y, touch)).subs(law)
    return Drift(sp.expand((mix.T * matrix * mix)[0]), touch, mean, law[touch], gain)


@cache
def small_gap_regret() -> sp.Expr:
    """An arm's regret Δ L / (α gain) as Δ → 0, where a + x is `stretch` times V / Δ."""
    gain = derive_drift().gain.subs(cushion, stretch * variance / gap - rival)
    # The logarithms' factors add up to 0, so their arguments may be scaled alike to tend to 1.
    scale = gap / (stretch * variance)
    gain = gain.xreplace(
        {log: sp.log(sp.expand(log.args[0] * scale)) for log in gain.atoms(sp.log)}
    )
    leading = sum(
        sp.factor(gain.diff(gap, k).subs(gap, 0)) * gap**k / sp.factorial(k) for k in range(3)
    )
    return sp.factor(gap * log_term / (fraction * leading))
