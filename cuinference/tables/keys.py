"""Whether the columns in use really tell the rows apart. These are heuristics.

Rows that share an arm and an item are averaged, which is right for raters and runs, and wrong for
systems, and for subtasks that each number their items anew. Raters and subtasks can fall in the
very same pattern, so a column's heading counts too.
"""

import functools
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.kinds import Integers
from cuinference.tables.glimpses import SHOWN, as_text
from cuinference.tables.offers import Options, offer
from cuinference.tables.sheet import Sheet

_REMARKS = re.compile(
    r"\b(comment|note|remark|reason|reasoning|rationale|explanation|feedback|justification"
    r"|time|timestamp|date|datetime|created|updated|submitted|at)s?\b"
)
_REPEATERS = re.compile(
    r"\b(rater|annotator|annotation|judge|reviewer|labell?er|worker|grader|coder|evaluator|assessor"
    r"|marker|expert|human|user|participant|person|by|who|run|seed|trial|rep|repeat|repetition"
    r"|replicate|replication|epoch|sample|attempt|try|round|pass|iteration|generation|rollout"
    r"|draw|session|assignment)s?\b"
)
_OUTCOMES = re.compile(
    r"\b(score|rating|label|verdict|grade|confidence|answer|response|output|completion|prediction"
    r"|latency|duration|token|cost|ground|coarse)s?\b"
)
_PARTS = re.compile(
    r"\b((sub ?)?task|subject|data ?set|benchmark|suite|subset|split|domain|topic|language|doc"
    r"|document)s?( (name|id))?$"
)
_NAMERS = re.compile(r"\b(model|system|prompt|rater|annotator)s?\b")
_MOMENT = r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{2,4}.*|\d\d?:\d\d.*|1\d{9}(?:\d{3})?(?:\.\d+)?"


def refuse_merged_rows(
    sheet: Sheet,
    keys: pd.DataFrame,
    names: Mapping[str, Sequence[str]],
    unused: Sequence[int],
    *,
    arms: bool,
) -> None:
    """Stop if rows that agree in `keys` are different things. `unused` are places of columns."""
    groups = functools.reduce(_within, (pd.factorize(keys[key])[0] for key in keys))
    repeated = np.bincount(groups)[groups] > 1
    if not repeated.any():
        return
    _refuse_rounded_ids(sheet.without(~repeated), names["item"])
    words = {place: _words(sheet.headings[place]) for place in unused}
    unexplained = groups
    for place in (place for place in unused if arms and _REPEATERS.search(words[place])):
        codes, distinct = pd.factorize(sheet.glimpse(place))
        if len(distinct) < len(codes):  # A number of each row's own explains nothing.
            unexplained = _within(unexplained, codes)
    suspects = []
    for place in unused:
        is_part = bool(_PARTS.search(words[place])) or sheet.headings[place] in sheet.files
        is_repeat = _REPEATERS.search(words[place]) or _OUTCOMES.search(words[place])
        if not is_part and (_REMARKS.search(words[place]) or (arms and is_repeat)):
            continue
        if arms and not is_part and unexplained.max() + 1 == len(unexplained):
            continue
        texts = sheet.glimpse(place)
        codes, distinct = pd.factorize(texts)
        fit = 0.0 if arms else _fit_as_arms(groups[repeated], codes[repeated])
        if is_part and _varies(groups, codes, texts):
            suspects.append((2 + fit, place))
        elif fit or (
            not is_repeat
            and _splits_evenly(unexplained, codes)
            and not distinct.str.fullmatch(_MOMENT + "|").any()
        ):
            suspects.append((fit, place))
    if suspects:
        best = [place for fit, place in suspects if fit == max(suspects)[0]]
        place = min(best, key=lambda p: (not _NAMERS.search(words[p]), _is_long(sheet, p)))
        raise _merged(sheet, groups, place, names, arms=arms)


def _is_long(sheet: Sheet, place: int) -> bool:
    """Whether the column's cells may have been cut, so that they cannot be quoted whole."""
    return bool(sheet.glimpse(place).str.len().max() > SHOWN)


