"""The coupled estimator Z^λ, its variance, and the best weight: true, and plugged in."""

from typing import NamedTuple

import numpy as np

from cuinference.compiled import formula
from cuinference.intervals.moments import ArmMoments, CoupledMoments
from cuinference.kinds import Numbers

_TINY = 1e-300  # Keeps 0 / 0 at 0: a constant coarse score has no covariance, and gets no weight.


class PlugIn(NamedTuple):
    """λ_t, Z_t and V̂. Z_t is biased, and can leave the value range."""

    weight: Numbers
    estimate: Numbers
    variance: Numbers


def true_variance(arm: ArmMoments, weight: Numbers, ground_fraction: Numbers) -> Numbers:
    """V^λ: the variance of Z^λ times the number of ground scores."""
    noise = weight**2 * arm.coarse_variance / np.maximum(1 - ground_fraction, _TINY)
    return np.maximum(noise - 2 * weight * arm.covariance + arm.ground_variance, 0)


def optimal_weight(arm: ArmMoments, ground_fraction: Numbers) -> Numbers:
    """λ*, the weight of the coarse scores that minimises `true_variance`."""
    return (1 - ground_fraction) * arm.covariance / np.maximum(arm.coarse_variance, _TINY)


def optimal_variance(arm: ArmMoments, ground_fraction: Numbers) -> Numbers:
    """V* = Var^G − (1 − α) Cov² / Var^C, the least `true_variance` over all weights."""
    explained = optimal_weight(arm, ground_fraction) * arm.covariance
    return np.maximum(arm.ground_variance - explained, 0)


@formula
def weighted_estimate(m: CoupledMoments, weight: Numbers) -> Numbers:
    """Z^λ: the labels' mean, corrected by the coarse scores. A fixed weight leaves it unbiased."""
    return m.ground_mean - weight * (m.paired_coarse_mean - m.coarse_mean)


@formula
def empirical_variance(m: CoupledMoments, weight: Numbers) -> Numbers:
    """V̂^λ, the sample's estimate of `true_variance`, floored at 0 against rounding."""
    spread = m.paired_coarse_variance + m.coarse_variance * (
        m.n_ground / np.maximum(m.n_coarse_only, 1.0)
    )
    return np.maximum(weight * (weight * spread - 2 * m.covariance) + m.ground_variance, 0.0)


@formula
def plug_in(m: CoupledMoments, sd_ratio_bound: Numbers) -> PlugIn:
    """The weight that minimises V̂^λ over |λ| ≤ (1 − α_t) γ, with its estimate and variance."""
    share = m.n_coarse_only / np.maximum(m.n_ground + m.n_coarse_only, 1.0)
    pooled = share * m.paired_coarse_variance + (1 - share) * m.coarse_variance
    slope = m.covariance / np.maximum(pooled, _TINY)
    weight = share * np.minimum(np.maximum(slope, -sd_ratio_bound), sd_ratio_bound)
    return PlugIn(weight, weighted_estimate(m, weight), empirical_variance(m, weight))
