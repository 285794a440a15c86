"""A large table as it was read, kept so that each command need not parse it again.

The cache is a Parquet file with a row for each cell. It holds nothing that the table does not, and
it counts only while the table's bytes are the same. A missing or damaged one is made again.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cuinference.audit.table import Benchmark
from cuinference.errors import InputError
from cuinference.kinds import Integers
from cuinference.storage import write_atomically
from cuinference.tables.scores import Doubt
from cuinference.tables.sources import files_of
from cuinference.version import __version__

WORTH_CACHING = 2_000_000  # Bytes of table.
_GROUP = 8192  # Cells whose text is read together.
_DAMAGE = (OSError, ValueError, KeyError, TypeError, pa.ArrowException)
_PLAIN = ("arms", "judges", "notes", "extremes")


def digest_of(table: Any, labels: Any) -> str | None:
    """Of a table that is large enough to be cached. Several files' paths may name its arms."""
    if not all(parts := [files_of(given) for given in (table, labels) if given is not None]):
        return None
    digest, files = hashlib.sha256(__version__.encode()), [f for part in parts for f in part]
    try:
        if sum(path.stat().st_size for path in files) < WORTH_CACHING:
            return None
        for path in files:
            digest.update(os.fsencode(path.resolve()) * (len(files) > 1))
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    except OSError:  # The reader will say what is wrong.
        return None
    return digest.hexdigest()


def store(path: Path, key: str, benchmark: Benchmark) -> None:
    numbers = {"ground": benchmark.ground, "same": benchmark.same}
    numbers |= {f"judge {j}": scores for j, scores in enumerate(benchmark.coarse)}
    flat = {name: grid.T.ravel() for name, grid in numbers.items() if grid is not None}
    facts = {name: getattr(benchmark, name) for name in (*_PLAIN, "name", "in_unit", "aliases")}
    facts |= {"items": benchmark.items.tolist(), "doubts": [*map(asdict, benchmark.doubts)]}
    described = json.dumps(facts)

    def group(start: int) -> pa.Table:
        cells = np.arange(start, min(start + _GROUP, benchmark.ground.size))
        columns = {name: column[cells] for name, column in flat.items()}
        texts = benchmark.text(cells) if benchmark.text else pa.table({})
        columns |= {f"text {h}": texts[h].cast(pa.large_string()) for h in texts.column_names}
        return pa.table(columns, metadata={"facts": described, "seal": _seal(key, described)})

    content = pa.BufferOutputStream()
    options = {"compression": "zstd", "write_page_checksum": True, "write_statistics": False}
    with pq.ParquetWriter(content, group(0).schema, **options) as writer:
        for start in range(0, benchmark.ground.size, _GROUP):
            writer.write_table(group(start))
    with contextlib.suppress(InputError):  # In a folder that is full or read-only, do without.
        write_atomically(path, content.getvalue().to_pybytes())


def load(path: Path, key: str, source: Any, options: Mapping[str, Any]) -> Benchmark | None:
    try:
        file = _open(path)
        stored = file.schema_arrow.metadata
        if stored[b"seal"].decode() != _seal(key, described := stored[b"facts"].decode()):
            return None
        facts, names = json.loads(described), file.schema_arrow.names
        numbers = file.read([n for n in names if not n.startswith("text ")], use_threads=False)
        shape = len(facts["arms"]), len(facts["items"])
        grids = {
            name: np.ascontiguousarray(numbers[name].to_numpy().reshape(shape[::-1]).T)
            for name in numbers.column_names
        }
        judges = [grids[f"judge {j}"] for j in range(len(facts["judges"]))]
        facts["name"] = source if isinstance(source, str) else facts["name"]  # It may have moved.
        texts = [name for name in names if name.startswith("text ")]
        return Benchmark(
            **facts
            | {name: tuple(facts[name]) for name in _PLAIN}
            | {"items": np.array(facts["items"], dtype=object)}
            | {"doubts": tuple(Doubt(**doubt) for doubt in facts["doubts"])},
            coarse=np.array(judges).reshape(-1, *shape),
            ground=grids["ground"],
            same=grids.get("same"),
            text=partial(_text, path, texts) if texts else None,
            source=source,
            options=options,
        )
    except _DAMAGE:
        return None


def _seal(key: str, described: str) -> str:
    """Parquet has checksums for its pages, but none for what describes them."""
    return hashlib.sha256((key + described).encode()).hexdigest()


def _open(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(path, page_checksum_verification=True)


def _text(path: Path, names: list[str], cells: Integers) -> pa.Table:
    groups, rows = np.divmod(cells, _GROUP)
    try:
        file = _open(path)
        pieces = [
            file.read_row_group(group, names, use_threads=False).take(rows[groups == group])
            for group in np.unique(groups if len(cells) else [0]).tolist()
        ]
    except _DAMAGE:
        path.unlink(missing_ok=True)
        raise InputError(f"The cache {path} was damaged, and is removed. Try again.") from None
    table = pa.concat_tables(pieces).take(np.argsort(np.argsort(groups, kind="stable")))
    return table.rename_columns([name.removeprefix("text ") for name in names])
