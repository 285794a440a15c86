"""Running a page's examples from top to bottom, in a folder that holds only `examples/`."""

import contextlib
import io
import os
import shlex
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from unittest import mock

from cuinference import PremiseWarning
from cuinference.cli import main
from tests.manual.pages import ROOT, examples

_PROGRAMS = {"pytest": [sys.executable, "-m", "pytest"], "cat": ["cat"], "head": ["head"]}


def run_page(text, folder, *, slow):
    """Each example that was run, with what it printed."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    chosen = [example for example in examples(text) if slow or "slow" not in example.marks]
    namespace = {"__name__": "example"}
    with (
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, COLUMNS="100", PYTEST_ADDOPTS=""),
        warnings.catch_warnings(action="ignore", category=PremiseWarning),
    ):
        return [
            (example, _run(example, namespace).replace(f"{Path.cwd()}/", "")) for example in chosen
        ]


def _run(example, namespace):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if "file" in example.marks:
            path = Path(example.marks["file"])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(example.code, "utf-8")
        elif example.language == "python":
            exec(compile(example.code, "example", "exec"), namespace)
        elif example.language == "sh":
            for line in example.code.replace("\\\n", " ").splitlines():
                _run_line(shlex.split(line, comments=True), int(example.marks.get("exit", 0)))
    return printed.getvalue()


def _run_line(words, expected):
    if not words or words[0] not in {"cuinference", *_PROGRAMS}:
        return
    redirected = ">" in words
    status, out, err = _call(*(words[:-2] if redirected else words))
    assert status == expected, f"{shlex.join(words)} exits with {status}:\n{out}{err}"
    if redirected:
        Path(words[-1]).write_text(out, "utf-8")
    print(err if redirected else out + err, end="")


def _call(program, *arguments):
    if program in _PROGRAMS:
        done = subprocess.run([*_PROGRAMS[program], *arguments], capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr
    out, err = io.StringIO(), io.StringIO()
    try:
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            main(list(arguments))
    except SystemExit as stop:
        return stop.code, out.getvalue(), err.getvalue()
