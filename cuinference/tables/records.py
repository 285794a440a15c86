"""JSON and JSON Lines, and the lists and dictionaries that they become."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import pandas as pd

from cuinference.cautions import Caution
from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.tables.conventions import MODELS, SETUPS
from cuinference.tables.frames import from_frame
from cuinference.tables.glimpses import encodable
from cuinference.tables.nesting import flatten
from cuinference.tables.offers import offer
from cuinference.tables.options import Reading, heading_key
from cuinference.tables.sheet import Gatherer, Sheet, chunks, sheet_from_rows

MAX_FIELDS = 20_000
_SAMPLES = 20
_USUAL_LISTS = ("samples", "results", "records", "rows")
_UNFINISHED = ("started", "running", "error", "failed", "cancelled", "canceled", "aborted")
_HASHED = re.compile(r"\.[0-9a-f]{32,}(\.|$)")  # Such a key is an entry in a store, and no field.
# Between JSON values there may be commas, lines of comment and a Markdown fence.
_GAP = r"(?:[\s,]|(?://|#|```).*+)*+"
_START = re.compile(_GAP + r'(?:\{\s*["\'}]|\[\s*[\[\]{])')
_LIST_OF_OBJECTS = re.compile(_GAP + r"\[(?=\s*\{)")
_NEXT_VALUE = re.compile(_GAP + "(?=.)")


def is_json(start: str) -> bool:
    return bool(_START.match(start, endpos=100_000))


def from_json(
    name: str, start: str, blocks: Iterator[str], reading: Reading, bytes_read: Callable[[], int]
) -> Sheet:
    """`start` is the first block of text, and `blocks` are the rest."""
    opening = _LIST_OF_OBJECTS.match(start)
    values = _values(name, start, blocks, opening.end() if opening else 0)
    head = list(islice(values, 2))
    if len(head) == 1 and not opening:
        return from_value(name, head[0], reading)
    if reading.records:
        raise InputError(f"{name} is a list of records already. Leave out --records.")
    return _from_records(name, chain(head, values), reading, bytes_read)


def _values(name: str, text: str, blocks: Iterator[str], position: int) -> Iterator[Any]:
    """The values one at a time. A position above 0 is just inside a list that holds them all."""
    decode, in_list = json.JSONDecoder().raw_decode, position > 0
    closed, lines_before, wanted = False, 0, 1

    def invalid(cause: str, place: int) -> InputError:
        line = lines_before + text.count("\n", 0, place) + 1
        return InputError(f"{name} is not valid JSON or JSON Lines: {cause} (line {line}).")

    while True:
        fault = None
        while gap := _NEXT_VALUE.match(text, position):
            if closed:
                raise invalid("there is more after the end of the list", gap.end())
            if in_list and text[gap.end()] == "]":
                closed, position = True, gap.end() + 1
                continue
            try:
                value, position = decode(text, gap.end())
            except json.JSONDecodeError as error:
                fault = invalid(error.msg.removesuffix(" at"), error.pos)
                if text.find("\n", error.pos) >= 0:  # No token spans lines: more will not help.
                    raise fault from None
                break
            except (ValueError, RecursionError):
                raise invalid("a value is too long or nested too deeply", gap.end()) from None
            wanted = 1
            yield value
        if not (more := list(islice(blocks, wanted))):
            if fault or (in_list and not closed):
                raise fault or invalid("the list is not closed", len(text))
            return
        lines_before += text.count("\n", 0, position)
        text, position, wanted = "".join([text[position:], *more]), 0, 8 * wanted
        del more


def from_value(name: str, value: Any, reading: Reading) -> Sheet:
    """Records, bare or wrapped in an object, or the layouts that pandas writes."""
    if isinstance(value, list):
        if value and all(isinstance(row, list) for row in value):
            return sheet_from_rows(name, value, reading)
        return _from_records(name, value, reading)
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return from_value(name, [value["columns"], *value["data"]], reading)
    fields = flatten(dict(value))
    lists = [path for path, inner in fields.items() if _holds_records(inner)]
    wrapped = [path for path in lists if path in value]
    if len(wrapped) == 1 and not reading.records and not reading.seeks(wrapped):
        return from_document(name, fields, replace(reading, records=str(wrapped[0])))
    if reading.records or (lists and not reading.seeks(fields)):
        return from_document(name, fields, replace(reading, log=True))
    if all(isinstance(v, dict) for v in value.values()) and all(str(k).isdigit() for k in value):
        return _from_records(name, value.values(), reading)
    if not all(map(pd.api.types.is_list_like, value.values())):
        return _from_records(name, [value], reading)
    try:
        columns = {_heading(key): _exact(column) for key, column in value.items()}
        return from_frame(name, pd.DataFrame(columns), reading)
    except (ValueError, TypeError):
        sized = {key: column for key, column in value.items() if hasattr(column, "__len__")}
        lengths = listed(f"{key!r} has {len(column)}" for key, column in sized.items())
        raise InputError(f"{name}: the columns must have one length, but {lengths}.") from None


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def from_document(
    name: str,
    fields: Mapping[str, Any],
    reading: Reading,
    streams: Mapping[str, Iterable[Any]] = {},
    bytes_read: Callable[[], int] = int,
) -> Sheet:
    """One of an object's lists of records. Its other `fields` are columns with a single value."""
    lists = {str(p): own for p, own in fields.items() if _holds_records(own)} | dict(streams)
    path = _records_path(name, list(lists), reading.records)
    sheet = _from_records(name, lists[path], reading, bytes_read)
    if reading.records is None:
        sheet.notes.append(f"The rows were taken from {path!r}; --records chooses another list.")
    named = [reading.roles[r] for r in reading.roles.keys() - {*reading.unnamed, *reading.scores}]
    sought = {heading_key(h) for own in (*named, reading.where, MODELS, SETUPS) for h in own}
    shared = {
        encodable(str(field)): pd.Series(value, sheet.cells.index)
        for field, value in fields.items()
        if isinstance(value, str | int) and heading_key(field) in sought and not sheet.find(field)
    }
    if (status := str(fields.get("status")).casefold()) in _UNFINISHED:
        sheet.warnings.append(unfinished(f"{name} has the status {status!r}"))
    return replace(sheet.with_columns(shared), log=reading.log)


