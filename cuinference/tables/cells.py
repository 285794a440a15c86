"""Reading columns as scores. Each distinct cell is read once."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cuinference.display import counted, listed
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Floats, Integers
from cuinference.tables import words
from cuinference.tables.glimpses import as_text, is_numeric
from cuinference.tables.offers import Options, offer, spelled
from cuinference.tables.options import Reading
from cuinference.tables.scores import Doubt
from cuinference.tables.sheet import Sheet

MAX_SCORE = 1e100
_DASH = re.compile(r"[$€£¥]? *-{1,3} *[$€£¥%]?")  # Accounting formats show zero so.
_GROUPED = r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}"
_PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+(?:[{mark}]\d*)?"
        rf"|(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:e[+-]?\d+)?)"
    )
    for mark, group in (".,", ",.")
}


_CHOOSE_MARK = offer(
    ("if the decimal mark is a point", {"decimal": "point"}),
    ("if it is a comma", {"decimal": "comma"}),
)
_CHOOSE_DASH = offer(
    ("if a dash is a missing score", {"dash": "gap"}), ("if it is 0", {"dash": "zero"})
)


@dataclass(frozen=True)
class _Cells:
    """A column's distinct cells, each read with a decimal point and with a decimal comma."""

    sheet: Sheet
    heading: str
    codes: Integers
    texts: "pd.Series[str]"
    point: Floats
    comma: Floats
    missing: Booleans
    percent: Booleans
    dash: Booleans
    empty: Booleans

    def first(self, which: Booleans, remark: str) -> str:
        """The place and the text of the first such cell, and then the remark."""
        code = np.argmax(which)
        row = self.sheet.cells.index[np.argmax(self.codes == code)]
        return self.sheet.at(row, self.heading, f"{self.texts[code][:60]!r} {remark}")

    def refuse(self, which: Booleans, cause: str) -> None:
        if which.any():
            raise InputError(self.first(which, cause))

    @property
    def marks(self) -> set[str]:
        """The decimal marks without which some cell makes no sense."""
        other = {"point": self.comma, "comma": self.point}
        return {mark for mark, values in other.items() if (np.isnan(values) & ~self.missing).any()}


def read_scores(
    sheet: Sheet,
    headings: Mapping[str, Sequence[str]],
    reading: Reading,
    named: Booleans | None = None,
) -> dict[str, Floats]:
    """Each role's columns as numbers, by heading, with NaN where a score is missing.

    A doubt about the labels that only their range can settle is added to the sheet's. A dash
    raises none in a row that is not `named`, such as a row of units.
    """
    parsed = {
        heading: _parse(sheet, heading, reading.words, judge=role.startswith("coarse"))
        for role, own in headings.items()
        for heading in own
        if not is_numeric(sheet.cells[heading])
    }
    marks = {mark for cells in parsed.values() for mark in cells.marks}
    scores = {}
    for role, own in headings.items():
        doubts = sheet.doubts if role == "ground" else []  # The judge's scale is free.
        for heading in own:
            if cells := parsed.get(heading):
                values = _with_decimal_mark(cells, reading.decimal, marks, doubts)
                _check_percentages(cells, values, doubts)
                values = np.where(cells.dash & (reading.dash == "zero"), 0.0, values)
                scores[heading] = values[cells.codes]
            else:
                column = sheet.cells[heading].to_numpy(dtype=float, na_value=np.nan)
                scores[heading] = np.array(column, dtype=float)
                for number, meaning in _numbers_among(reading.words):
                    scores[heading][column == number] = meaning
            if role == "ground":
                _settle_gaps(sheet, heading, scores[heading], cells, reading, named)
                doubts += _origins(sheet, heading, scores[heading], reading)
            _check_size(sheet, heading, scores[heading])
            if heading in sheet.percent:
                doubts += _shown_as_percentages(sheet, heading, scores[heading])
        rows = slice(None) if named is None else named
        dashed = [c for c in map(parsed.get, own) if c and c.dash[c.codes[rows]].any()]
        if dashed and reading.dash is None:
            _check_dashes(dashed[0], np.concatenate([scores[h] for h in own]), doubts)
    return scores


