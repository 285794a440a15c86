"""Wins, ties and losses between two systems at a time.

A battle's score is that of its first side: 1, ½ or 0. A win rate means nothing without its
opponent, so every arm gets the same one: the other system if there are two, and else a reference.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cuinference.display import counted, listed
from cuinference.errors import InputError
from cuinference.tables import words
from cuinference.tables.glimpses import TEXT, as_text, is_numeric
from cuinference.tables.names import as_name, read_names
from cuinference.tables.offers import offer, spelled
from cuinference.tables.options import SIDES, Reading, heading_key
from cuinference.tables.sheet import Sheet

_SIDE = {
    "win": re.compile(r"((model|system|response|output) ?)?a|(model|system) ?1|first|left"),
    "loss": re.compile(r"((model|system|response|output) ?)?b|(model|system) ?2|second|right"),
    "tie": re.compile(r"(tie|draw)\b.*|equal|same|both ?(good|bad)?|neither"),
}


def holds_battles(sheet: Sheet, reading: Reading) -> bool:
    """Whether the scores are outcomes, and not numbers or passes."""
    headings = filter(
        None, (sheet.find(reading.roles[r][0]) for r in reading.scores if r in reading.roles)
    )
    columns = [h for h in headings if not is_numeric(sheet.cells[h])]
    return any(_outcomes(sheet, reading, h).isin(words.OUTCOMES).any() for h in columns)


def _outcomes(sheet: Sheet, reading: Reading, heading: str) -> "pd.Series[str]":
    """The cells, with win, tie or loss in place of a side or a system that they name."""
    sides = [sheet.find(reading.roles[side][0]) or "" for side in SIDES]
    cells = as_text(sheet.cells[heading])

    def outcome(cell: str, first: str, second: str) -> str:
        word, key = words.plain(cell), heading_key(cell)
        if not word or word in reading.words:
            return word
        by_side = dict(zip(map(heading_key, sides), ("win", "loss"), strict=True)).get(key)
        by_side = by_side or next((o for o, side in _SIDE.items() if side.fullmatch(key)), None)
        by_name = {words.plain(second): "loss", words.plain(first): "win"}.get(word)
        if by_name and by_side and by_name != by_side:
            raise InputError(
                f"{sheet.name}, column {heading!r}: {cell!r} names both a system and the other "
                "side of its battle. Rename the system."
            )
        return by_name or by_side or word

    rows = list(zip(cells, *(read_names(sheet, side) for side in sides), strict=True))
    known = {row: outcome(*row) for row in dict.fromkeys(rows)}
    return pd.Series([known[row] for row in rows], cells.index, dtype=TEXT)


def with_outcomes(sheet: Sheet, reading: Reading, scores: Mapping[str, Sequence[str]]) -> Sheet:
    """A label must name its winner: a 1 could be the first side's score, or the second's number."""
    for role, [heading] in scores.items():
        if role != "ground" and is_numeric(sheet.cells[heading]):
            continue
        cells = _outcomes(sheet, reading, heading)
        known = {*words.OUTCOMES, *words.GAPS, *reading.words}
        unclear = [c for c in cells.unique() if not {c, c.removesuffix(".0")} & known]
        if role == "ground" and unclear and words.ANY not in reading.words:
            first, *others = sorted((cell.removesuffix(".0") for cell in unclear), reverse=True)[:5]
            said = {"0.5": "tie", "1.5": "tie"} | ({"0": "tie"} if first == "2" else {})
            choices = [
                (
                    f"if {first!r} is a {one} for the first side",
                    {"words": [f"{first}={one}", *(f"{w}={said.get(w, rest)}" for w in others)]},
                )
                for one, rest in (("win", "loss"), ("loss", "win"))
            ]
            row = cells.index[np.argmax(cells.isin(unclear))]
            cause = f"{cells[row][:60]!r} does not say which side won."
            raise sheet.fault(row, heading, f"{cause} {offer(*choices)}")
        sheet = sheet.with_columns({heading: cells})
    return sheet


def in_one_order(keys: pd.DataFrame, scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The battles with their sides in the order of their names, so that a pair's rows are alike."""
    swapped = keys["first"] > keys["second"]
    sides = {a: keys[a].mask(swapped, keys[b]) for a, b in (SIDES, SIDES[::-1])}
    return keys.assign(**sides), scores.mask(swapped, 1 - scores, axis=0)


