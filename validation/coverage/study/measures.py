"""The performance measures of Morris, White and Crowther, and their Monte Carlo errors.

They are from "Using simulation studies to evaluate statistical methods" (2019). Each is a function
of means over the runs, so one delta method gives all the errors, those of paired differences too.
"""

import math
from dataclasses import dataclass

import numpy as np

from cuinference.display import Measured
from cuinference.kinds import Booleans, Floats
from validation.coverage.tally import rounding_allowance

_DIFFERENCED = ("coverage", "mean_width", "power", "bias", "mean_squared_error")


@dataclass(frozen=True)
class Runs:
    """What one method gave in each run, with NaN for what it did not."""

    low: Floats
    high: Floats
    estimate: Floats
    standard_error: Floats
    truth: Floats

    @property
    def by_midpoint(self) -> bool:
        return bool(np.isnan(self.estimate).all())

    @property
    def only_estimates(self) -> bool:
        return bool(np.isnan(self.low).all() and np.isfinite(self.estimate).any())

    @property
    def answered(self) -> Booleans:
        return np.isfinite(self.estimate) if self.only_estimates else self.low <= self.high

    def hold(self, value: Floats | float) -> Booleans:
        allowance = rounding_allowance(value)
        held: Booleans = (self.low <= value + allowance) & (value - allowance <= self.high)
        return held & self.answered


@dataclass(frozen=True)
class Estimate:
    """To first order, its error is the mean of each run's `influence`."""

    value: float
    influence: Floats

    @classmethod
    def mean(cls, values: Floats | Booleans, among: Booleans | None = None) -> "Estimate":
        among = np.ones(len(values), dtype=bool) if among is None else among
        value = values[among].sum() / among.sum()
        return cls(value, np.where(among, values - value, 0) / among.mean())

    def __sub__(self, other: "Estimate") -> "Estimate":
        """What differs only by rounding, as the midpoints of two intervals may, is equal."""
        gap = Estimate(self.value - other.value, self.influence - other.influence)
        size = np.abs(self.influence).max()
        is_rounding = max(abs(gap.value), np.abs(gap.influence).max()) < 1e-13 * size < np.inf
        return Estimate(0.0, np.zeros_like(gap.influence)) if is_rounding else gap

    def root(self) -> "Estimate":
        value = np.sqrt(self.value)
        return Estimate(value, self.influence / (2 * value) if value else self.influence)

    def percent_above(self, other: "Estimate", power: int = 1) -> "Estimate":
        """100 ((self / other) ** power - 1)."""
        ratio = (self.value / other.value) ** power
        slope = self.influence / self.value - other.influence / other.value
        return Estimate(100 * (ratio - 1), 100 * power * ratio * slope)

    def measured(self) -> Measured:
        error = self.influence.std(ddof=1) / math.sqrt(len(self.influence))
        return Measured(float(self.value), float(error))


@np.errstate(all="ignore")
def measure(runs: Runs, null_value: float) -> dict[str, Estimate]:
    """A failed run is a miss and no rejection. The other measures leave it out."""
    answered = runs.answered
    centre = (runs.low + runs.high) / 2 if runs.by_midpoint else runs.estimate
    error = np.where(np.isfinite(centre), centre - runs.truth, np.nan)
    bias, count = Estimate.mean(error, answered), answered.sum()
    empirical = Estimate.mean((error - bias.value) ** 2 * count / (count - 1), answered).root()
    model = Estimate.mean(runs.standard_error**2, answered).root()
    found = {
        "bias": bias,
        "empirical_se": empirical,
        "mean_squared_error": Estimate.mean(error**2, answered),
        "model_se": model,
        "model_se_excess": model.percent_above(empirical),
    }
    if not runs.only_estimates:
        found["coverage"] = Estimate.mean(runs.hold(runs.truth))
        found["mean_width"] = Estimate.mean(runs.high - runs.low, answered)
        found["power"] = Estimate.mean(answered & ~runs.hold(null_value))
        if np.isfinite(bias.value):
            found["bias_eliminated_coverage"] = Estimate.mean(runs.hold(runs.truth + bias.value))
    return found


@np.errstate(all="ignore")
def differences(own: dict[str, Estimate], baseline: dict[str, Estimate]) -> dict[str, Estimate]:
    """Both are from the same draws, run for run."""
    found = {
        name: own[name] - baseline[name] for name in _DIFFERENCED if name in {*own} & {*baseline}
    }
    gain = baseline["empirical_se"].percent_above(own["empirical_se"], power=2)
    spreads = own["empirical_se"] - baseline["empirical_se"]
    if own["empirical_se"].value and not (spreads.value or spreads.influence.any()):
        gain = spreads
    return found | {"precision_gain": gain}


@np.errstate(all="ignore")
def with_errors(estimates: dict[str, Estimate]) -> dict[str, Measured]:
    """What could not be measured is left out."""
    return {name: each.measured() for name, each in estimates.items() if not np.isnan(each.value)}
