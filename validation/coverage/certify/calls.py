"""Calling a procedure on samples, with nothing that would tell it the parameter."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cuinference.display import counted
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Floats
from validation.coverage.certify.laws import LAWS
from validation.coverage.certify.ranges import Range
from validation.coverage.procedures import (
    AnswerError,
    Procedure,
    contained,
    describe_error,
    random_state,
    read_answer,
)

SCORES_IN_A_BATCH = 2**17
_ALLOWANCE = 16 * float(np.finfo(float).eps)
_PROBES = 7


@dataclass(frozen=True)
class Intervals:
    """Closed intervals, one for each run. A failure has both ends at +∞, and so misses."""

    low: Floats
    high: Floats
    failure: str | None = None
    drew_randomly: bool = False

    @property
    def widths(self) -> Floats:
        """NaN for a failure."""
        return np.where(self.low < np.inf, self.high, np.nan) - self.low

    def miss(self, least: Any, greatest: Any) -> Booleans:
        """Which lie wholly above `least`, or wholly below `greatest`."""
        return np.asarray((self.low > least) | (self.high < greatest))

    def agree(self, low: Floats, high: Floats, largest_score: float) -> bool:
        """Whether these ends differ by no more than another order of summing would bring.

        An end near 0 may be what is left of numbers as large as the other end. But that one may
        stand for infinity, so it counts for no more than the largest score.
        """
        ends = np.stack([self.low, self.high])
        size = np.maximum(np.abs(ends), np.minimum(np.abs(ends[::-1]), largest_score))
        slack = 1e-11 * np.where(np.isfinite(ends), size, 0)
        return bool(np.isclose(ends, [low, high], rtol=0, atol=slack).all())


@dataclass(frozen=True)
class Caller:
    """A procedure at one level, on samples of these sizes from somewhere in a range."""

    procedure: Procedure
    span: Range
    sizes: tuple[int, ...]
    level: float
    value_range: tuple[float, float] | None
    integers: bool = False

    @property
    def batch(self) -> int:
        return max(1, SCORES_IN_A_BATCH // sum(self.sizes))

    def __call__(self, samples: Sequence[Floats], rng: np.random.Generator) -> Intervals:
        """Each of the samples has a run in each row."""
        found = self._intervals(samples, rng)
        if self.procedure.vectorized:
            row = rng.integers(len(found.low), size=1)
            alone = [sample[row] for sample in samples]
            again = self._intervals(alone, rng)
            same = again.agree(found.low[row], found.high[row], _largest(alone))
            if found.drew_randomly or not same:
                raise InputError(
                    f"{self.procedure.name} is random or mixes the rows of a batch, so its runs "
                    "may not be independent. Give it one sample at a time: leave out `vectorized`."
                )
        return found

    def _intervals(self, samples: Sequence[Floats], rng: np.random.Generator) -> Intervals:
        runs = len(samples[0])
        errors: dict[int, str] = {}
        ends = np.full((2, runs), np.nan)
        keywords = self.procedure.keywords(self.level, rng=rng, value_range=self.value_range)
        kind = np.int64 if self.integers else float

        def record(pick: int | slice, run: int = 0) -> bool:
            try:
                arrays = [sample[pick].astype(kind) for sample in samples]
                low, high, _ = read_answer(self.procedure.function(*arrays, **keywords))
                if low.shape != high.shape:  # One end may be a constant, such as infinity.
                    low, high = np.broadcast_arrays(low, high)
                if low.shape not in (arrays[0].shape[:-1], (*arrays[0].shape[:-1], 1)):
                    raise AnswerError(f"it returned ends of shape {low.shape}, not one a sample")
                ends[0, pick], ends[1, pick] = low.squeeze(), high.squeeze()
            except (Exception, SystemExit) as error:
                if not errors:
                    errors[run] = describe_error(error).rstrip(".")
                return False
            return True

        with contained(rng):
            before = random_state(rng)
            if not self.procedure.vectorized:
                for run in range(runs):
                    record(run, run)
            elif not record(slice(None)):  # One bad sample must not count against its batch.
                errors.clear()
                for run in range(runs):
                    record(slice(run, run + 1), run)
            drew_randomly = random_state(rng) != before
        failed, failure = ~(ends[0] <= ends[1]), None
        if failed.any():
            run = next(iter(errors), int(failed.argmax()))
            silent = "an end was NaN" if np.isnan(ends[:, run]).any() else "low was above high"
            on = " and ".join(self._in_words(sample[run]) for sample in samples)
            failure = f"{errors.get(run, silent)}, on {on}"
        size = np.where(np.isfinite(ends), np.abs(ends), 0)
        spare = _ALLOWANCE * np.maximum(size, LAWS[self.span.family].bounded)
        low, high = np.where(failed, np.inf, [ends[0] - spare[0], ends[1] + spare[1]])
        return Intervals(low, high, failure, drew_randomly)

    def _in_words(self, sample: Floats) -> str:
        scores = counted(len(sample), "score")
        if self.span.family == "bernoulli":
            return f"{counted(int(sample.sum()), 'one')} among {scores}"
        return (
            f"{scores} from {sample.min():.6g} to {sample.max():.6g}, of mean {sample.mean():.6g}"
        )


def _largest(samples: Sequence[Floats]) -> float:
    return max(float(np.abs(sample).max()) for sample in samples)


def prepare(
    procedure: Procedure,
    span: Range,
    sizes: tuple[int, ...],
    level: float,
    value_range: tuple[float, float] | None,
) -> Caller:
    """Try the procedure in the middle of the range, to learn how to call it or to refuse it."""
    if "covariance" in procedure.asks_for:
        raise InputError(
            f"{procedure.name} asks for the true covariance, which would tell it the parameter. "
            "Certify a procedure that does without."
        )
    if procedure.arrays != span.samples:
        wanted = "two arrays of 0s and 1s" if span.samples == 2 else "one array of scores"
        raise InputError(
            f"On {span.text} a procedure takes {wanted}, and {procedure.name} takes "
            f"{procedure.arrays}. Wrap it, as in `def wrapped(x): return f(x.sum(), len(x))`. "
            "Two samples are written bernoulli:0..1,0..1."
        )
    rng = np.random.default_rng(0)
    middles = ((np.array(span.low) + span.high) / 2).reshape(span.samples, -1)
    sources = [span.source(tuple(middle)) for middle in middles]
    runs = _PROBES + (_PROBES in sizes)  # So that no shape can be taken for another.
    samples = [s.draw(rng, (runs, n))[0] for s, n in zip(sources, sizes, strict=True)]
    caller = Caller(procedure, span, sizes, level, value_range or sources[0].value_range)
    # Some functions, such as SciPy's binomtest, refuse a count that is a float.
    for integers in dict.fromkeys([False, LAWS[span.family].discrete]):
        caller = dataclasses.replace(caller, integers=integers)
        found, again = (caller(samples, np.random.default_rng(0)) for _ in range(2))
        if not found.agree(again.low, again.high, _largest(samples)):
            raise InputError(
                f"{procedure.name} remembers earlier calls or has a generator of its own, so its "
                "runs may not be independent. Let it draw from a parameter named `rng`."
            )
        if (found.low < np.inf).any():
            return caller
    raise InputError(f"{procedure.name} gives no interval on {span.text}: {found.failure}.")
