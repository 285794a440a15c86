import getpass
import re
import socket
import sys
from functools import partial

import pytest

from cuinference.storage import load_results
from tests.figures import saved_blank
from validation import experiments
from validation.claims import supplement

MINE = """
import sympy as sp
from validation.claims import *

x = sp.Symbol("x", positive=True)

def shown():
    yield Slack("The $c$", 2, 2, note="Tight.")
    yield Finding("The bound is tight.")

def sampled(rng):
    print("noise from a check")
    return for_all(rng.random(50), lambda u: 2 * u <= u * u + 1)

mine = Claim(
    id="mine", paper="My <paper> & 100%", number="Lemma 1",
    statement="For $x>0$, $$2x \\\\le x^2+1.$$",
    parts={"c": CONSTANT}, proof=[symbolic("A square.", lambda c: at_most(c * x, x**2 + 1))],
    checks=[search("Draws.", sampled)], exhibits=[shown], uses=USES,
    errata=[Erratum("notation", "Line 2", "It has $y$.", "It is $x$.")],
)
"""


@pytest.fixture
def mine(tmp_path):
    def write(constant=2, uses=()):
        path = tmp_path / "my_claims.py"
        path.write_text(MINE.replace("CONSTANT", str(constant)).replace("USES", repr(uses)))
        return path

    return write


def statuses(claims):
    return {claim["id"]: claim["status"] for claim in claims}


def test_a_users_claim_may_rest_on_ours(cli, mine):
    result = cli("verify", mine(uses=["coupled-lemma-4.1"]), "--json")
    assert result.status == 0
    assert statuses(result.json["claims"]) == {"mine": "proved"}
    assert statuses(result.json["supporting"]) == {"coupled-lemma-4.1": "proved"}


def test_a_false_claim_exits_with_1_and_still_gets_its_supplement(cli, mine, tmp_path):
    result = cli("verify", mine(constant=5), "--out", tmp_path / "out")
    assert result.status == 1
    assert "mine failed: A square. False by" in result.out
    assert "Failed: Lemma 1" in (tmp_path / "out" / "index.html").read_text("utf-8")


def test_the_supplement_is_anonymous_and_the_same_for_the_same_seed(cli, mine, tmp_path):
    def written(name):
        assert cli("verify", mine(), "--out", tmp_path / name).status == 0
        paths = [path for path in (tmp_path / name).rglob("*") if path.is_file()]
        return {path.relative_to(tmp_path / name).as_posix(): path.read_bytes() for path in paths}

    files = written("first")
    assert files == written("second")
    assert set(supplement.MAIN_FILES) < set(files)
    assert statuses(load_results(tmp_path / "first" / "results.json")["claims"]) == {
        "mine": "proved"
    }
    page = re.sub(r"base64,[^)]*|<style>.*?</style>", "", files["index.html"].decode(), flags=re.S)
    assert page.index("The bound is tight.") < page.index("<main>")
    for private in (getpass.getuser(), socket.gethostname()):
        assert not re.search(rf"\b{re.escape(private)}\b", page + files["results.json"].decode())
    assert not any(str(tmp_path).encode() in c or b"my_claims" in c for c in files.values())


def test_a_title_and_authors_may_be_given(cli, mine, tmp_path):
    names = "--title", "My <proofs>", "--author", "Ann", "--author", "Bo"
    assert cli("verify", mine(), "--out", tmp_path / "out", *names).status == 0
    page = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "<h1>My &lt;proofs&gt;</h1>" in page
    assert "Ann and Bo" in page


def test_without_the_pdf_extra_the_rest_is_written(cli, mine, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    result = cli("verify", mine(), "--out", tmp_path / "out")
    assert ".[pdf]" in result.err
    assert "supplement.pdf" not in result.err
    assert str(tmp_path / "out" / "latex") in result.err
    assert (tmp_path / "out" / "index.html").exists()


def test_a_folder_of_someone_elses_is_refused_before_any_work(cli, mine, tmp_path):
    (tmp_path / "index.html").write_text("theirs")
    result = cli("verify", mine(), "--out", tmp_path)
    assert (result.status, result.out) == (2, "")
    assert (tmp_path / "index.html").read_text() == "theirs"


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("lemma-4.1", "coupled-lemma-4.1"),
        ("absent.py", "Cannot read"),
        ("empty.py", "defines no claim"),
        ("--experiments", "needs --out"),
        ("--author=Me", "needs --out"),
    ],
)
def test_bad_input_exits_with_2(cli, tmp_path, monkeypatch, argument, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.py").touch()
    result = cli("verify", argument)
    assert result.status == 2
    assert message in result.err


@saved_blank
def test_the_experiments_join_the_supplement(cli, mine, tmp_path, monkeypatch):
    small = partial(experiments.reproduce, ["figure-2b"], runs=2, horizon=100)
    monkeypatch.setattr(experiments, "reproduce", small)
    assert cli("verify", mine(), "--experiments", "--out", tmp_path / "out").status == 0
    assert "<h2>Experiments</h2>" in (tmp_path / "out" / "index.html").read_text("utf-8")
    assert len(list((tmp_path / "out" / "latex" / "figures").iterdir())) == 1
