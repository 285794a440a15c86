"""Words that stand for scores and for gaps."""

import math
import unicodedata
from collections.abc import Iterable, Mapping

from cuinference.errors import InputError

EMPTY, ANY = "empty", "*"
TICKS = ("✓", "✔", "✅", "☑")
GAPS = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "none", "null", "nil", "\\n", "?", "."}
OUTCOMES = {
    **dict.fromkeys(["win", "wins", "won"], 1.0),
    **dict.fromkeys(["tie", "tied", "draw"], 0.5),
    **dict.fromkeys(["loss", "lose", "loses", "lost"], 0.0),
}
_YES = "true t yes y pass passed correct wahr vrai verdadero verdadeiro vero waar истина ja oui sí"
_NO = "false f no n fail failed incorrect falsch faux falso onwaar ложь nein non nee"
_ALWAYS = {
    **dict.fromkeys([*_YES.split(), *TICKS], 1.0),
    **dict.fromkeys([*_NO.split(), "✗", "✘", "❌", "✖", "✕", "☒"], 0.0),
    **OUTCOMES,
}
_SPOKEN = {"true": 1.0, "false": 0.0, **OUTCOMES}
_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0}  # Correct, partial, incorrect, no answer.
_FAILURES = ("__invalid__", "[invalid]", "invalid", "error", "timeout")
_MARKS = str.maketrans("−–—‐’", "----'", "\u200b\ufe0f")


def plain(cell: str) -> str:
    """The form in which words are compared."""
    return unicodedata.normalize("NFKC", cell).translate(_MARKS).casefold().strip().lstrip("'")


def built_in(column: Iterable[str], *, judge: bool = False) -> dict[str, float]:
    """The words known in a column that holds these, with NaN for a judge's failure.

    A failed label is no gap unless the user says so, since leaving it out can bias the mean.
    Letters are grades only among themselves: beside F, a P is a pass, and beside N, positive.
    """
    letters = {word for word in column if len(word) == 1 and word.isalpha()}
    are_grades = letters <= set(_GRADES) and not letters.isdisjoint("ci")
    failures = dict.fromkeys(_FAILURES if judge else (), math.nan)
    return _ALWAYS | failures | (_GRADES if are_grades else {})


def meanings(given: Mapping[str, object]) -> dict[str, float]:
    """The user's words, with NaN for a gap."""
    return {plain(word) or EMPTY: _meaning(word, score) for word, score in given.items()}


def _meaning(word: str, score: object) -> float:
    text = plain(str(score))
    if text in ("gap", "none", "nan"):
        return math.nan
    try:
        if math.isfinite(value := _SPOKEN[text] if text in _SPOKEN else float(text)):
            return value
    except ValueError:
        pass
    raise InputError(
        f"The word {word!r} cannot mean {score!r}. Give a number, or gap for a missing score, "
        "as in --word good=1"
    )
