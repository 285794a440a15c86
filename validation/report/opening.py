"""The decision on a table, for a reader who knows no statistics."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

from cuinference.decisions.baseline import BaselineGate
from cuinference.decisions.decision_plan import DecisionPlan
from cuinference.decisions.means import ArmIntervals
from cuinference.decisions.pairs import MAX_COMPARED_ARMS
from cuinference.decisions.ranking import Comparison
from cuinference.display import counted, listed, number, plain_text
from cuinference.intervals.wording import extent, percent, rounded_up
from cuinference.tables.scores import ScoreTable

Decision: TypeAlias = Comparison | BaselineGate | ArmIntervals

_MOST_NAMED = 4
_NO_DECISION = (
    "No decision can be drawn from this table: its data contradict what the method assumes."
)
_NOTHING_COVERED = "No guarantee covers any figure on this table."
_CLOSE = (
    "Part of this is a close call. The method uses a random shuffle, and another could give "
    "another verdict. The confidence stated holds for the first one tried, so do not try others."
)


def answer(decision: Decision) -> list[str]:
    """Paragraphs, of which the first can stand alone."""
    if decision.guarantee == "none":
        return [_NO_DECISION, *map(str, decision.warnings), _NOTHING_COVERED]
    warnings = [_CLOSE if c.kind == "close-verdict" else str(c) for c in decision.warnings]
    if isinstance(decision, BaselineGate):
        first, *rest = map(plain_text, replace(decision, warnings=()).brief().answer)
    else:
        first, *rest = _choice(decision) if isinstance(decision, Comparison) else _level(decision)
    rest += ["All this assumes that no score can lie outside 0 to 1."] * decision.range_assumed
    return [first, *warnings, *filter(None, [" ".join(rest)])]


def _choice(comparison: Comparison) -> Iterator[str]:
    name, best, sure = _quoted(comparison.choice.name), comparison.best, _sure(comparison)
    top = "lowest" if comparison.lower_is_better else "highest"
    low, high = comparison.value_range
    options = f"the {len(comparison.arms):,} options"
    if len(best) == 1:
        yield f"Choose {name}. {sure}, it has the {top} average score of {options}."
    elif comparison.settled:
        yield (
            f"Choose {name}. {sure}, its average score is within {number(comparison.tolerance)} of "
            f"the best of {options}, which is close enough."
        )
    elif comparison.choice.behind_at_most > (high - low) / 2:
        yield "There are too few trusted scores to choose an option."
    else:
        loss = rounded_up(comparison.choice.behind_at_most)
        yield (
            f"The data do not yet show which option is best. If you must choose now, take {name}. "
            f"{sure}, its average score is within {loss} of the best."
        )
    way = "lower" if comparison.lower_is_better else "higher"
    yield f"The scale is {low:g} to {high:g}, and {way} is better."
    out = [_quoted(arm.name) for arm in comparison.arms if arm.name not in best]
    if not out:
        yield "No option is ruled out."
    elif max(len(best), len(out)) > _MOST_NAMED and len(best) > 1:
        yield f"Any of {len(best):,} options may be the best, and the rest are ruled out."
    elif len(best) > 1:
        yield f"Any of {listed(map(_quoted, best))} may be the best. Ruled out: {listed(out)}."


def _level(intervals: ArmIntervals) -> Iterator[str]:
    arm, *others = intervals.arms
    if others:
        yield (
            f"No option is singled out: the table has {len(intervals.arms):,}, and at most "
            f"{MAX_COMPARED_ARMS:,} can be compared. Each one's average score is given below."
        )
    else:
        yield (
            f"The average score is about {number(arm.estimate, 3)}. {_sure(intervals)}, it is "
            f"{extent(arm.low, arm.high, 'two-sided')}."
        )
    yield "The scale is {:g} to {:g}.".format(*intervals.value_range)


def _quoted(name: str) -> str:
    """A name may be an ordinary word, such as large."""
    return f"“{name}”"


def _sure(decision: Decision) -> str:
    return f"With {percent(decision.confidence_level)} confidence"


def is_open(decision: Decision) -> bool:
    """Whether more labels would help. They cannot mend a premise that fails."""
    if decision.guarantee == "none":
        return False
    if isinstance(decision, BaselineGate):
        return decision.verdict == "undecided"
    return not (isinstance(decision, Comparison) and decision.settled)


def next_step(decision: Decision, forecast: DecisionPlan | None) -> str:
    if decision.guarantee == "none":
        return "Do as the warning says, and make this report again."
    if not is_open(decision):
        return "This decision needs no more scores."
    if isinstance(decision, ArmIntervals):
        return "If that range is too wide for your purpose, get trusted scores for more items."
    step = (
        "To settle it, get trusted scores for more items, or agree on "
        f"{'a larger' if decision.tolerance else 'a'} shortfall that is too small to matter."
    )
    if forecast and forecast.more_labels > 0:
        step += (
            f" As a rough forecast, {forecast.more_labels:,} more for each option would settle it "
            f"at least {percent(forecast.chance)} of the time."
        )
    return step


def extent_of_data(table: ScoreTable) -> str:
    """What the table holds, as a subtitle."""

    def spread(counts: list[int]) -> str:
        return " to ".join(f"{n:,}" for n in sorted({min(counts), max(counts)}))

    items = spread([len(arm.scored().ground) for arm in table.arms])
    labels = spread([int(arm.labelled.sum()) for arm in table.arms])
    who = f"{counted(len(table.arms), 'option')}, each with " * (len(table.arms) > 1)
    trusted = "all" if all(arm.scored().labelled.all() for arm in table.arms) else labels
    return f"{who}{items} scored {_units(table)}, {trusted} of them with a trusted score"


def assumptions(table: ScoreTable, decision: Decision) -> Iterator[str]:
    units = _units(table)
    yield (
        f"The {units} are a random sample of the cases that matter to you, and are unrelated to "
        "each other. The result says nothing of other kinds of case."
    )
    taken = f" They were taken from {_quoted(table.truth)}." if table.truth else ""
    yield f"The trusted scores, called labels or ground scores, measure what you care about.{taken}"
    if not all(arm.labelled.all() for arm in table.arms):
        judged = any((arm.judged & ~arm.labelled).any() for arm in table.arms)
        yield f"The {units} that got a trusted score were picked at random." + judged * (
            " The cheap scores, from a judge, may be biased: the method corrects for that."
        )
    guess = " That is a guess, since every trusted score is 0 or 1." * decision.range_assumed
    yield "No score can lie outside {:g} to {:g}.".format(*decision.value_range) + guess
    if decision.guarantee == "none":
        return
    yield (
        "The order of scoring was fixed beforehand. You may then stop whenever you like."
        if decision.guarantee == "anytime"
        else "The number of trusted scores was fixed before anyone saw the result."
    )
    yield (
        f"{percent(decision.confidence_level)} confidence means that, if all this holds, the "
        f"method misleads on at most {percent(1 - decision.confidence_level)} of such samples."
    )


def _units(table: ScoreTable) -> str:
    return "items" if table.arms[0].sizes is None else "clusters of items"
