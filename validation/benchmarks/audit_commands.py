"""The audit's commands on a large table with text, each as a process of its own."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from cuinference.display import Cell, Summary
from validation.benchmarks.setting import Setting

ARMS, LATER = 20, 2000
# `getrusage` would not do for memory: a child inherits its parent's peak.
_MEASURED = """
import atexit, re, sys, time
from cuinference.cli import main

def report():
    peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
    print(time.process_time(), int(peak) // 1024, file=sys.stderr)

atexit.register(report)
main()
"""


def audit_commands(setting: Setting) -> list[Summary]:
    sizes = [10_000] if setting.quick else [10_000, 100_000]
    columns = ["items", "table, MB", "command", "CPU seconds", "peak memory, MB"]
    note = (
        f"{ARMS} arms with nearly equal means, and one judge, as CSV with a prompt and a response "
        "in each row. Each command is a new process, on Linux. Worklists have 20 cells."
    )
    rows = [row for items in sizes for row in _measure(items)]
    return [Summary("The audit's commands", columns, rows, [note])]


def _measure(items: int) -> list[list[Cell]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        truth = _write_table(folder / "table.csv", items)

        def run(*words: str) -> tuple[float, int]:
            state = ["--state", str(folder / "audit.json"), "--json"]
            command = [sys.executable, "-c", _MEASURED, "audit", *words, *state]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode not in (0, 3) or json.loads(done.stdout)["done"]:
                raise RuntimeError(f"`audit {words[0]}` failed, or ended the audit. {done.stderr}")
            seconds, megabytes = done.stderr.split()[-2:]
            return float(seconds), int(megabytes)

        def turn(size: int) -> tuple[tuple[float, int], tuple[float, int]]:
            path = folder / "worklist.csv"
            asking, cells = run("next", "--size", str(size), "--out", str(path)), pd.read_csv(path)
            cells.assign(ground=truth[cells["arm"], cells["item"]]).to_csv(path, index=False)
            return asking, run("add", str(path))

        figures = {"start": run("start", str(folder / "table.csv"), "--tolerance", "0.002")}
        figures["next"], figures["add"] = turn(20)
        figures[f"next --size {LATER}"], figures[f"add, of {LATER:,}"] = turn(LATER)
        figures["next, after those"], figures["add, after those"] = turn(20)
        figures["status"] = run("status")
        next(folder.glob(".*cache")).unlink()
        figures["status, with the cache deleted"] = run("status")
        size = (folder / "table.csv").stat().st_size // 10**6
    return [[items, size, step, round(cpu, 1), peak] for step, (cpu, peak) in figures.items()]


def _write_table(path: Path, items: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    truth = rng.random((ARMS, items)) < np.linspace(0.69, 0.7, ARMS)[:, None]
    words = rng.integers(ord("a"), ord("z") + 1, (5000, 6), np.uint8)
    words[:, -1] = ord(" ")

    def sentences(length: int) -> pa.Array:
        letters = words[rng.integers(len(words), size=(items, length))]
        return pa.array(letters.reshape(items, -1).view(f"S{6 * length}").ravel()).cast(pa.string())

    prompts = sentences(12)
    with path.open("wb") as file:
        for arm, labels in enumerate(truth):
            columns = {"arm": np.full(items, arm), "item": np.arange(items), "prompt": prompts}
            columns |= {"response": sentences(20), "coarse": rng.normal(labels, 0.5).round(3)}
            options = pyarrow.csv.WriteOptions(include_header=arm == 0)
            pyarrow.csv.write_csv(pa.table(columns), file, options)
    return truth.astype(int)
