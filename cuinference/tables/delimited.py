"""CSV and its kin."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from cuinference.display import counted
from cuinference.errors import InputError
from cuinference.tables.options import Reading, heading_key
from cuinference.tables.sheet import HEADER_SEARCH_ROWS, Sheet, best_fit, sheet_from_rows

_SEPARATORS = ",;\t| "
_MAX_CELL = 100_000_000  # Exports often carry whole prompts and answers.


def from_delimited(
    name: str, start: str, blocks: Iterable[str], reading: Reading, bytes_read: Callable[[], int]
) -> Sheet:
    """`start` is the first block of text, and `blocks` are the rest."""
    csv.field_size_limit(_MAX_CELL)
    head = start.split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]

    def fit(separator: str) -> tuple[int, int]:
        rows = (next(csv.reader([line], delimiter=separator), []) for line in head)
        found, filled = best_fit(rows, reading.wanted)
        # Spaces also part the words of one heading, so they must show two whole headings.
        return (found, filled) if separator != " " else (found if found > 1 else -1, 0)

    if separator := _of_named_rows(head, reading):
        rows = _rows(name, map(_doubled, _whole_lines(chain([start], blocks))), separator)
        rows = chain([("row name", *next(rows))], rows)
        return sheet_from_rows(name, rows, reading, separator=separator, bytes_read=bytes_read)
    separator = max(_SEPARATORS, key=fit)
    if fit(separator) == (1, 1):  # A lone column, whose commas can only be decimal ones.
        separator = "\t"
    rows = _rows(name, _whole_lines(chain([start], blocks)), separator)
    if separator == "\t":
        rows = _unswallowed(name, rows)
    return sheet_from_rows(name, rows, reading, separator=separator, bytes_read=bytes_read)


def _of_named_rows(head: list[str], reading: Reading) -> str | None:
    """The separator, if each row starts with a name that has no heading, as R writes them.

    A heading may also be missing at the end, so the names must be in quotes, or else count from
    1 under a heading that is not the item's. A comma may be a decimal one, and is not tried.
    """
    ids = set(map(heading_key, (*reading.roles.get("item", ()), "id")))
    for separator in " \t;":
        lines = map(_doubled, filter(None, head))
        header, *rows = [*csv.reader(lines, delimiter=separator)] or [[]]
        rows = rows[:-1] or rows  # The last may have been cut.
        if not rows or any(len(row) != len(header) + 1 for row in rows) or not all(header):
            continue
        names = [row[0] for row in rows]
        quoted = all(line.startswith('"') for line in head[:2]) and len({*names}) == len(rows)
        counting = names == [str(n + 1) for n in range(len(rows))]
        if any(row[-1] for row in rows) and (
            quoted or (counting and heading_key(header[0]) not in ids)
        ):
            return separator
    return None


def _doubled(text: str) -> str:
    """R writes a backslash before a quote inside a cell."""
    return text.replace('\\"', '""')


def _whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for block in blocks:
        lines, end, rest = block.rpartition("\n")
        if end:
            yield "".join([*unfinished, lines, end])
            unfinished.clear()
        unfinished.append(rest)
    yield "".join(unfinished)


def _rows(name: str, blocks: Iterable[str], separator: str) -> Iterator[tuple[str, ...]]:
    # Strict, because an unclosed quote would swallow rows; but spaces after a quote are harmless.
    if separator != " ":
        padding = re.compile(rf'" +(?=[{re.escape(separator)}\n]|$)')
        blocks = (padding.sub('"', block) for block in blocks)
    lines = chain.from_iterable(map(io.StringIO, blocks))
    done = 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            done += 1
            yield tuple(row)  # The garbage collector would go through lists again and again.
    except csv.Error:
        raise InputError(
            f"{name}, row {done + 1}: a quoted cell is not closed properly. End it with a quote, "
            "and double any quote inside it."
        ) from None


def _unswallowed(name: str, rows: Iterable[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """Tab-separated text is often unquoted, and two stray quotes then hide the rows between."""
    for number, row in enumerate(rows, start=1):
        if "\n" in (text := "\t".join(row)):
            lines = text.split("\n")
            if {line.count("\t") for line in lines if line} == {len(row) - 1} != {0}:
                raise InputError(
                    f"{name}, row {number}: a cell starts with a quote, which would swallow the "
                    f"next {counted(len(lines) - 1, 'line')}. Remove the quote, or save the table "
                    "with quoting."
                )
        yield row
