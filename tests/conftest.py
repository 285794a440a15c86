import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from cuinference.cli import main

os.environ.setdefault("CUINFERENCE_WORKERS", "1")  # Patches do not reach other processes.
os.environ["COLUMNS"] = "120"  # Or lines would break differently in xdist's workers.

settings.register_profile("ci", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("ci")

# Numba, SymPy and Matplotlib keep millions of objects, which Python would search far too often.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_sessionfinish():
    """Collect now and not on the way out, when xdist interrupts a worker after five seconds."""
    gc.collect()
    gc.freeze()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: cli("interval", path, "--json").json."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def real_tables():
    """The folder of public score tables, which the project does not ship."""
    folder = os.environ.get("CUINFERENCE_DATA")
    if not folder:
        pytest.skip("set CUINFERENCE_DATA to a folder of the public score tables")
    return Path(folder)