def as_arms(sheet: Sheet, reading: Reading, rows: pd.DataFrame) -> tuple[pd.DataFrame, str | None]:
    """A row for each side that is an arm, with its own score, and the reference if there is one."""
    scores = [role for role in reading.scores if role in rows]
    if "ground" in rows and ((rows["ground"] < 0) | (rows["ground"] > 1)).any():
        raise InputError(f"{sheet.name}: a battle's score must lie from 0 (a loss) to 1 (a win).")
    alone = (rows["first"] == rows["second"]).to_numpy()
    sheet.note_rows(rows.index[alone], "in which a system meets itself")
    swapped = rows.assign(first=rows["second"], second=rows["first"], **(1 - rows[scores]))
    if numbered := "item" not in rows:
        _refuse_both_sides(sheet, rows[[*SIDES, *scores]], swapped[[*SIDES, *scores]])
    places = np.tile(np.arange(len(rows)), 2)
    both = pd.concat([rows, swapped])
    both = both.assign(item=(places + 1).astype(str).astype(object)) if numbered else both
    kept = ~alone[places]
    systems = both["second"][kept].value_counts()
    reference = _reference(sheet, reading, systems)
    if reference is None:
        meaning = (
            "Each arm's mean is its chance to beat the other, so the two add up to 1, and their "
            "difference is the share of wins less the share of losses. Each battle counts once "
            "in it. For one arm alone, as against a bar, name the other with --against."
        )
    else:
        kept &= (both["second"] == reference).to_numpy()
        left = int((~alone).sum() - kept.sum())
        meaning = (
            f"Each arm's mean is its chance to beat {reference!r}, which is no arm itself."
            + f" {counted(left, 'battle')} without it went unused." * bool(left)
        )
    sides = spelled({"versus": [reading.roles[side][0] for side in SIDES]})
    item = "a row" if numbered else "an id, whose battles are averaged whichever side came first"
    sheet.notes.append(
        f"{sheet.name} holds battles ({sides}): a win counts 1, a tie ½ and a loss 0. An arm is "
        f"a system, and an item is {item}. {meaning}"
        + " A judge's number is taken as the first side's chance to win."
        * ("coarse" in rows)
    )
    order = np.flatnonzero(kept)[np.argsort(places[kept], kind="stable")]
    arms = both.iloc[order].drop(columns="second").rename(columns={"first": "arm"})
    return arms, reference


def _reference(sheet: Sheet, reading: Reading, battles: "pd.Series[int]") -> str | None:
    """`battles` counts each system's."""
    against = None if reading.against is None else as_name(reading.against)
    if against in battles.index or (against is None and len(battles) <= 2):
        return against
    if against is None and 2 * battles.iloc[0] == battles.sum():
        return str(battles.index[0])
    choices = [(f"in {counted(n, 'battle')}", {"against": s}) for s, n in battles[:8].items()]
    cause = (
        f"has battles among {listed(map(repr, battles.index), 4)}, and win rates can be compared "
        "only against one opponent"
        if against is None
        else f"has no battle with {against!r}"
    )
    raise InputError(f"{sheet.name} {cause}. {offer(*choices) if choices else ''}")


def _refuse_both_sides(sheet: Sheet, rows: pd.DataFrame, swapped: pd.DataFrame) -> None:
    """With no ids, a battle that is written down once for each side would count twice."""
    one, other = (
        frame.value_counts(dropna=False).to_dict()
        for frame in (rows.fillna(-1), swapped.fillna(-1))
    )
    if one and one == other:
        raise InputError(
            f"{sheet.name} seems to hold each battle twice, once for each side. Keep one row of "
            "each, or name the column of prompts or battles, as in --item prompt"
        )