def _records_path(name: str, paths: list[str], given: str | None) -> str:
    if given is None:
        fits = [path for path in paths if path.rpartition(".")[2] in _USUAL_LISTS]
    else:
        fits = [path for path in paths if path == given]
    if len(fits) == 1 or (given is None and len(paths) == 1):
        return (fits or paths)[0]
    cause = f"has no list of records at {given!r}" if given else "does not say which are its rows"
    choices = [("", {"records": path}) for path in (fits or paths)[:8]]
    raise InputError(f"{name} {cause}. {offer(*choices) if choices else 'It holds no such list.'}")


def unfinished(sign: str) -> Caution:
    return Caution(
        "rows-not-random",
        f"{sign}, so its run did not finish. The items that did finish may be the easy ones, and "
        "there is no guarantee. Finish the run.",
    )


def _heading(key: object) -> object:
    return encodable(key) if isinstance(key, str) else key


def _exact(column: Any) -> Any:
    """Left to itself, pandas rounds whole numbers to floats if there is a gap among them."""
    if isinstance(column, dict):
        return pd.Series(list(column.values()), pd.Index(list(column), dtype=object), dtype=object)
    return (
        pd.Index(column, object, tupleize_cols=False) if type(column) in (list, tuple) else column
    )


def _from_records(
    name: str, records: Iterable[Any], reading: Reading, bytes_read: Callable[[], int] = int
) -> Sheet:
    body = Gatherer(name)
    places: dict[object, int] = {}
    first: list[dict[str, Any]] = []
    for chunk in chunks(records, bytes_read):
        for row, record in enumerate(chunk, start=body.rows + 1):
            if not isinstance(record, dict):
                raise InputError(f'{name}, row {row}: expected an object such as {{"ground": 1}}.')
        flat = list(map(flatten, chunk))
        first += flat[: _SAMPLES - len(first)]
        keys = dict.fromkeys(chain.from_iterable(flat))
        keys = {key: None for key in keys if key in places or not _HASHED.search(str(key))}
        if new := {key: encodable(str(key)) for key in keys if key not in places}:
            if len(places) + len(new) > MAX_FIELDS:
                raise InputError(
                    f"{name} has more than {MAX_FIELDS:,} different fields, which is the limit. "
                    "Export only the arm, item and score fields."
                )
            in_use = reading.in_use([*body.headings, *new.values()])
            for key, heading in new.items():
                places[key] = len(places)
                body.add_column(heading, in_use=heading in in_use)
        body.add_rows(len(flat), {places[key]: [row.get(key) for row in flat] for key in keys})
    samples: dict[str, list[Any]] = {}
    for key, cell in chain.from_iterable(record.items() for record in first):
        if _holds_records(cell):
            samples.setdefault(str(key), []).append(cell)
    return replace(body.sheet(), samples=samples)
