import dataclasses
import re
import shutil
import subprocess
from functools import partial

import pandas as pd
import pytest
import sympy as sp
from matplotlib.figure import Figure

from cuinference import load_instance
from cuinference.display import Summary, plain_text
from cuinference.errors import InputError
from theory import instance_bounds
from validation.catalogue.registry import registered
from validation.claims import (
    Claim,
    Derivation,
    Erratum,
    Exhibit,
    Paper,
    Witness,
    at_most,
    cited,
    identity,
    symbolic,
    verify,
    write_supplement,
)
from validation.claims.export import claim_files
from validation.claims.page import claims_page
from validation.claims.supplement import supplement
from validation.coverage import check_coverage
from validation.documents.html import render_html
from validation.documents.model import Plot
from validation.engine import Engine

x = sp.Symbol("x", positive=True)
SQUARE = symbolic("A square.", lambda: at_most(2 * x, x**2 + 1))
PAPER = Paper("My paper", reference="Me. My paper. 2026.", copy="The third draft.")
ODD = r"100% of #1 & \input{secret} }{ x_1 ~ é 模"


def claim(id="a", **fields):
    usual = {"paper": PAPER, "number": f"Lemma {id}", "statement": "It holds.", "proof": [SQUARE]}
    return Claim(id=id, **usual | fields)


def checked(*claims):
    return verify(*claims, engine=Engine(workers=1))


def words(verification, **options):
    page = render_html(supplement(verification, **options))
    return " ".join(re.sub(r"<(style|svg).*?</\1>|<[^>]*>", "", page, flags=re.S).split())


def first_page(*claims):
    return " ".join(map(plain_text, supplement(checked(*claims)).findings))


def erratum(kind):
    return Erratum(
        kind, "The sign", "Old.", "New.", Witness("A case.", lambda form: form, False, True)
    )


def test_it_is_anonymous_until_authors_are_given():
    result = checked(claim())
    assert "Supplement to “My paper” Anonymous authors" in words(result)
    assert "Proofs Ann and Bo Findings" in words(result, title="Proofs", authors=["Ann", "Bo"])


def test_it_says_what_a_derivation_would_take_or_leaves_out():
    def square():
        d = Derivation("x")
        d.have("x^2 >= 0")
        return d

    derived = claim("b", proof=[], derivation=square, missing="Rounding.")
    text = words(checked(claim(missing="A limit."), derived))
    assert "Missing for a derivation: A limit." in text
    assert "Left out of the derivation: Rounding." in text


def test_it_names_the_copy_and_lists_each_reference_once():
    known = cited("Known.", "Markov's inequality", "A book.")
    text = words(checked(claim(proof=[known], reconstructed="Torn."), claim("b", proof=[known])))
    assert "My paper [1]. The third draft." in text
    assert text.count("Markov&#39;s inequality [2].") == 2
    assert text.endswith("[1]Me. My paper. 2026. [2]A book.")
    assert "We reconstructed Lemma a of" in text
    assert "The statement is reconstructed. Torn." in text


def test_a_statement_with_no_derivation_is_never_called_proved_or_cited():
    known = cited("Known.", "a book")
    chain = [claim(b, uses=[a], proof=[SQUARE, known]) for a, b in ("ab", "bc", "cd")]
    result = checked(claim(statement="$1 = 2$"), *chain)
    assert [c.status for c in result.claims] == ["proved", "cited", "cited", "cited"]
    table = "".join(line for line in claims_page(result).splitlines() if line.startswith("|"))
    page = re.sub(r"base64,[^)]*", "", render_html(supplement(result)))
    for text in (page, table, *claim_files(result).values()):
        assert not re.search(r"\b(proved|cited)\b", text, re.IGNORECASE)


def counting():
    d = Derivation("whole T", "whole G[n]")
    d.assume("G[0] = 0")
    rule = d.premise("forall n in 0..T-1: G[n+1] <= G[n] + 1", "At most one is added")
    d.induct("forall n in 0..T: G[n] <= n", rule, on="n")
    return d