def _settle_gaps(
    sheet: Sheet,
    heading: str,
    scores: Floats,
    cells: _Cells | None,
    reading: Reading,
    named: Booleans | None,
) -> None:
    """Fill the empty labels if the user said with what, or stop if they may be failures."""
    empty = (cells.empty[cells.codes] if cells else sheet.cells[heading].isna().to_numpy()) & (
        True if named is None else named
    )
    if not empty.any():
        return
    if words.EMPTY in reading.words:
        scores[empty] = reading.words[words.EMPTY]
        return
    filled = {words.plain(text) for text in cells.texts[~cells.empty][:9]} if cells else set()
    if filled and filled <= {*words.TICKS}:
        cause = "the column has ticks and no crosses, so an empty cell may be one."
    elif reading.automatic:
        cause = (
            f"{counted(int(empty.sum()), 'row')} of {len(empty):,} got no score. Leaving out "
            "failed runs can flatter a system."
        )
    else:
        return
    choices: list[tuple[str, Options]] = [
        ("to count it as a tie", {"words": [f"{words.EMPTY}=tie"]})
        if "first" in reading.roles
        else _as_wrong([words.EMPTY], scores),
        ("if it is missing by chance alone", {"words": [f"{words.EMPTY}=gap"]}),
    ]
    for column in sheet.files[-1:]:
        files = sheet.glimpse(sheet.headings.index(column))
        if scored := [f"{column}={file}" for file in files[~empty].unique()]:
            other_task = not {*files[empty]} <= {*files[~empty]}
            choices[:0] = [("to use the files that have it", {"where": scored})] * other_task
    raise sheet.fault(sheet.cells.index[np.argmax(empty)], heading, f"{cause} {offer(*choices)}")


def _as_wrong(texts: Sequence[str], scores: Floats) -> tuple[str, Options]:
    """The offer to count these as wrong answers. Only pass/fail scores tell what that is worth."""
    known = scores[~np.isnan(scores)]
    when, worst = "if the answer was wrong", "0"
    if not np.isin(known, (0, 1)).all():
        when, worst = f"{when}, with the worst score of the scale for N", "N"
    return when, {"words": [f"{text}={worst}" for text in texts]}


def _origins(sheet: Sheet, heading: str, scores: Floats, reading: Reading) -> Iterator[Doubt]:
    """How the least and the greatest label came about, if their cells say something else."""
    if np.isnan(scores).all():
        return
    column = sheet.cells[heading]
    for row in (int(np.nanargmin(scores)), int(np.nanargmax(scores))):
        score, [text] = float(scores[row]), as_text(column.iloc[[row]])
        word = words.plain(text)
        if re.fullmatch(_PLAIN, word) and float(word) == score:
            continue
        meaning = [w for w, meant in reading.words.items() if meant == score]
        cause = f"{text[:60]!r} is read as {score:g}"
        fix = "Change that option to a score on the scale, or to gap for no score."
        if _DASH.fullmatch(word) and word not in meaning:
            cause, fix = f"--dash zero reads {text!r} as 0", "If it is no score, give --dash gap"
        elif meaning:
            given = spelled({"words": f"{word if word in meaning else meaning[0]}={score:g}"})
            cause = f"{given} reads {text[:60]!r} as {score:g}"
        elif is_numeric(column):
            continue
        else:
            fix = "Correct it, or widen --range. " + offer(
                ("if it marks a row with no label", {"words": [f"{text.strip()}=gap"]}),
                ("with its score for N", {"words": [f"{text.strip()}=N"]}),
            )
        yield Doubt(score, score, sheet.at(column.index[row], heading, cause), fix, origin=True)


def _numbers_among(given: Mapping[str, float]) -> list[tuple[float, float]]:
    """The user's words that are numbers, such as -1 for a gap, with their meanings."""
    return [(float(word), given[word]) for word in given if re.fullmatch(_PLAIN, word)]


