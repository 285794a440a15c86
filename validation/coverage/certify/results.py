"""What a certificate says, in numbers and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import TYPE_CHECKING

from cuinference.display import Brief, Cell, Measured, Result, Summary, listed
from validation.coverage.certify.bracket import Bracket
from validation.coverage.certify.calibrate import Cost
from validation.coverage.certify.calls import Caller
from validation.coverage.certify.counts import EVERY_ORDER_UP_TO
from validation.coverage.certify.ranges import Range
from validation.coverage.procedures import LEVEL_NAMES
from validation.coverage.results import COVERAGE
from validation.verdicts import Verdict

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Certificate:
    """The least coverage over one range, at one n, lies from `worst_low` to `worst_high`.

    `n` is a pair for two samples, and `at` is a pair where two parameters have a range. `level` is
    the one that the procedure was given. Only a calibration has a `cost`.
    """

    source: str
    estimand: str | float
    n: int | tuple[int, ...]
    level: float
    worst_low: float
    worst_high: float
    at: float | tuple[float, ...]
    verdict: Verdict
    exact: bool
    runs: int
    failure: str | None
    cost: Cost | None
    span: Range = field(repr=False)
    bracket: Bracket = field(repr=False, compare=False)

    @property
    def sizes(self) -> str:
        return listed(f"{n:,}" for n in (self.n if isinstance(self.n, tuple) else [self.n]))

    @property
    def place(self) -> str:
        free = self.span.free
        values = ", ".join(f"{self.bracket.at[axis]:.6g}" for axis in free)
        return f"({values})" if free[1:] else f"{self.span.names[free[0]]} = {values}"


def certificate_of(
    caller: Caller, target: float, level: float, bracket: Bracket, cost: Cost | None = None
) -> Certificate:
    span, verdict = caller.span, bracket.verdict(target)
    at = tuple(bracket.at[axis] for axis in span.free)
    return Certificate(
        source=span.text,
        estimand=span.estimand,
        n=caller.sizes if caller.sizes[1:] else caller.sizes[0],
        level=level,
        worst_low=bracket.low,
        worst_high=bracket.high,
        at=at if at[1:] else at[0],
        verdict=verdict,
        exact=not bracket.runs,
        runs=bracket.runs,
        failure=bracket.failure,
        cost=cost,
        span=span,
        bracket=bracket,
    )


@dataclass(frozen=True)
class Certification(Result):
    """One procedure's certificates. `error_rate` is the chance that any is wrong: 0 if exact."""

    procedure: str
    verdict: Verdict
    confidence_level: float
    nominal: float
    error_rate: float
    seed: int
    certificates: tuple[Certificate, ...]
    _takes_level: bool = field(default=True, repr=False)

    @property
    def worst(self) -> Certificate:
        """The one with the lowest floor, among those that undercover if any does."""
        return min(self.certificates, key=lambda c: (c.verdict != "undercovers", c.worst_low))

    def brief(self) -> Brief:
        worst, level = self.worst, f"{100 * self.nominal:.12g}%"
        name = self.procedure + ", asked for the level below," * bool(worst.cost)
        sizes = "at each n tried" if self.certificates[1:] else f"at n = {worst.sizes}"
        holds = "its intervals hold the truth"
        answer = {
            "covers": f"{name} covers over the whole range, {sizes}: {holds} at least {level} of "
            "the time.",
            "undercovers": f"{name} undercovers in part of the range: there {holds} less than "
            f"{level} of the time.",
            "inconclusive": f"It is undecided whether {name} covers over the whole range at "
            f"{level}.",
        }[self.verdict]
        answer += (
            f" Its least coverage lies in {self._ends(worst)}, on {worst.source} at n = "
            f"{worst.sizes}. The worst point found is {worst.place}."
        )
        terms = {
            "coverage": COVERAGE,
            "least coverage": "the lowest anywhere in the range. It lies between the two ends "
            "shown, which are called its bracket.",
        }
        return Brief([answer], list(self._next_steps()), terms)

    def _next_steps(self) -> Iterator[str]:
        if self.worst.failure and self.verdict != "covers":
            yield f"Mend its failures, which count as misses. The first: {self.worst.failure}."
        elif self.verdict == "undercovers" and not self._takes_level:
            yield (
                "Widen the interval. Or let it take its level, as a parameter named one of "
                f"{', '.join(LEVEL_NAMES)}: --calibrate can then look for one at which it covers."
            )
        elif self.verdict == "undercovers" and not self.worst.cost:
            yield "--calibrate looks for a level to ask it for, at which it does cover."
        elif self.verdict == "undercovers":
            yield "No level tried was enough, so change the interval or narrow the range."
        elif self.verdict == "covers":
            at = f"Ask it for the level {self.worst.level:.14g} at n = {self.worst.sizes}. "
            yield at * bool(self.worst.cost) + "Certify any other sample size that you will use."
        if any(c.verdict == "inconclusive" and not c.exact for c in self.certificates):
            yield (
                "Simulation cannot certify a coverage that only just meets the demand. Demand less "
                "with at_least (--at-least), or raise max_runs (--max-runs)."
            )

    def summary(self) -> Summary:
        return Summary(
            f"Least coverage of {self.procedure} against {100 * self.nominal:.12g}%"
            f"{', once calibrated' * bool(self.worst.cost)}: {self.verdict}",
            ["data", "n", "least coverage", "at", "verdict"],
            [[c.source, c.sizes, self._ends(c), c.place, c.verdict] for c in self.certificates],
            list(self._notes()),
        )

    def summaries(self) -> Sequence[Summary]:
        return [self.summary(), *([self._calibration()] if self.worst.cost else [])]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.json_normalize(self.to_dict()["certificates"])

    def plot(self) -> "Figure":
        """The floor on coverage across the range of the worst certificate, and any others' by n."""
        from cuinference.plotting import styled_figure
        from validation.coverage.certify.plots import draw_certificates

        with styled_figure((9.0 if self.certificates[1:] else 6.5, 4.2)) as figure:
            draw_certificates(figure, self)
        return figure

    def _ends(self, certificate: Certificate) -> str:
        """Rounded outward, with digits enough that they still show the verdict."""
        target = Decimal(repr(self.nominal))
        ends = [Decimal(repr(end)) for end in (certificate.worst_low, certificate.worst_high)]
        for digits in range(6 if certificate.exact else 4, 20):
            low = ends[0].quantize(Decimal(10) ** -digits, ROUND_FLOOR)
            high = ends[1].quantize(Decimal(10) ** -digits, ROUND_CEILING)
            if (low >= target, high < target) == (ends[0] >= target, ends[1] < target):
                break
        return f"[{low:f}, {high:f}]"

    def _notes(self) -> Iterator[str]:
        exact = [c for c in self.certificates if c.exact]
        simulated = [c for c in self.certificates if not c.exact]
        for source, each in {c.source: c for c in self.certificates}.items():
            yield f"{source} is {_spelled(each.span)}."
        yield "A row holds for its own n and family, and says nothing of any other."
        if exact:
            yield (
                "On 0/1 data the bracket is exact, with no Monte Carlo error and no tolerance. The "
                "least coverage may be only a limit, just beside the point shown."
            )
            yield (
                "It is for the intervals on sorted scores. The other orders that were tried gave "
                f"the same ones. Beyond {EVERY_ORDER_UP_TO} scores not all are tried, and the rest "
                "are taken to agree."
            )
        if simulated:
            yield (
                f"From {sum(c.runs for c in simulated):,} runs with seed {self.seed}, and the tilt "
                "bound between the points simulated. The chance that any bracket or verdict is "
                f"wrong is at most {self.error_rate:g}. There is no tolerance."
            )
        if any(c.span.family == "bernoulli" for c in simulated):
            yield "It is random or depends on the order of the scores, so 0/1 data were simulated."
        if failure := next((c.failure for c in self.certificates if c.failure), None):
            yield f"Failures count as misses. The first: {failure}."

    def _calibration(self) -> Summary:
        rows: list[list[Cell]] = []
        for c in self.certificates:
            assert c.cost is not None
            ratio, error = c.cost.width_ratio, c.cost.width_ratio_error
            shown = Measured(ratio, error) if error > 1e-9 else ratio
            level = f"{c.level:.14g}" + ("" if c.verdict == "covers" else ", not certified")
            rows.append([c.source, c.sizes, level, c.cost.width, shown])
        return Summary(
            "The level to ask it for",
            ["data", "n", "level", "mean width", f"against level {self.confidence_level:.14g}"],
            rows,
            [
                "The certificate above is for this very level. Coverage need not rise with the "
                "level, so a higher one may fail and a lower one may do. Where no level was "
                "certified, the last one tried is shown.",
                "Widths are averaged over evenly spaced points of the range."
                + " ± is a standard error." * any(isinstance(row[-1], Measured) for row in rows),
            ],
        )


def _spelled(span: Range) -> str:
    sides = listed(
        f"every {name} from {low:.15g} to {high:.15g}" if low < high else f"{name} = {low:.15g}"
        for name, low, high in zip(span.names, span.low, span.high, strict=True)
    )
    data = (
        "two independent samples of 0s and 1s"
        if span.samples == 2
        else f"independent scores from the {span.family} family"
    )
    truth = f"the {span.estimand}" if isinstance(span.estimand, str) else f"{span.estimand:.15g}"
    return f"{data}, with {sides}. The truth is {truth}"
