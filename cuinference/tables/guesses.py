"""The columns that a log does not name for us. Every guess is told in a note.

A table that has the column `ground` means what it says, and is left alone unless its rows show
that they repeat their items.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.tables import conventions, words
from cuinference.tables.battles import holds_battles
from cuinference.tables.glimpses import as_text
from cuinference.tables.nesting import paths_in, with_object
from cuinference.tables.offers import Options, offer, spelled
from cuinference.tables.options import SIDES, Reading, heading_key
from cuinference.tables.sheet import Sheet

_MOST_OFFERED = 8
_SAMPLE_ROWS = 200


def with_guesses(
    sheet: Sheet, reading: Reading, required: Collection[str]
) -> tuple[Sheet, Reading]:
    """The reading with the columns that were guessed, and the sheet with any that were made."""
    taken = {*reading.wanted, heading_key(reading.repeats)}
    free = {heading_key(h): h for h in sheet.cells if heading_key(h) not in taken}

    def open_role(role: str) -> bool:
        return role in reading.unnamed and sheet.find(reading.roles[role][0]) is None

    wide = bool(reading.arm_columns or reading.wide_columns(sheet.headings))
    if "ground" in required and open_role("ground") and not wide:
        reading = _with_truth(sheet, reading, list(free.values()))
    if reading.partner is not None:
        return sheet, _like_partner(sheet, reading)
    if len(reading.roles.get("arm", ())) == 1 and not wide:
        reading = _with_sides(sheet, reading, free)
    is_path = "ground" in required and not wide and not sheet.find(reading.roles["ground"][0])
    is_log = sheet.log or is_path or bool(reading.truth or reading.arm_columns)
    is_log |= "first" in reading.roles
    guessed: dict[str, Sequence[str]] = {}
    if open_role("item"):
        if any(key.startswith(f"{conventions.INPUTS}.") for key in free):
            sheet = with_object(sheet, conventions.INPUTS)
            is_log, free = True, free | {h: h for h in sheet.cells if h == conventions.INPUTS}
        needed = "item" in required or "ground" not in required
        if item := _item(sheet, free, surely=is_log or needed):
            guessed["item"], is_log = [item], True
    if not is_log:
        return sheet, reading
    unjudged = "ground" in required and open_role("coarse")
    reading = replace(reading, automatic=unjudged and _is_score(reading.roles["ground"][0]))
    if open_role("arm") and not wide:
        guessed["arm"] = _arm(sheet, free)
    sole = next((_values(sheet, free[key]) for key in conventions.MODELS if key in free), [])
    sheet = replace(sheet, log=True, sole_arm=sole[0] if len(sole) == 1 else "all")
    return sheet, _told(sheet, reading, guessed)


def with_repeats(sheet: Sheet, reading: Reading) -> Reading:
    """In a log, and among labels, a column such as `epoch` tells an item's rows apart."""
    is_log = sheet.log or reading.partner is not None
    if not is_log or (reading.repeats and sheet.find(reading.repeats)):
        return reading
    unused = {heading_key(h): h for h in sheet.headings if heading_key(h) not in reading.wanted}
    usual = next((unused[key] for key in conventions.REPEATS if key in unused), None)
    return replace(reading, repeats=usual)


def _told(sheet: Sheet, reading: Reading, guessed: Mapping[str, Sequence[str]]) -> Reading:
    if guessed := {role: own for role, own in guessed.items() if own}:
        sheet.notes.append(f"These options were guessed for {sheet.name}: {spelled(guessed)}.")
    return reading.naming(**guessed)


def _like_partner(sheet: Sheet, reading: Reading) -> Reading:
    """Labels are joined only on columns that the other table has too: a tool's own ids would
    match by chance."""
    spellings, guessed = {heading_key(heading): heading for heading in sheet.cells}, {}
    for role in reading.roles.keys() & {"arm", "item"}:
        likely = [spellings[key] for key in reading.likely(role) if key in spellings]
        theirs = (reading.partner or {}).get(role, ())
        own = likely[:1] or [heading for heading in theirs if all(map(sheet.find, theirs))]
        if list(map(heading_key, own)) != list(map(heading_key, reading.roles[role])):
            guessed[role] = own
    return _told(sheet, reading, dict(sorted(guessed.items())))


def _values(sheet: Sheet, heading: str) -> list[str]:
    return list(_filled(sheet, heading).unique())


def _filled(sheet: Sheet, heading: str) -> "pd.Series[str]":
    """The cells that are neither empty nor the heading again."""
    texts = sheet.glimpse(sheet.headings.index(heading))
    return texts[(texts != "") & (texts != heading)]


def _with_truth(sheet: Sheet, reading: Reading, free: Sequence[str]) -> Reading:
    """A log's only score is the truth, unless something there may be a better one."""
    scores = [h for h in free if _is_score(h) and (sheet.cells.empty or _values(sheet, h))]
    judged = "coarse" in reading.unnamed and sheet.find("coarse")
    if len(scores) != 1 or judged or {*_perhaps_scores(sheet, reading)} - {*scores}:
        return reading
    [truth] = scores
    if "judge" in heading_key(truth).split():
        return reading
    note = f"The column {truth!r} of {sheet.name} was taken as the truth (the ground score)."
    if "coarse" in reading.unnamed:
        note += (
            " If a model graded it, the result is about that grader's verdicts: to correct them "
            f"with human labels, give {spelled({'coarse': truth})} --labels FILE."
        )
    sheet.notes.insert(0, note)
    return replace(reading.naming(ground=[truth]), truth=truth)