def _parse(sheet: Sheet, heading: str, given: Mapping[str, float], *, judge: bool) -> _Cells:
    codes, distinct = pd.factorize(_score_texts(sheet.cells[heading]))
    texts = pd.Series(distinct)
    plain = texts.str.fullmatch(_PLAIN).to_numpy(dtype=bool)
    point = np.full(len(texts), np.nan)
    point[plain] = texts[plain].astype("float64[pyarrow]")
    comma = np.where(texts.str.contains(".", regex=False).to_numpy(dtype=bool), np.nan, point)
    missing, percent, dash, empty, failed = np.zeros((5, len(texts)), dtype=bool)
    odd = ~plain | texts.str.fullmatch(_GROUPED).to_numpy(dtype=bool)
    said = texts[odd].tolist()
    short = (cell for cell in said if len(cell.strip()) < 4)  # Only letters bear on the others.
    own = {word: meaning for word, meaning in given.items() if word != words.EMPTY}
    known = words.built_in((w for w in map(words.plain, short) if w not in own), judge=judge) | own
    for code, text in zip(np.flatnonzero(odd), map(words.plain, said), strict=True):
        if text in known:
            point[code] = comma[code] = known[text]
            missing[code] = math.isnan(known[text])
            failed[code] = missing[code] and text not in own
        elif text in words.GAPS:
            missing[code] = empty[code] = True
        elif _DASH.fullmatch(text):
            missing[code] = dash[code] = True
        else:
            percent[code] = text.endswith("%")
            point[code], comma[code] = _number(text, "."), _number(text, ",")
    unknown = np.isnan(point) & np.isnan(comma) & ~missing
    meant = [(plain & (point == number), meaning) for number, meaning in _numbers_among(given)]
    for which, meaning in meant + [(unknown, given[w]) for w in given if w == words.ANY]:
        point[which] = comma[which] = meaning
        missing[which] = math.isnan(meaning)
    cells = _Cells(sheet, heading, codes, texts, point, comma, missing, percent, dash, empty)
    if unknown.any() and words.ANY not in given:
        cells.refuse(unknown, f"is not a score. {_offer_words(cells, unknown)}")
    if failed.any():
        sheet.notes.append(
            f"In {heading!r}, {listed(map(repr, texts[failed]))} was read as a failed call to the "
            f"judge, in {counted(int(failed[codes].sum()), 'row')}."
        )
    return cells


def _offer_words(cells: _Cells, unknown: Booleans) -> str:
    texts = [text.strip() for text in cells.texts[unknown][:9]]
    if len(texts) > 8 or max(map(len, texts)) > 40 or not "".join(texts).isprintable():
        texts = [words.ANY]
    gaps: tuple[str, Options] = ("if that means no score", {"words": [f"{t}=gap" for t in texts]})
    scale: tuple[str, Options] = ("with a number for each N", {"words": [f"{t}=N" for t in texts]})
    if unknown[cells.codes].sum() < (~cells.missing & ~unknown)[cells.codes].sum():
        return offer(gaps, _as_wrong(texts, np.fmin(cells.point, cells.comma)))
    if cells.heading.casefold() == "winner":
        return offer(("with the columns of the two sides", {"versus": ["FIRST", "SECOND"]}), gaps)
    return offer(gaps) if texts == [words.ANY] else offer(scale, gaps)


def all_words(column: "pd.Series[Any]", reading: Reading) -> bool:
    """Whether the scores are built-in words, whose scale is known to run from 0 to 1."""
    said = {words.plain(text) for text in as_text(column).unique()} - words.GAPS
    known = words.built_in(said - {*reading.words})
    return bool(said - {*reading.words}) and said <= {*known, *reading.words}


def _score_texts(column: "pd.Series[Any]") -> "pd.Series[str]":
    """A cell that is a number already, such as 1.234, gets a zero that leaves no doubt of it."""
    texts = as_text(column)
    if column.dtype != object:
        return texts
    grouped = texts.str.fullmatch(_GROUPED).to_numpy(dtype=bool, copy=True)
    grouped[grouped] = [not isinstance(cell, str) for cell in column[grouped]]
    return texts.mask(grouped, texts + "0") if grouped.any() else texts


