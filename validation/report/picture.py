"""The one picture of a decision. It is narrow enough to be read on a phone."""

import math
import textwrap
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cuinference.decisions.baseline import BaselineGate
from cuinference.decisions.means import ArmIntervals
from cuinference.decisions.ranking import Comparison
from cuinference.decisions.verdict import Question
from cuinference.display import number, plain_text
from cuinference.intervals.wording import percent
from cuinference.plotting import BLUE, GREY, RED, label
from validation.documents.model import Plot
from validation.report.opening import Decision

_WIDTH = 4.8
_MOST_ROWS = 15  # Which leave room for the rest of the opening on one page.
_LINE = 24  # Characters of a name.


def picture(decision: Decision) -> Plot:
    sure = f"with {percent(decision.confidence_level)} confidence"
    sure = "with no guarantee" if decision.guarantee == "none" else sure
    rows: float = len(decision.pairs if isinstance(decision, BaselineGate) else decision.arms)
    if isinstance(decision, Comparison):
        caption = (
            f"Each bar spans how far that option may be behind the best, {sure}. A bar that does "
            "not reach 0 rules its option out. In brackets is its estimated average score."
        )
        height = 1 + 0.6 * max(_wrapped(arm.name).count("\n") for arm in decision.arms)
        shown = min(len(decision.arms), int(_MOST_ROWS / height))
        caption += f" The leading {shown} of {rows:,} are shown." * (shown < rows)
        draw, rows = partial(_draw_shortfalls, decision, shown), shown * height
    elif isinstance(decision, BaselineGate):
        side = "left" if decision.lower_is_better else "right"
        caption = (
            f"Each option against {decision.baseline}, {sure}. The dot is the estimate. An option "
            f"passes if its whole bar is to the {side} of the dashed line."
        )
        draw = partial(_draw_against_baseline, decision)
    else:
        caption = f"The dot is the estimate. The bar spans where the true average lies, {sure}."
        draw = partial(_draw_levels, decision)

    def on_figure(figure: Figure) -> None:
        draw(figure.subplots())

    return Plot("decision", caption, on_figure, (_WIDTH, min(0.9 + 0.22 * rows, 9.0)))


def _draw_shortfalls(comparison: Comparison, most: int, axes: Axes) -> None:
    names = [arm.name for arm in comparison.arms]
    leads = Question(names, comparison.lower_is_better, 0).leads(comparison.pairs)
    choice = comparison.choice
    arms = sorted(comparison.arms, key=lambda arm: arm is not choice)[:most]
    kinds = {True: (BLUE, "may be best"), False: (GREY, "ruled out")}
    if len(comparison.best) == 1:
        kinds[True] = BLUE, "best"
    for place, arm in enumerate(arms):
        least = max(0, *(leads[other, arm.name] for other in names if other != arm.name))
        colour, _ = kinds[arm.name in comparison.best]
        style = "o" if arm.behind_at_most == 0 else "-"
        ends = least, arm.behind_at_most
        axes.plot(ends, [place] * 2, style, c=colour, lw=7, ms=7, solid_capstyle="butt")
    for may_be_best in dict.fromkeys(arm.name in comparison.best for arm in arms):
        colour, meaning = kinds[may_be_best]
        axes.plot([], "s", color=colour, markersize=7, label=meaning)
    axes.axvline(0, color="black", linewidth=0.6)
    if comparison.tolerance:
        axes.axvline(comparison.tolerance, color=RED, linestyle="--", label="close enough")
    scores = ("" if math.isnan(a.estimate) else f" ({number(a.estimate, 3)})" for a in arms)
    shown = [_wrapped(arm.name) + score for arm, score in zip(arms, scores, strict=True)]
    axes.set_yticks(range(len(arms)), shown)
    axes.set(xlabel="Behind the best option by", ylim=(len(arms) - 0.4, -0.6))
    axes.figure.legend(loc="outside upper right", ncols=3)


def _draw_against_baseline(gate: BaselineGate, axes: Axes) -> None:
    gate.draw(axes)
    axes.set_xlabel("Average score minus the baseline's")


def _draw_levels(intervals: ArmIntervals, axes: Axes) -> None:
    intervals.draw(axes)
    axes.set(xlabel="Average score", xlim=intervals.value_range)
    if len(intervals.arms) == 1:
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)


def _wrapped(name: str) -> str:
    """Whole, if it fits on three lines: names of models often differ only in the middle."""
    lines = textwrap.wrap(plain_text(name), _LINE, max_lines=3, placeholder="…")
    return "\n".join(map(label, lines))
