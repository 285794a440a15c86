"""What holds for every command: options given twice, help, and standard output."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import typer

from cuinference.cli import COMMANDS, app

OPTIONS = {
    name: [p for p in command.params if p.param_type_name == "option"]
    for name, command in typer.main.get_command(app).commands.items()
}
NOISY = """
import ctypes, os, subprocess, sys

def noise():
    print("python", file=sys.__stdout__)
    os.write(1, b"descriptor")
    ctypes.CDLL(None).printf(b"stdio")

noise()
subprocess.run(["echo", "child"])

def whole_range(x):
    noise()
    return 0, 1
"""


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("item,ground,a,b\n模,1,1,0\né,0,0,1\n3,1,1,1\n", "utf-8")
    return path


def run(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "cuinference", *map(str, arguments)]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment
    )


@pytest.mark.parametrize("name", OPTIONS)
def test_no_option_of_one_value_takes_two(cli, name):
    for option in OPTIONS[name]:
        if not (option.multiple or option.is_flag):
            first, second = ([option.opts[0], *value * option.nargs] for value in "12")
            outcome = cli(name, *["input"] * (name != "examples"), *first, *second)
            assert outcome.status == 2
            assert f"{' '.join(first)} and {' '.join(second)} were both given" in outcome.err


def test_a_flag_and_its_opposite_are_refused(cli):
    outcome = cli("coverage", "clt", "--search", "--binary", "--no-binary")
    assert (outcome.status, outcome.out) == (2, "")
    assert "--binary and --no-binary" in outcome.err


def test_the_same_value_twice_and_a_list_are_accepted(cli):
    twice = "--exact --exact --json --json --confidence 0.9 --confidence=.90 --n 2 --n 3"
    found = cli("coverage", "hoeffding", "--on", "bernoulli:0.5", *twice.split()).json
    assert (found["confidence_level"], [cell["n"] for cell in found["cells"]]) == (0.9, [2, 3])


@pytest.mark.parametrize("words", [[], *([command.__name__] for command in COMMANDS)])
def test_help_shows_no_value_after_a_flag(cli, words):
    page = cli(*words, "--help").out
    assert "--help" in page
    assert not re.search(r"<(bool|str|int|float|path)|\[\[", page)


def test_data_are_utf_8_in_any_locale(cli, table):
    order = run("order", table, PYTHONIOENCODING="cp1252").stdout.decode()
    assert {line.split(",")[1] for line in order.splitlines()} == {"item", "模", "é", "3"}
    example = run("examples", "xstest", PYTHONIOENCODING="utf-16").stdout.decode()
    assert tomllib.loads(example) == tomllib.loads(cli("examples", "xstest").out)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("word", ["examples", "--help"])
def test_a_full_disk_is_one_message(word):
    with Path("/dev/full").open("wb") as full:
        done = run(word, stdout=full)
    assert done.returncode == 2
    assert done.stderr == b"Error: Cannot write to standard output: No space left on device.\n"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = run("--version", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
def test_what_a_users_code_writes_goes_to_standard_error(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    done = run("coverage", f"{tmp_path}/noisy.py:whole_range", "--n", 2, "--exact", "--json")
    assert json.loads(done.stdout)["verdict"] == "covers"
    assert all(word in done.stderr for word in (b"python", b"descriptor", b"stdio", b"child"))
