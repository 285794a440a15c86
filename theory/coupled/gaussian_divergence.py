"""How well one pull tells a Gaussian arm from a better one, under feedback rule (2).

The scope is narrow: jointly Gaussian pairs with a known covariance and unknown means. Those are
unbounded, so for the paper's bounded scores the constant is a yardstick and not a theorem.
"""

from dataclasses import dataclass
from functools import cache

import sympy as sp

from theory.coupled.symbols import coarse_variance, fraction, gap
from theory.coupled.variance import PAIR_COVARIANCE

coarse_shift = sp.Symbol("s", real=True)


@dataclass(frozen=True)
class Divergence:
    """Kullback-Leibler divergences from an arm to one whose ground mean is higher by the gap."""

    paired: sp.Expr
    coarse_only: sp.Expr
    per_pull: sp.Expr
    hardest_shift: sp.Expr
    least: sp.Expr


@cache
def derive_divergence() -> Divergence:
    shift = sp.Matrix([gap, coarse_shift])
    paired = sp.factor((shift.T * PAIR_COVARIANCE.inv() * shift)[0] / 2)
    coarse_only = coarse_shift**2 / (2 * coarse_variance)
    per_pull = fraction * paired + (1 - fraction) * coarse_only
    slope = sp.Poly(sp.numer(sp.together(per_pull.diff(coarse_shift))), coarse_shift)
    hardest = sp.factor(-slope.coeff_monomial(1) / slope.LC())
    least = sp.factor(per_pull.subs(coarse_shift, hardest))
    return Divergence(paired, coarse_only, per_pull, hardest, least)