def _perhaps_scores(sheet: Sheet, reading: Reading) -> list[str]:
    """Columns with a name such as `human`, or with cells such as `[{"rating": 4}]`."""
    free = [h for h in sheet.headings if heading_key(h) not in reading.wanted and "." not in h]
    named = [h for h in free if conventions.PERHAPS_SCORE.fullmatch(heading_key(h))]
    cells = sheet.samples or {h: _first_cells(sheet, h) for h in free if sheet.separator}
    inner = ((h, path[len(h) + 1 :]) for h in free for path in paths_in(cells.get(h, ()), h))
    return [*_readable(sheet, named), *(h for h, field in inner if field and _is_score(field))]


def _first_cells(sheet: Sheet, heading: str) -> list[str]:
    column = sheet.column(sheet.headings.index(heading)).dropna()
    texts = as_text(column[: 50 * _SAMPLE_ROWS])
    return list(texts[texts != ""][:_SAMPLE_ROWS])


def _is_score(heading: str) -> bool:
    key = heading_key(heading)
    return bool(conventions.SCORE.fullmatch(key)) and not key.endswith((" answer", " explanation"))


def _with_sides(sheet: Sheet, reading: Reading, free: dict[str, str]) -> Reading:
    arm = sheet.find(reading.roles["arm"][0])
    pairs = [(arm or free.get("model"), free.get(conventions.OPPONENT))]
    if arm is None and "arm" in reading.unnamed:
        pairs += [(free.get(first), free.get(second)) for first, second in conventions.SIDES]
    for first, second in pairs:
        if first and second:
            sided = reading.naming(first=[first], second=[second])
            if reading.truth or reading.against or holds_battles(sheet, sided):
                return sided
    return reading


def _item(sheet: Sheet, free: dict[str, str], *, surely: bool) -> str | None:
    """An id that repeats is preferred, since counting one item twice would void the guarantee."""
    ids = [free[key] for key in conventions.IDS if key in free]
    ids = [heading for heading in ids if _values(sheet, heading)]
    repeated = [heading for heading in ids if _filled(sheet, heading).duplicated().any()]
    if surely:
        return next(iter(repeated + ids), None)
    runs = [free[key] for key in conventions.RUNS if key in free]
    return repeated[0] if repeated and any(len(_values(sheet, h)) > 1 for h in runs) else None


def _arm(sheet: Sheet, free: dict[str, str]) -> list[str]:
    """The model and its setup where these vary, and then the files if they split the rows more."""
    models = [free[key] for key in conventions.MODELS if key in free]
    models.sort(key=lambda heading: -len(_filled(sheet, heading)))
    setups = [free[key] for key in conventions.SETUPS if key in free]
    chosen = [heading for heading in models[:1] + setups if len(_values(sheet, heading)) > 1]

    def arms(headings: Sequence[str]) -> int:
        names = pd.DataFrame({heading: _filled(sheet, heading) for heading in headings})
        return max(len(names.dropna().drop_duplicates()), 1)

    files = [heading for heading in sheet.files if heading in free.values()]
    if sheet.shards or files != list(sheet.files):  # The files are parts, or have another role.
        files = [h for h in files[: not chosen] if not sheet.shards or h != sheet.files[-1]]
    choices = [chosen, *([*chosen, heading] for heading in files[::-1]), [*chosen, *files]]
    return next(choice for choice in choices if arms(choice) == arms(choices[-1]))


def missing(sheet: Sheet, reading: Reading, role: str, heading: str) -> InputError:
    """The refusal of a table that lacks a column, with the columns that might do."""
    free = [h for h in sheet.headings if h and heading_key(h) not in reading.wanted]
    present = listed((repr(h[:40]) for h in sheet.headings if h), 12) or "none"
    choices: list[tuple[str, Options]]
    if role not in reading.scores:
        usual = (*conventions.IDS, *conventions.MODELS)
        likely = sorted(free, key=lambda h: heading_key(h) not in usual)[:_MOST_OFFERED]
        choices = [("", {role: h}) for h in likely if role in ("arm", "item", "cluster", "by")]
    else:
        free = [h for h in free if heading_key(h) not in (*conventions.IDS, *conventions.RUNS)]
        scores = [h for h in free if _is_score(h) and _first_cells(sheet, h)]
        inner = [p for h, cells in sheet.samples.items() for p in paths_in(cells, h)[:4]]
        inner = [path for path in inner if ".value." in path and not scores]
        bare = [] if scores else _readable(sheet, free)
        likely = list(dict.fromkeys([*scores, *_perhaps_scores(sheet, reading), *inner, *bare]))
        choices = [("", {role: h}) for h in (likely or free)[:_MOST_OFFERED]]
        models = bare or [h for h in scores if " " in heading_key(h) and "acc" not in h]
        if role == "ground" and len(models) > 1 and not sheet.find("arm"):
            choices[3:] = [("if each column is a system", {"arm_columns": models})]
    cause = f"{sheet.name} has no column {heading!r}; its columns are {present}."
    cause += " Say which score to trust." * (role == "ground" and bool(choices))
    usage = "--versus NAME NAME" if role in SIDES else f"--{role} NAME"
    fix = offer(*choices) if choices else f"Add one, and name it with {usage}"
    return InputError(f"{cause} {fix}")


def _readable(sheet: Sheet, headings: Sequence[str]) -> list[str]:
    """The columns whose first cells mostly look like scores."""
    readable = []
    for heading in headings:
        cells = list(map(words.plain, _first_cells(sheet, heading)))
        known = {*words.built_in(cells), *words.GAPS}
        marks = [cell in known or cell.lstrip("-+.[")[:1] in [*"0123456789{"] for cell in cells]
        if marks and np.mean(marks) > 0.5:
            readable.append(heading)
    return readable