def _words(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return re.sub(r"[\W\d_]+", " ", spaced).strip().casefold()


def _within(groups: Integers, codes: Integers) -> Integers:
    """The groups, split further by a column's values."""
    finer: Integers = pd.factorize(groups * (codes.max(initial=0) + 1) + codes)[0]
    return finer


def _values_in_each(groups: Integers, codes: Integers) -> Integers:
    """For each row, how many values its group has."""
    _, firsts = np.unique(_within(groups, codes), return_index=True)
    return np.bincount(groups[firsts])[groups]


def _fit_as_arms(groups: Integers, codes: Integers) -> float:
    """Systems differ within nine in ten repeated items, and are about as few as an item's rows.

    The fit is then the share of them that an item has, and otherwise 0.
    """
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    within, distinct = _values_in_each(groups, codes)[firsts], len(np.unique(codes))
    fits = (within > 1).mean() >= 0.9 and distinct <= 2 * sizes.max()
    return float(fits * within.mean() / distinct)


def _varies(groups: Integers, codes: Integers, texts: "pd.Series[str]") -> bool:
    """Whether an item has two values, of a column that does not just number the rows."""
    filled = (texts != "").to_numpy(dtype=bool)
    numbers_rows = codes.max() + 1 == len(codes) > 2 * np.bincount(groups).max()
    if numbers_rows or not filled.any():
        return False
    return bool((_values_in_each(groups[filled], codes[filled]) > 1).any())


def _splits_evenly(groups: Integers, codes: Integers) -> bool:
    """Whether a few values each take equally many of an item's rows, as subtasks do.

    The longest subtask has ids of its own, so items with a single share of rows are left aside.
    """
    if codes.max() + 1 > min(2 * np.bincount(groups).max(), len(codes) - 1):
        return False
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    if (values := _values_in_each(groups, codes)).max() == 1:
        return False
    cells = _within(groups, codes)
    shares = np.bincount(cells)[cells][values > 1]
    share = np.bincount(shares).argmax()
    return bool(
        (shares == share).mean() >= 0.9 and (values[firsts][sizes > share] > 1).mean() >= 0.9
    )


def _merged(
    sheet: Sheet, groups: Integers, place: int, names: Mapping[str, Sequence[str]], *, arms: bool
) -> InputError:
    heading, texts = sheet.headings[place], sheet.glimpse(place)
    usual = texts.groupby(groups).transform("first")
    at = int(np.argmax((texts != usual).to_numpy(dtype=bool)))
    earlier = texts.index[np.argmax(groups == groups[at])]
    values = listed(repr(text[:SHOWN]) for text in (usual.iloc[at], texts.iloc[at]))
    choices: list[tuple[str, Options]] = [
        ("if each numbers its items anew, as subtasks do", {"item": [heading, *names["item"]]}),
        ("to use only one of them", {"where": [f"{heading}={usual.iloc[at]}"]}),
        ("if they are raters or runs, to be averaged", {"repeats": heading}),
    ]
    if "arm" in names or not arms:
        choices.append(("if they are different systems", {"arm": [*names.get("arm", ()), heading]}))
    words = _words(heading)
    likeliest = "item" if _PARTS.search(words) else "repeats" if _REPEATERS.search(words) else "arm"
    if words == "filter":  # Each scores the same answers in its own way.
        likeliest, choices = "where", choices[1:]
    choices = [c for c in choices if "where" not in c[1] or not _is_long(sheet, place)]
    choices.sort(key=lambda choice: likeliest not in choice[1])
    return sheet.fault(
        texts.index[at],
        heading,
        f"the item of row {sheet.row_name(earlier)} repeats with another value here ({values}). "
        + offer(*choices),
    )


def _refuse_rounded_ids(repeated: Sheet, ids: Sequence[str]) -> None:
    """Stop if an id that repeats is a number too long for the float that held it."""
    for heading in ids:
        column = repeated.cells[heading]
        if column.dtype.kind in "iu":
            continue
        if column.dtype.kind == "f":
            rounded = column.abs() >= 2 ** (53 if column.dtype.itemsize == 8 else 24)
        else:  # So a spreadsheet writes them, and so Python prints the floats among other cells.
            rounded = as_text(column).str.fullmatch(r"[1-9][.,]\d+[eE]\+(?:1[1-9]|[2-9]\d)")
        for row, cell in column[rounded.to_numpy(dtype=bool)][:1].items():
            raise repeated.fault(
                row,
                heading,
                f"the id {cell} repeats, and has lost digits, so that different items may share "
                "it. Store long ids as text. If the rows are repeats, name the column that tells "
                "them apart with --repeats.",
            )
