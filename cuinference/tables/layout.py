"""Rows that lay a table out and hold no data: comments, rules, headers and titles of blocks."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from cuinference.kinds import Booleans
from cuinference.tables.glimpses import TEXT, as_text, encodable, is_numeric
from cuinference.tables.offers import offer
from cuinference.tables.sheet import Sheet

BLOCK = "block"
_COMMENT = r"#+(?:\s|$)"


def without_layout(
    sheet: Sheet,
    used: Collection[str],
    scores: Collection[str],
    arm: str | None,
    *,
    gaps_count: bool = False,
) -> Sheet:
    """Drop empty rows and, with a note, comments, rules and the headers of joined files.

    If blocks of rows have titles that differ, the sheet gains the column `block` with them. If
    `gaps_count`, a row with anything in it is kept, though the columns in use are empty.
    """
    if not used:
        return sheet
    first = sheet.headings[0]
    empty, headers, rules, rest_empty, unscored = np.ones((5, len(sheet.cells)), dtype=bool)
    for heading in used:
        if is_numeric(column := sheet.cells[heading]):
            blank = column.isna().to_numpy(dtype=bool)
            headers[:] = rules[:] = False
        else:
            text = as_text(column).str.strip()
            blank = (text == "").to_numpy(dtype=bool)
            headers &= (text == heading).to_numpy(dtype=bool)
            rules &= np.append(True, headers)[:-1]  # Markdown draws one just below a header.
            rules[rules] = text[rules].str.fullmatch(":?-+:?").to_numpy(dtype=bool)
        empty &= blank
        rest_empty &= blank | (heading == first)
        unscored &= blank | (heading not in scores)
    comments, titles, unread = np.zeros((3, len(empty)), dtype=bool)
    if (bare := rest_empty | (unscored & (first == arm))).any():
        lead = sheet.glimpse(0)
        hashed, spaced = (lead.str.match(mark).to_numpy(dtype=bool) for mark in ("#", _COMMENT))
        # `#12` may be an item that waits for its label, and a comment may hold the separator.
        is_id = first in used and first not in (arm, *scores)
        comments = (rest_empty & (spaced if is_id else hashed)) | (bare & spaced)
        if headers.any() or first not in scores:
            titles = _titles(sheet, lead, rest_empty, headers, comments)
        unread = _filled(sheet, empty & ~comments & ~titles)
        if titles.any() and sheet.find(BLOCK) is None:
            sheet = _with_blocks(sheet, lead, titles, data=~(empty | headers | rules | comments))
    if gaps_count:
        empty, unread = empty & ~unread, np.zeros_like(unread)
    sheet.note_rows(sheet.cells.index[unread], "with nothing in the columns used")
    sheet.note_rows(sheet.cells.index[headers], "that repeat the header")
    sheet.note_rows(sheet.cells.index[rules], "of dashes below the header")
    sheet.note_rows(sheet.cells.index[comments], "of comment")
    sheet.note_rows(sheet.cells.index[titles & ~comments], "with the title of a block")
    return sheet.without(empty | headers | rules | comments | titles)


def _filled(sheet: Sheet, rows: Booleans, start: int = 0) -> Booleans:
    """Which of the rows have anything in any column, from the place `start` on."""
    filled = np.zeros_like(rows)
    for place in range(start, len(sheet.headings)):
        if (rows & ~filled).any():
            filled |= rows & (sheet.glimpse(place) != "").to_numpy(dtype=bool)
    return filled


def _titles(
    sheet: Sheet, lead: "pd.Series[str]", bare: Booleans, headers: Booleans, comments: Booleans
) -> Booleans:
    """Lone words in the first column, either above a repeated header or among numbered ids.

    An item that waits for its label looks the same, so a title must stand above the first block
    too, unless it is both above a header and among such ids.
    """
    written = (lead != "").to_numpy(dtype=bool)
    lone: Booleans = bare & written & lead.str.match(r"[^0-9+\-]").to_numpy(dtype=bool)
    if not lone.any():
        return lone
    shown = np.flatnonzero(written | ~bare)
    above_header = np.zeros_like(lone)
    above_header[shown[:-1]] = headers[shown[1:]]
    shapes = lead.str.replace(r"[0-9][0-9.]*$", "0", regex=True)  # Such as 7, or q7.
    usual = shapes[written & ~lone & ~headers].unique()
    if among_numbers := len(usual) == 1 and usual[0].endswith("0"):
        lone &= (shapes != usual[0]).to_numpy(dtype=bool)
    titled = sheet.title is not None or (among_numbers and lone[shown[0]])
    titles: Booleans = lone & above_header & (titled or among_numbers)
    if titled and among_numbers and not headers.any():
        titles = lone & ~comments
    titles[shown[-1]] = False
    return titles & ~_filled(sheet, titles, start=1)


def _with_blocks(sheet: Sheet, lead: "pd.Series[str]", titles: Booleans, data: Booleans) -> Sheet:
    top = encodable(sheet.title).strip() if sheet.title else "(no title)"
    blocks = lead.where(titles).ffill().fillna(top).astype(TEXT)
    if blocks[data & ~titles].nunique() < 2:
        return sheet
    return replace(
        sheet.with_columns({BLOCK: blocks}),
        later_titles=dict(lead[titles & (blocks != blocks[data & ~titles].iloc[0])].items()),
    )


def refuse_stacked_arms(sheet: Sheet) -> None:
    """Stop if blocks have titles, other than comments, and nothing else names the arms."""
    for row, title in sheet.later_titles.items():
        if not title.startswith("#"):
            raise sheet.fault(
                row,
                sheet.headings[0],
                f"{title[:40]!r} starts another block of rows. The titles make the column "
                f"{BLOCK!r}. "
                + offer(
                    ("if they name systems", {"arm": BLOCK}),
                    ("if the rows are all of one system", {"repeats": BLOCK}),
                ),
            )
