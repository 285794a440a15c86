"""What a state remembers of its table: enough to tell that it changed, and where.

It rests on the content, so a table that is moved, sorted or saved in another format is the same.
Stored states hold these digests, so how they are made may never change.
"""

import base64
import hashlib
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cuinference.audit.table import Benchmark
from cuinference.display import listed
from cuinference.kinds import Floats

_Marks = NDArray[np.uint32]
_BITS = 24  # About seven digits. Programs that save a table again often change the sixteenth.


@dataclass(frozen=True)
class Fingerprint:
    """`columns` has a digest for each column and arm, and `by_item` two bytes for each item.

    The digests of `texts` are kept apart, since the columns that worklists show may be changed.
    """

    arms: list[str]
    items: int
    ids: str
    columns: dict[str, list[str]]
    texts: dict[str, list[str]]
    by_item: str

    @classmethod
    def of(cls, benchmark: Benchmark) -> "Fingerprint":
        ids, columns, texts = _text_marks(benchmark.items), _columns(benchmark), _texts(benchmark)
        rows = np.ascontiguousarray(np.vstack([ids, *columns.values(), *texts.values()]).T, "<u4")
        by_item = np.array([zlib.crc32(row) for row in rows]).astype("<u2")
        return cls(
            list(benchmark.arms),
            len(ids),
            short_digest("\0".join(benchmark.items).encode()),
            _by_arm(columns),
            _by_arm(texts),
            base64.b64encode(by_item.tobytes()).decode(),
        )

    def salt(self) -> int:
        """A number that changes with any score or text, but not with the headings."""
        return zlib.crc32(str(sorted((self.columns | self.texts).values())).encode())

    def change(self, new: "Fingerprint", benchmark: Benchmark) -> str | None:
        """What differs in the benchmark, whose fingerprint is `new`."""
        if self.arms != new.arms:
            return _gone_and_new("arm", self.arms, new.arms)
        if self.columns.keys() != new.columns.keys():
            return f"it had {listed(self.columns)}, and has {listed(new.columns)}"
        items = self._changed_items(new, benchmark)
        if self.ids != new.ids:
            where = f" (in alphabetical order, first at or before {items[0]})" if items else ""
            if self.items == new.items:
                return f"the ids of its items differ{where}, as when 007 is saved as 7"
            return f"it had {self.items:,} items, and has {new.items:,}{where}"
        before, after = self.columns | self.texts, new.columns | new.texts
        changes = [
            f"{column} of arm {arm!r}"
            for column in before
            if column in after
            for arm, old, digest in zip(self.arms, before[column], after[column], strict=True)
            if old != digest
        ]
        where = f", on item{'s' * (len(items) > 1)} {listed(items, 3)}" if items else ""
        return f"there is a difference in {listed(changes, 3)}{where}" if changes else None

    def _changed_items(self, new: "Fingerprint", benchmark: Benchmark) -> list[str]:
        if list(self.texts) != list(new.texts):
            return []
        old, now = (np.frombuffer(base64.b64decode(f.by_item), "<u2") for f in (self, new))
        both = min(len(old), len(now))
        return [repr(item) for item in benchmark.items[:both][old[:both] != now[:both]]]


def _gone_and_new(noun: str, old: list[str], new: list[str]) -> str:
    parts = {"lacks": sorted({*old} - {*new}), "has gained": sorted({*new} - {*old})}
    return listed(f"it {verb} {noun} {listed(map(repr, n), 3)}" for verb, n in parts.items() if n)


def _columns(benchmark: Benchmark) -> dict[str, _Marks]:
    judges = zip(benchmark.judges, benchmark.coarse, strict=True)
    columns = {"the labels": _number_marks(benchmark.ground)}
    columns |= {f"the scores in {judge!r}": _number_marks(scores) for judge, scores in judges}
    if benchmark.same is not None:
        columns["the identical outputs"] = benchmark.same.astype(np.uint32)
    return columns


def _texts(benchmark: Benchmark) -> dict[str, _Marks]:
    if benchmark.text is None:
        return {}
    table, marks = benchmark.text(np.arange(benchmark.ground.size)), {}
    for heading in table.column_names:
        column = table[heading].combine_chunks()
        distinct = _text_marks(text.as_py() for text in column.dictionary)
        by_item = distinct[column.indices.to_numpy()].reshape(-1, len(benchmark.arms))
        marks[f"the text in {heading!r}"] = by_item.T
    return marks


def _number_marks(scores: Floats) -> _Marks:
    fractions, exponents = np.frexp(scores)
    rounded = np.ldexp(np.round(fractions * 2.0**_BITS), exponents - _BITS) + 0.0
    bits = np.nan_to_num(rounded, nan=np.inf).view(np.uint64)
    return np.array(bits ^ (bits >> np.uint64(32)), np.uint32)


def _text_marks(texts: Iterable[str]) -> _Marks:
    """Each format keeps white space and accents in its own way, which does not count."""
    plain = (unicodedata.normalize("NFKC", text).encode() for text in texts)
    bare = (text.translate(None, b" \t\r\n") for text in plain)
    return np.fromiter(map(zlib.crc32, bare), np.uint32)


def _by_arm(columns: dict[str, _Marks]) -> dict[str, list[str]]:
    return {
        name: [short_digest(row.astype("<u4").tobytes()) for row in marks]
        for name, marks in columns.items()
    }


def short_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