def _number(text: str, mark: str) -> float:
    """The value if `mark` is the decimal mark, or NaN if the text then makes no sense."""
    digits = text.removesuffix("%").strip()
    if not _NUMBER[mark].fullmatch(digits):
        return math.nan
    value = float(re.sub(rf"[^\d{mark}e+-]", "", digits).replace(mark, "."))
    return value / 100 if text.endswith("%") else value


def _with_decimal_mark(
    cells: _Cells, mark: str | None, sheet_marks: set[str], doubts: list[Doubt]
) -> Floats:
    """The value of each distinct cell. Only a cell such as 1.250 or 1,250 has two."""
    readings = {
        "point": np.where(np.isnan(cells.point), cells.comma, cells.point),
        "comma": np.where(np.isnan(cells.comma), cells.point, cells.comma),
    }
    twofold = (readings["point"] != readings["comma"]) & ~cells.missing
    if mark is None and len(cells.marks) == 1:
        [mark] = cells.marks
    if mark is not None or not twofold.any():
        return readings[mark or "point"]
    ambiguous = "is ambiguous: its mark may be a decimal one or may group thousands"
    written = "comma" if cells.texts[twofold].str.contains(",", regex=False).any() else "point"
    semicolons = cells.sheet.separator == ";"  # They go with decimal commas.
    if written == "comma":
        unclear = not semicolons or bool(cells.marks)
    else:
        beside_hundreds = bool((np.abs(cells.point[~twofold]) >= 100).any())
        unclear = semicolons and "point" not in sheet_marks
        unclear &= beside_hundreds or "comma" in sheet_marks
    cells.refuse(twofold & unclear, f"{ambiguous}. {_CHOOSE_MARK}")
    other = readings["point" if written == "comma" else "comma"]
    cause = cells.first(twofold, ambiguous)
    doubts.append(Doubt(np.nanmin(other), np.nanmax(other), cause, _CHOOSE_MARK))
    return readings[written]


def _check_percentages(cells: _Cells, values: Floats, doubts: list[Doubt]) -> None:
    if not cells.percent.any():
        return
    bare = ~cells.percent & (np.abs(values) > 1)
    cells.refuse(bare, "has no % sign, and others do. Use one form.")
    note = f"Percentages in {cells.heading!r} were read as fractions: 50% is 0.5."
    cells.sheet.notes.append(note)
    cause = cells.first(cells.percent, f"is read as {values[cells.percent][0]:g}")
    doubts.append(_percent_doubt(cause, values))


def _shown_as_percentages(sheet: Sheet, heading: str, scores: Floats) -> list[Doubt]:
    causes = (
        sheet.at(sheet.cells.index[row], heading, f"{100 * scores[row]:g}% is {scores[row]:g}")
        for row in np.flatnonzero(np.abs(scores) > 0)[:1]
    )
    return [_percent_doubt(cause, scores) for cause in causes]


def _percent_doubt(cause: str, values: Floats) -> Doubt:
    """A range that reaches beyond 1 and holds the numbers as they are shown was meant for those."""
    low, high = np.clip([100 * np.nanmin(values), 100 * np.nanmax(values)], -100, 100)
    return Doubt(
        low,
        high if max(-low, high) > 1 else math.nextafter(1, 2),
        f"{cause}, on the scale 0 to 1 and not 0 to 100",
        "Write the scores with no % sign, or give the range in fractions: --range 0 1",
    )


def _check_dashes(cells: _Cells, scores: Floats, doubts: list[Doubt]) -> None:
    """Spreadsheets can show zero as a dash, so dashes are surely gaps only beside a zero."""
    known = scores[~np.isnan(scores)]
    if not len(known) or (known == 0).any():
        return
    cause = "may be a gap or a zero: no score is written as 0"
    cells.refuse(cells.dash & (known == 1).all(), f"{cause}. {_CHOOSE_DASH}")
    doubts.append(Doubt(0, 0, cells.first(cells.dash, cause), _CHOOSE_DASH))


def _check_size(sheet: Sheet, heading: str, scores: Floats) -> None:
    for row in np.flatnonzero(np.abs(scores) > MAX_SCORE)[:1]:
        cause = f"{scores[row]:g} is too large for a score. Correct it, or leave the cell empty."
        raise sheet.fault(sheet.cells.index[row], heading, cause)
