"""How a study is cut into chunks, and where each chunk's randomness comes from."""

import zlib
from collections.abc import Iterator

import numpy as np


def random_stream(seed: int, cell: int | str, chunk: int) -> np.random.Generator:
    """The random generator of one chunk of one cell. It never depends on the worker."""
    key = zlib.crc32(cell.encode()) if isinstance(cell, str) else cell
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(key, chunk)))


def chunks(runs: int, size: int) -> Iterator[tuple[int, int]]:
    """Cut a number of runs into chunks, and give each one's index and size."""
    for index, start in enumerate(range(0, runs, size)):
        yield index, min(size, runs - start)
