"""The results of `interval`: each arm's mean with its interval, or with a gate's verdict."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cuinference.cautions import Caution
from cuinference.decisions.gated import gate_answer, gate_steps
from cuinference.decisions.groups import cell_name
from cuinference.decisions.premises import NO_ARM
from cuinference.decisions.progress import Steps
from cuinference.decisions.views import Drawable, promise, size_for_rows, without_blank_groups
from cuinference.display import Brief, Summary, Text, listed, number
from cuinference.intervals import wording
from cuinference.kinds import Alternative, Guarantee, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SAID_IN_WORDS = 3


@dataclass(frozen=True)
class ArmInterval:
    """`estimate` is NaN with no labels. `extra_labels` is the coarse scores' worth in labels."""

    name: str
    estimate: float
    low: float
    high: float
    n_ground: int
    n_coarse_only: int
    extra_labels: float | None
    group: str | None = None


@dataclass(frozen=True)
class ArmIntervals(Drawable):
    """Each interval has the confidence level by itself. With groups, they all have it at once."""

    arms: tuple[ArmInterval, ...]
    guarantee: Guarantee
    method: str
    confidence_level: float
    alternative: Alternative
    value_range: tuple[float, float]
    seed: int
    notes: tuple[str, ...]
    warnings: tuple[Caution, ...] = ()
    range_assumed: bool = False
    advice: Steps = field(default=(), repr=False)

    def brief(self) -> Brief:
        steps = [*self.advice, "To test against a bar, add --above X or --below X."]
        if len({arm.name for arm in self.arms}) > 1:
            steps.append("To see which arm is best, use `cuinference compare`: it is sharper.")
        if self.guarantee == "none":
            steps = ["Do as the warning says, and run this again."]
        return Brief(self._answer(), steps, self._terms())

    def _answer(self) -> list[str]:
        rows = list(zip(self._names(), self.arms, strict=True))
        known = sorted((arm.estimate, name) for name, arm in rows if arm.n_ground)
        if len(rows) > _SAID_IN_WORDS and known:
            least, most = (f"{number(x, 3)} for {name}" for x, name in (known[0], known[-1]))
            lead = f"The mean scores are estimated at between {least} and {most}."
            return wording.paragraphs(self, lead)
        extents = (
            wording.extent(arm.low, arm.high, self.alternative) + f" for {name}" * (name != NO_ARM)
            for name, arm in rows
        )
        each = len(rows) > 1 and self.arms[0].group is None
        return wording.answer(self, f"The mean score is {listed(extents)}", each=each)

    def _names(self) -> list[str]:
        alone = len({arm.name for arm in self.arms}) == 1
        return [cell_name(arm.name, arm.group, alone=alone) for arm in self.arms]

    def _terms(self) -> dict[str, Text]:
        judged = any(arm.n_coarse_only for arm in self.arms)
        return wording.terms(self, judged, any(a.extra_labels is not None for a in self.arms))

    def summary(self) -> Summary:
        jointly = "s that all hold at once" * (self.arms[0].group is not None)
        return self._table(wording.title("Each arm's mean", "{} interval" + jointly, self))

    def _table(self, title: str, *more: str) -> Summary:
        columns = ["name", "group", "estimate", "low", "high", "n_ground", "n_coarse_only"]
        rows = [
            [*(getattr(arm, c) for c in columns), _worth(arm), *(getattr(arm, c) for c in more)]
            for arm in self.arms
        ]
        table = Summary(title, [*columns, "extra_labels", *more], rows, self.notes)
        return without_blank_groups(table)

    def plot_size(self) -> tuple[float, float]:
        return size_for_rows(len(self.arms))

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import Row, draw_intervals

        rows = [
            Row(name, a.estimate, a.low, a.high, a.n_ground > 0)
            for name, a in zip(self._names(), self.arms, strict=True)
        ]
        draw_intervals(axes, rows, promise(self.confidence_level, self.guarantee))


@dataclass(frozen=True, kw_only=True)
class GatedInterval(ArmInterval):
    """`low` and `high` are each a one-sided bound."""

    verdict: Verdict


@dataclass(frozen=True, kw_only=True)
class ThresholdGate(ArmIntervals):
    """`verdict` is wrong with probability at most 1 − `confidence_level`.

    "pass" says that every arm's mean, in every group, is strictly within the limits, and "fail"
    that some mean is not. Each end in `arms` holds with probability `bound_level`.
    """

    arms: tuple[GatedInterval, ...]
    verdict: Verdict
    above: float | None
    below: float | None
    bound_level: float
    in_doubt: tuple[str, ...] = field(repr=False)

    def brief(self) -> Brief:
        good = f"{' and '.join(self._limits('above', 'below'))} on average"
        bad = f"{' or '.join(self._limits('below', 'above'))} on average"
        rows = {name: arm.verdict for name, arm in zip(self._names(), self.arms, strict=True)}
        return Brief(
            gate_answer(self, rows, good, bad), gate_steps(self, self.advice), self._terms()
        )

    def _limits(self, first: str, second: str) -> list[str]:
        limits = (first, self.above), (second, self.below)
        return [f"{word} {number(limit, 10)}" for word, limit in limits if limit is not None]

    def summary(self) -> Summary:
        rule = " and ".join(self._limits("low is above", "high is below"))
        title = wording.title(f"Each arm's mean, which passes if {rule}", "a gate at {}", self)
        return self._table(title, "verdict")

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import Row, draw_gate

        rows = [
            Row(name, a.estimate, a.low, a.high, a.verdict != "undecided")
            for name, a in zip(self._names(), self.arms, strict=True)
        ]
        limits = [limit for limit in (self.above, self.below) if limit is not None]
        what = f"Mean ground score: a gate at {promise(self.confidence_level, self.guarantee)}"
        draw_gate(axes, rows, [arm.verdict for arm in self.arms], limits, what)


def _worth(arm: ArmInterval) -> int | None:
    return None if arm.extra_labels is None else round(arm.extra_labels)
