"""An interval and its guarantee in plain words, alike for every result that has one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, Protocol

from cuinference.cautions import Caution
from cuinference.display import Brief, Cell, Summary, Text
from cuinference.kinds import Alternative, Guarantee

NO_GUARANTEE = "No guarantee: see the warning. "
_WORTH = "judge's worth"
_HEADINGS: dict[Text, str] = {
    "name": "arm",
    "n_ground": "labels",
    "n_coarse_only": "judged only",
    "coarse-only rows": "judged only",
    "extra_labels": _WORTH,
    "worth in extra labels": _WORTH,
}
_GUARANTEES: dict[Guarantee, str] = {
    "finite-sample": "guaranteed for one look at the data",
    "anytime": "guaranteed however often you look",
    "asymptotic": "approximate",
    "none": "no guarantee",
}


class Guaranteed(Protocol):
    """What a result must tell of its guarantee."""

    @property
    def guarantee(self) -> Guarantee: ...
    @property
    def confidence_level(self) -> float: ...
    @property
    def method(self) -> str: ...
    @property
    def range_assumed(self) -> bool: ...
    @property
    def warnings(self) -> Sequence[Caution]: ...


def percent(level: float) -> str:
    return f"{100 * level:.10g}%"


def rounded_up(value: float, digits: int = 3) -> str:
    return _rounded(value, ROUND_CEILING, digits)


def rounded_down(value: float, digits: int = 3) -> str:
    return _rounded(value, ROUND_FLOOR, digits)


def _rounded(value: float, way: str, digits: int) -> str:
    return f"{float(Context(digits, way).create_decimal(str(value))):z,.15g}"


def extent(low: float, high: float, alternative: Alternative) -> str:
    """Rounded outward, and with the digits that a narrow interval far from 0 needs."""
    ratio = max(abs(low), abs(high)) / (high - low) if 0 < high - low < math.inf else 1.0
    digits = min(max(3, 2 + math.ceil(math.log10(ratio))), 15)
    least, most = rounded_down(low, digits), rounded_up(high, digits)
    one_sided = {"greater": f"at least {least}", "less": f"at most {most}"}
    return one_sided.get(alternative, f"between {least} and {most}")


def answer(result: Guaranteed, claim: str, *more: str | None, each: bool = False) -> list[str]:
    """The claim with the confidence that it has, any further sentences, and the warnings."""
    level = "roughly " * (result.guarantee == "asymptotic") + percent(result.confidence_level)
    lead = f"{claim}, {'each ' * each}with {level} confidence."
    return paragraphs(result, f"{claim}." if result.guarantee == "none" else lead, *more)


def paragraphs(result: Guaranteed, lead: str, *more: str | None) -> list[str]:
    rest = " ".join(filter(None, more))
    lead = NO_GUARANTEE * (result.guarantee == "none") + lead
    return [lead, *map(str, result.warnings), *filter(None, [rest])]


def title(subject: str, intervals: str, result: Guaranteed) -> str:
    """`intervals` has a place for the confidence level."""
    guess = ", if no score can lie outside 0 to 1"
    guess *= result.range_assumed and result.guarantee != "none"
    level = percent(result.confidence_level)
    return f"{subject}: {intervals.format(level)} ({_GUARANTEES[result.guarantee]}{guess})"


def terms(result: Guaranteed, judged: bool, worth: bool = False) -> dict[str, Text]:
    found: dict[str, Text] = {"label": "a trusted score, from the ground column."}
    if judged:
        found["judge"] = "the source of the cheap scores, in the coarse column. It may be biased."
    if worth:
        found["judged only"] = "items that have the judge's score and no label."
        found[_WORTH] = "about how many more labels would give this precision with no judge."
    method = f"The method is {result.method}."
    if result.guarantee == "asymptotic":
        found["approximate"] = f"wrong more often than stated, above all with few labels. {method}"
    elif result.guarantee != "none":
        found["guaranteed"] = f"true for any number of labels, if the notes hold. {method}"
    return found


def worded(summary: Summary, brief: Brief, hide: Sequence[str] = ()) -> Summary:
    """The table as people read it: headings in words, no empty column, and nothing said twice."""
    columns = {
        index: _HEADINGS.get(summary.columns[index], summary.columns[index])
        for index, cells in enumerate(zip(*summary.rows, strict=True))
        if summary.columns[index] not in hide
        and not all(c is None or (isinstance(c, float) and math.isnan(c)) for c in cells)
    }
    shown: dict[Text, Callable[[Any], Cell]] = {_WORTH: _worth}
    return replace(
        summary,
        columns=list(columns.values()),
        rows=[
            [shown[word](row[i]) if word in shown else row[i] for i, word in columns.items()]
            for row in summary.rows
        ],
        notes=[note for note in summary.notes if note not in (*brief.answer, *brief.next_steps)],
    )


def _worth(labels: int | None) -> Cell:
    return "none" if labels is not None and labels <= 0 else labels
