"""Comparing the output that a page shows with what was printed. A line of `...` is any text."""

import re
from decimal import Decimal
from difflib import SequenceMatcher

_GAP = re.compile(r"^\.\.\.\n", re.MULTILINE)
_TIME = re.compile(r"\b[\d.,]+ ?(?:ms|s|seconds?)\b")
_DECIMAL = re.compile(r"\d+\.\d+(?:e[-+]?\d+)?|\d+e[-+]?\d+")
_WORD = re.compile(rf"{_DECIMAL.pattern}|\w+|[^\s─]")
_MOST_LINES_GAINED = 3


def agrees(shown, printed):
    """Word for word, but for spacing, times, and one unit in the last place of a decimal."""
    parts, words = [_words(part) for part in _GAP.split(shown)], _words(printed)
    done = 0
    for index, part in enumerate(parts):
        found = [
            start
            for start in _starts(index, len(parts), len(part), done, len(words))
            if all(map(_same, part, words[start : start + len(part)]))
        ]
        if not found:
            return False
        done = found[0] + len(part)
    return True


def refreshed(shown, printed):
    """What to show instead: for each part between the gaps, the printed lines most like it."""
    parts, lines = _GAP.split(shown), [f"{line.rstrip()}\n" for line in printed.splitlines()]
    if len(parts) == 1:
        return "".join(lines)
    done, kept = 0, []
    for index, part in enumerate(parts):
        size, words = part.count("\n"), _words(part)
        spans = [
            (start, start + length)
            for length in range(1, size + _MOST_LINES_GAINED + 1)
            for start in _starts(index, len(parts), length, done, len(lines))
        ]
        start = done
        if size and spans:
            start, done = max(spans, key=lambda span: _likeness(words, lines[slice(*span)]))
        kept.append("".join(lines[start:done]))
    return "...\n".join(kept)


def _starts(index, parts, size, done, end):
    """Where a part may start. The first is at the beginning, and the last at the end."""
    earliest = max(done, end - size) if index == parts - 1 else done
    return range(earliest, (min(0, end - size) if index == 0 else end - size) + 1)


def _likeness(words, lines):
    return SequenceMatcher(None, words, _words("".join(lines)), autojunk=False).ratio()


def _words(text):
    return _WORD.findall(_TIME.sub("TIME", text))


def _same(shown, printed):
    if shown == printed or not (_DECIMAL.fullmatch(shown) and _DECIMAL.fullmatch(printed)):
        return shown == printed
    a, b = Decimal(shown), Decimal(printed)
    return abs(a - b) <= Decimal(10) ** min(a.as_tuple().exponent, b.as_tuple().exponent)
