"""The kinds of arm in a coupled instance. Each knows its true moments, and most can be sampled."""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from cuinference.arguments import finite, number_array, ordered_pair
from cuinference.coupled.feedback import FractionLike, exact_fraction
from cuinference.errors import InputError
from cuinference.intervals.moments import ArmMoments, covariance_matrix
from cuinference.kinds import Booleans, Floats

Shape: TypeAlias = int | tuple[int, ...]
Range: TypeAlias = tuple[float, float]

DEFAULT_GROUND_FRACTION = Fraction(1, 10)


@dataclass(frozen=True, eq=False)
class Arm(ABC):
    """The law of one (ground, coarse) pair, and the share of its pulls that get a ground score."""

    name: str
    _: KW_ONLY
    ground_fraction: Fraction = DEFAULT_GROUND_FRACTION

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InputError(f"An arm's name must be some text, not {self.name!r}.")
        try:
            self._set("ground_fraction", exact_fraction(self.ground_fraction))
            self._check()
        except InputError as error:
            raise InputError(f"Arm {self.name!r}: {error}") from None

    def with_ground_fraction(self, ground_fraction: Fraction) -> Self:
        """A copy that keeps its moments, which can take an integral to work out."""
        arm = replace(self, ground_fraction=ground_fraction)
        vars(arm).update({key: vars(self)[key] for key in vars(self).keys() & {"moments"}})
        return arm

    def _set(self, field: str, value: object) -> None:
        object.__setattr__(self, field, value)

    @abstractmethod
    def _check(self) -> None: ...

    @property
    @abstractmethod
    def moments(self) -> ArmMoments: ...

    @property
    @abstractmethod
    def extremes(self) -> tuple[Range, Range]:
        """The least and the greatest ground score known to occur, and the same for coarse."""

    @abstractmethod
    def sample(self, rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
        """Independent ground and coarse scores, paired by position."""

    def sample_coarse(self, rng: np.random.Generator, shape: Shape) -> Floats:
        """Independent coarse scores alone."""
        return self.sample(rng, shape)[1]

    def measure(self, rng: np.random.Generator, paired: Booleans) -> tuple[Floats, Floats]:
        """A sample in the shape of `paired`, with NaN for the ground score where it is false."""
        ground, coarse = np.full(paired.shape, np.nan), np.empty(paired.shape)
        labels = int(np.count_nonzero(paired))
        ground[paired], coarse[paired] = self.sample(rng, labels)
        coarse[~paired] = self.sample_coarse(rng, paired.size - labels)
        return ground, coarse


@dataclass(frozen=True, eq=False)
class FiniteArm(Arm):
    """An arm with finitely many (ground, coarse) outcomes, weighted by counts or probabilities."""

    outcomes: Floats
    weights: Floats | None = None

    def _check(self) -> None:
        pairs = "a list of [ground, coarse] pairs. For scores with no coarse ones, use a plain arm"
        outcomes = number_array("outcomes", self.outcomes, (None, 2), pairs)
        self._set("outcomes", outcomes)
        self._set("weights", _checked_weights(self.weights, len(outcomes)))

    @cached_property
    def probabilities(self) -> Floats:
        weights = np.ones(len(self.outcomes)) if self.weights is None else self.weights
        return weights / float(weights.sum())

    @cached_property
    def moments(self) -> ArmMoments:
        origin = self.outcomes[self.probabilities.argmax()]  # Keeps a constant's variance at 0.
        shifted = self.outcomes - origin
        shift = self.probabilities @ shifted
        centred = shifted - shift
        return _arm_moments(origin + shift, centred.T @ (centred * self.probabilities[:, None]))

    @cached_property
    def extremes(self) -> tuple[Range, Range]:
        ground, coarse = self.outcomes[self.probabilities > 0].T
        return (ground.min(), ground.max()), (coarse.min(), coarse.max())

    def sample(self, rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
        if self.weights is None:
            rows = rng.integers(len(self.outcomes), size=shape)
        elif len(self.outcomes) > 16:
            rows = rng.choice(len(self.outcomes), shape, p=self.probabilities)
        else:  # Comparing with every edge is several times as fast as a binary search.
            edges = self.weights.cumsum()
            above = np.less_equal.outer(edges[:-1] / edges[-1], rng.random(shape))
            rows = above.sum(axis=0, dtype=np.uint8).astype(np.intp)
        return self.outcomes[:, 0][rows], self.outcomes[:, 1][rows]


@dataclass(frozen=True, eq=False)
class PlainArm(Arm):
    """An arm of a classical bandit: finitely many ground scores, and no coarse ones.

    By default every pull is labelled. Where a coarse score is asked for, it is a constant.
    """

    outcomes: Floats
    weights: Floats | None = None
    _: KW_ONLY
    ground_fraction: Fraction = Fraction(1)

    @classmethod
    def bernoulli(cls, name: str, mean: float, *, ground_fraction: FractionLike = 1) -> Self:
        """Scores of 1 with probability `mean`, and otherwise 0."""
        if not 0 <= finite(f"Arm {name!r}: mean", mean) <= 1:
            raise InputError(f"Arm {name!r}: a Bernoulli mean lies from 0 to 1, not at {mean:g}.")
        outcomes, weights = np.array([0.0, 1.0]), np.array([1 - mean, mean])
        return cls(name, outcomes, weights, ground_fraction=exact_fraction(ground_fraction))

    def _check(self) -> None:
        self._set("outcomes", number_array("outcomes", self.outcomes, (None,), "a list of scores"))
        self._set("weights", _checked_weights(self.weights, len(self.outcomes)))

    @cached_property
    def as_pairs(self) -> FiniteArm:
        """The same scores, each beside one constant coarse score."""
        possible = self.outcomes if self.weights is None else self.outcomes[self.weights > 0]
        coarse = np.full_like(self.outcomes, possible.min())  # Inside any range that fits the arm.
        pairs = np.column_stack([self.outcomes, coarse])
        return FiniteArm(self.name, pairs, self.weights, ground_fraction=self.ground_fraction)

    @property
    def moments(self) -> ArmMoments:
        return self.as_pairs.moments

    @property
    def extremes(self) -> tuple[Range, Range]:
        return self.as_pairs.extremes

    def sample(self, rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
        return self.as_pairs.sample(rng, shape)


def _checked_weights(given: object, outcomes: int) -> Floats | None:
    if given is None:
        return None
    expected = f"{outcomes} numbers, one for each outcome"
    weights = number_array("weights", given, (outcomes,), expected)
    if weights.min() < 0 or not 0 < weights.sum() < math.inf:
        raise InputError("weights must not be negative, and one must be above 0.")
    return weights


@dataclass(frozen=True, eq=False)
class _SecondOrderArm(Arm):
    mean: Floats
    covariance: Floats

    def _check(self) -> None:
        self._set("mean", number_array("mean", self.mean, (2,), "two numbers, [ground, coarse]"))
        self._set("covariance", covariance_matrix(self.covariance))
        (ground, cross), (_, coarse) = self.covariance
        if abs(cross) > math.sqrt(ground) * math.sqrt(coarse) * (1 + 1e-9):  # Squares underflow.
            raise InputError(f"covariance {cross:g} gives a correlation outside [−1, 1].")


@dataclass(frozen=True, eq=False)
class MomentsArm(_SecondOrderArm):
    """An arm with only a mean and a covariance matrix: enough for bounds, not for simulation."""

    @cached_property
    def moments(self) -> ArmMoments:
        return _arm_moments(self.mean, self.covariance)

    @property
    def extremes(self) -> tuple[Range, Range]:
        ground, coarse = self.mean
        return (ground, ground), (coarse, coarse)

    def sample(self, rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
        raise InputError(
            f"Arm {self.name!r} has only moments, which serve for bounds. "
            "To simulate it, give it outcomes or a family."
        )


@dataclass(frozen=True, eq=False)
class ClippedGaussianArm(_SecondOrderArm):
    """An arm whose scores are a Gaussian pair with these parameters, then clipped to `clip`."""

    clip: Range

    def _check(self) -> None:
        super()._check()
        self._set("clip", ordered_pair("clip", self.clip))

    @cached_property
    def _factors(self) -> tuple[float, float, float]:
        """(s, t, u) with ground = mean + s X and coarse = mean + t X + u Y, for normal X and Y."""
        (ground, cross), (_, coarse) = self.covariance
        shared = cross / math.sqrt(ground) if ground else 0.0
        return math.sqrt(ground), shared, math.sqrt(max(coarse - shared**2, 0))

    @cached_property
    def moments(self) -> ArmMoments:
        s, t, u = self._factors
        ground, coarse = map(float, self.mean)
        scale = math.hypot(t, u)
        means = np.array([self._clipped_mean(ground, s), self._clipped_mean(coarse, scale)])
        # Given X the ground score is fixed, and the coarse score is a clipped Gaussian.
        g, c = (ground, s, 0.0, means[0]), (coarse, scale, 0.0, means[1])
        cross = self._mean_product(g, (coarse, t, u, means[1]))
        matrix = [[self._mean_product(g, g), cross], [cross, self._mean_product(c, c)]]
        return _arm_moments(means, np.array(matrix))

    def _clipped_mean(self, centre: float, sd: float) -> float:
        low, high = self.clip
        if sd == 0:
            return min(max(centre, low), high)

        def overshoot(z: float) -> float:  # E (X − z)₊ for a standard normal X
            return _density(z) - z * math.erfc(z / math.sqrt(2)) / 2

        return centre + sd * (overshoot((centre - low) / sd) - overshoot((high - centre) / sd))

    def _mean_product(self, *factors: tuple[float, float, float, float]) -> float:
        """E ∏ (E[clip(centre + slope X + noise Y) | X] − mean), by quadrature over X."""
        from scipy.integrate import quad

        def integrand(x: float) -> float:
            terms = (self._clipped_mean(c + b * x, noise) - mean for c, b, noise, mean in factors)
            return _density(x) * math.prod(terms)

        kinks = {(end - c) / b for c, b, _, _ in factors if b for end in self.clip}
        inside = [0.0, *(kink for kink in kinks if abs(kink) < 12)]
        size = math.prod(math.hypot(slope, noise) for _, slope, noise, _ in factors)
        error = 1e-13 * min(1e3 * size or 1, 1)  # Relative, where the scores are small.
        return float(quad(integrand, -12, 12, points=inside, epsabs=error, limit=200)[0])

    @property
    def extremes(self) -> tuple[Range, Range]:
        return self.clip, self.clip

    def sample(self, rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
        s, t, u = self._factors
        x, y = rng.standard_normal(shape), rng.standard_normal(shape)
        ground, coarse = self.mean[0] + s * x, self.mean[1] + t * x + u * y
        return ground.clip(*self.clip), coarse.clip(*self.clip)

    def sample_coarse(self, rng: np.random.Generator, shape: Shape) -> Floats:
        coarse: Floats = rng.standard_normal(shape)
        coarse *= math.sqrt(self.covariance[1, 1])
        coarse += self.mean[1]
        return coarse.clip(*self.clip, out=coarse)


def sd_ratio(moments: ArmMoments) -> float:
    """Ground over coarse standard deviation, or 0 if the coarse score is constant."""
    ground, coarse = moments.ground_variance, moments.coarse_variance
    if coarse <= 0:
        return 0.0
    ratio = ground / coarse
    return math.sqrt(ratio) if 0 < ratio < math.inf else math.sqrt(ground) / math.sqrt(coarse)


def _density(z: float) -> float:
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def _arm_moments(mean: Floats, covariance: Floats) -> ArmMoments:
    return ArmMoments(*map(float, (*mean, *np.diag(covariance), covariance[0, 1])))