def derived(**fields):
    runs = [{"T": 9, "G": lambda n: n // 2}]
    return claim(proof=[], derivation=counting, runs=lambda: runs, **fields)


def test_a_derived_claim_is_stated_by_the_kernel_and_not_by_its_author():
    result = checked(derived(statement="$1 = 2$"))
    stated, proof = claim_files(result)["claims/a.tex"].split(r"\cuiproof{%")
    assert r"G_{n} \le n" in stated
    assert "At most one is added. Premise, tested on 9 cases:" in stated
    assert "1 = 2" not in stated
    assert "not machine-read: $1 = 2" in proof
    assert r"G_{n} \le n" not in proof
    text = words(result)
    assert "StandingConditional." in text
    assert "Induction. Over the whole numbers" in text
    assert text.count("Test") == 1  # The kernel's check and the premise's are not repeated.


def test_a_lemma_beneath_the_claims_is_printed_once_unless_it_is_a_claim():
    square = Derivation("x", name="the square")
    square.have("x^2 + 1 >= 2*x")

    def user(value):
        d = Derivation("y")
        d.have(f"({value})^2 + 2 > 2*({value})", d.use(square, x=value))
        return d

    users = [claim(name, proof=[], derivation=partial(user, f"{name}*y")) for name in "23"]
    result = checked(*users)
    assert words(result).count("It rests on auxiliary lemma 1.") == 2
    files = claim_files(result)
    assert [files[name].count("{the square}") for name in ("claims.tex", "lemmas.tex")] == [1, 1]
    assert "Auxiliary" not in words(checked(*users, claim(proof=[], derivation=lambda: square)))


def test_each_fact_stands_under_its_step_and_tautologies_do_not():
    same = symbolic("The same.", lambda: [at_most(x, x), identity(x - x, 0)])
    latex = claim_files(checked(claim(proof=[SQUARE, same])))["claims/a.tex"]
    assert latex.index("A square.") < latex.index(r"2 x \le x^{2} + 1") < latex.index("The same.")
    assert r"x \le x " not in latex
    assert "0 = 0" not in latex


def test_an_undecided_step_is_not_called_false():
    hard = symbolic("Too hard.", lambda: at_most(sp.sin(x), x))
    text = words(checked(claim(proof=[hard])))
    assert "Too hard. Undecided." in text
    assert not re.search("FAILED|False|Failed", text)


def test_one_fault_in_several_claims_is_one_erratum():
    shared = erratum("substance")
    other = dataclasses.replace(
        shared, witness=Witness("Another case.", lambda form: form > 0, 0, 1)
    )
    claims = claim(errata=[shared]), claim("b", errata=[other, erratum("remark")])
    assert "found 1 mathematical error in a statement. To repair: Lemma a and Lemma b (erratum" in (
        first_page(*claims)
    )
    text = words(checked(*claims))
    assert text.count("Repair: New.") == 1
    assert "A case." in text
    assert "Another case." in text


def test_a_possible_fault_of_the_copy_is_only_counted():
    text = first_page(claim(errata=[erratum("copy")]))
    assert text.endswith("we found 1 possible fault of the copy.")
    assert "Lemma a" not in text


def test_our_shared_errata_are_worded_alike():
    def listing(*names):
        each = [
            {(e.kind, e.where, e.printed, e.repaired) for e in registered()[n].errata}
            for n in names
        ]
        return sorted(kind for kind, *_ in set.intersection(*each))

    assert listing("coupled-variance", "coupled-theorem-5.3") == ["copy"]
    assert listing(*(f"multifidelity-lemma-{n}" for n in (5, 7, 9))) == ["notation", "substance"]


def test_results_frames_and_figures_are_exhibits(tmp_path):
    study = check_coverage("hoeffding", "bernoulli:0.5", n=[5], exact=True)
    bounds = instance_bounds(load_instance("three-arms"))
    frame = pd.DataFrame({"cost": [1.5, None], "$note$": ["a", [1, 2]]}, index=["x", "y"])
    figure = Figure(figsize=(2, 1))
    figure.subplots().plot([0, 1])
    exhibits = [lambda: study, lambda: [bounds, frame, Exhibit("A $line$", figure)]]
    result = checked(claim(title="Mine", exhibits=exhibits))
    blocks = result.claims[0].blocks
    *ours, table = (block for block in blocks if isinstance(block, Summary))
    assert ours == [*study.summaries(), *bounds.summaries()]
    assert table == Summary(
        "Mine", ["", "cost", "$note$"], [["x", 1.5, "a"], ["y", None, "[1, 2]"]]
    )
    assert sum(isinstance(block, Plot) for block in blocks) == 2
    write_supplement(result, tmp_path)
    assert (tmp_path / "latex" / "figures" / "a-line.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("made", "message"), [(pd.DataFrame({"a": range(501)}), "501 rows"), ("text", "not str")]
)
def test_an_exhibit_that_cannot_be_shown_is_refused(made, message):
    with pytest.raises(InputError, match=message):
        checked(claim(exhibits=[lambda: made]))


HOST = r"""
\documentclass[10pt,twocolumn]{article}
\usepackage{amsmath,amssymb,amsthm,array,booktabs,graphicx}
\setlength{\textwidth}{6.75in}\setlength{\columnsep}{0.25in}
\newtheorem{theorem}{Theorem}\newtheorem{lemma}[theorem]{Lemma}
OWN
\begin{document}
\begin{lemma}The host's own.\end{lemma}\begin{proof}Plain.\end{proof}
INPUTS
\end{document}
"""
OWN = r"\newcommand{\cuistatement}[3]{\begin{lemma}[#2]#3\end{lemma}}\newcommand{\cuiproof}[1]{}"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    long = " + ".join(rf"\sqrt{{a_{{{i}}}}}" for i in range(30))
    frame = pd.DataFrame({ODD: [ODD] * 60, "b": range(60)})
    mine = claim(
        "a_1.b",
        number=ODD,
        title=ODD,
        statement=rf"{ODD} $$P\left({long} \le 1\right) \le \delta$$ $\text{{\input{{secret}}}}$",
        proof=[SQUARE, cited(ODD, ODD, ODD)],
        exhibits=[lambda: frame],
    )
    folder = tmp_path_factory.mktemp("supplement")
    write_supplement(checked(mine, derived(id="b")), folder)
    return folder


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(("own", "label"), [("", "Lemma b"), (OWN, "3")])
def test_the_latex_compiles_in_a_two_column_paper(exported, own, label):
    paths = [*exported.glob("latex/tables/*.tex"), *exported.glob("latex/claims/*.tex")]
    paths = [exported / "latex" / "claims.tex", *paths]
    inputs = "\n".join(rf"\input{{{path.relative_to(exported).as_posix()}}}" for path in paths)
    (exported / "host.tex").write_text(HOST.replace("OWN", own).replace("INPUTS", inputs))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "host"]
    run = subprocess.run(command, cwd=exported, capture_output=True, errors="replace", timeout=60)
    assert run.returncode == 0, run.stdout[-1500:]
    assert r"Overfull \hbox" not in run.stdout
    assert "Float too large" not in run.stdout
    assert rf"{{cui:b}}{{{{{label}}}" in (exported / "host.aux").read_text()
