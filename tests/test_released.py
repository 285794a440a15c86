"""What a release promised is still there: names, signatures, flags and JSON keys.

Each release adds a file to `fixtures/`, and none is ever edited:

    python -m tests.test_released > tests/fixtures/interface-VERSION.txt
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

from cuinference.cli import app, main
from tests.figures import saved_blank

ROOT = Path(__file__).parents[1]
RELEASES = sorted((ROOT / "tests" / "fixtures").glob("interface-*.txt"))
PACKAGES = re.findall(r"^## `(.+)`$", (ROOT / "docs" / "api.md").read_text("utf-8"), re.MULTILINE)
QUICK = "--runs 2 --skip-checks --workers 1"
COMMANDS = {
    "audit-replay": "audit replay {labelled} --above 0.1 --runs 2 --workers 1",
    "audit-start": "audit start {table} --state {folder}/audit.json",
    "audit-status": "audit status --state {folder}/audit.json",
    "bounds-coupled": "bounds xstest",
    "bounds-multi-fidelity": "bounds {search}",
    "bounds-least": "bounds xstest --least horizon --target 0.01",
    "bounds-sweep": "bounds xstest --sweep horizon=1e3,1e4",
    "compare": "compare {table}",
    "compare-gate": "compare {table} --baseline a",
    "coverage": "coverage hoeffding --on bernoulli:0.5 --n 5 --runs 50 --workers 1",
    "coverage-exact": "coverage hoeffding --on bernoulli:0.5 --n 5 --exact --workers 1",
    "coverage-search": "coverage hoeffding --search --range 0 1 --n 5 --candidates 4 --workers 1",
    "example": "examples xstest",
    "examples": "examples",
    "interval": "interval {table}",
    "interval-gate": "interval {table} --above 0.1",
    "order": "order {table}",
    "plan": "plan {table} --ground-cost 1 --coarse-cost 0.01",
    "prove": "prove x>=0",
    "report": f"report {{table}} --algorithm cuucb --horizon 200 {QUICK} --out {{folder}}/report",
    "reproduce": "reproduce figure-2b --runs 2 --horizon 200 --workers 1",
    "run-coupled": "run xstest --algorithm cuucb --horizon 200 --runs 2 --ground-fraction 0.5",
    "run-multi-fidelity": "run {search} --algorithm iise --runs 2 --workers 1",
    "verify": "verify coupled-lemma-4.1 --workers 1",
}
# A default may change only to correct a wrong result. This one depended on the rows' order.
CORRECTED = re.compile(r".*method(\))? defaults to 'betting'")


def parameter_facts(name, function):
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # Exceptions have no signature.
        return
    for place, p in enumerate(p for p in parameters if p.name != "self"):
        if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD, p.VAR_POSITIONAL):
            yield f"{name}({'*' if p.kind == p.VAR_POSITIONAL else p.name}) is at {place}"
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY):
            yield f"{name}({p.name}) is a keyword"
        if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            yield f"{name}({p.name}) is required"
        elif isinstance(p.default, str | int | float | None):
            yield f"{name}({p.name}) defaults to {p.default!r}"


def python_facts():
    for package in PACKAGES:
        module = importlib.import_module(package)
        for short in module.__all__:
            name, value = f"{package}.{short}", getattr(module, short)
            yield f"{name} exists"
            if callable(value):
                yield from parameter_facts(name, value)
            if inspect.isclass(value) and not issubclass(value, Exception):
                fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
                inherited = dir(str) if issubclass(value, str) else ()  # These vary with Python.
                for member in {*dir(value), *(field.name for field in fields)} - {*inherited}:
                    if not member.startswith("_"):
                        yield f"{name}.{member} exists"
                        if callable(method := getattr(value, member, None)):
                            yield from parameter_facts(f"{name}.{member}", method)


def commands(group, prefix=""):
    for name, definition in getattr(group, "commands", {}).items():
        yield prefix + name, definition
        yield from commands(definition, f"{name}-")


def flag_facts():
    for command, definition in commands(typer.main.get_command(app)):
        for p in definition.params:
            is_flag = p.param_type_name == "option"
            for word in [*p.opts, *p.secondary_opts] if is_flag else ["ARGUMENT"]:
                values = 0 if is_flag and p.is_flag else p.nargs
                yield f"{command} {word} takes {values}{' each time' * p.multiple}"
                if p.multiple:
                    yield f"{command} {word} takes {values}"
                if p.required:
                    yield f"{command} {word} is required"
                elif isinstance(p.default, str | int | float):
                    yield f"{command} {word} defaults to {p.default!r}"


def paths(value, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from paths(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from paths(inner, f"{path}[]")


def key_facts():
    rng = np.random.default_rng(0)
    truth = 1.0 * (rng.random(600) < 0.5)
    items = np.tile(np.arange(300), 2)
    columns = {"arm": np.repeat(["a", "b"], 300), "item": items}
    scores = {
        "ground": np.where(items % 5 == 0, truth, np.nan),
        "coarse": np.where(rng.random(600) < 0.95, truth, 1 - truth),
    }
    with tempfile.TemporaryDirectory() as folder:
        files = {
            "folder": folder,
            "table": f"{folder}/table.csv",
            "labelled": f"{folder}/labelled.csv",
            "search": ROOT / "tests" / "fixtures" / "multi-fidelity-v1.toml",
        }
        pd.DataFrame(columns | scores).to_csv(files["table"], index=False)
        pd.DataFrame(columns | {"ground": truth}).to_csv(files["labelled"], index=False)
        for name, line in COMMANDS.items():
            with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
                main([*(word.format(**files) for word in line.split()), "--json"])
            yield from (f"{name} writes {path}" for path in paths(json.loads(out.getvalue())))


def current_facts():
    return {*python_facts(), *flag_facts(), *key_facts()}


@pytest.fixture(scope="module")
def current():
    with saved_blank:
        return current_facts()


def broken_promises(released, current):
    """What has gone, and what a released function or command now demands and did not."""
    needs = {fact for fact in current ^ released if fact.endswith(" is required")}
    gone = {fact for fact in released - current - needs if not CORRECTED.fullmatch(fact)}
    known = {re.split(r"[( ]", fact)[0] for fact in released}
    demanded = {fact for fact in needs - released if re.split(r"[( ]", fact)[0] in known}
    return sorted(gone | demanded)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_the_released_interface_is_kept(release, current):
    assert broken_promises(set(release.read_text("utf-8").splitlines()), current) == []


@pytest.mark.parametrize(
    "fact",
    [
        "cuinference.compare exists",
        "cuinference.mean_interval(coarse) is at 1",
        "cuinference.compare(tolerance) defaults to 0.0",
        "compare --tolerance takes 1",
        "compare writes .pairs[].low",
    ],
)
def test_a_dropped_promise_is_noticed(fact, current):
    released = set(RELEASES[0].read_text("utf-8").splitlines())
    assert broken_promises(released, current - {fact}) == [fact]


def test_a_new_required_argument_is_noticed(current):
    demand = "cuinference.compare(judge) is required"
    assert broken_promises(current, current | {demand}) == [demand]


if __name__ == "__main__":
    print("\n".join(sorted(current_facts())))
