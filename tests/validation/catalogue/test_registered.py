"""What every claim in the package must pass. Select one paper's with -k."""

import pkgutil
from pathlib import Path

import pytest

from validation.catalogue.registry import MODULES, registered
from validation.claims import Claim, verification
from validation.claims.derived import derived
from validation.claims.page import claims_page
from validation.claims.running import CheckResult, ErratumResult, Examiner, status_of, support_of
from validation.engine import Engine

EFFORT = 0.1
ENTRIES = registered()
CLAIMS = {name: entry for name, entry in ENTRIES.items() if isinstance(entry, Claim)}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_passes_its_checks_and_its_errata_are_confirmed(name):
    claim = CLAIMS[name]
    examiner = Examiner(claim, effort=EFFORT)
    results = [*examiner.derive()[1], *map(examiner.check, (*claim.proof, *claim.checks))]
    assert [result for result in results if result.passed is False] == []
    assert [e for e in map(examiner.erratum, claim.errata) if e.confirmed is False] == []


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_names_a_way_to_break_it(name):
    assert CLAIMS[name].faults


@pytest.mark.parametrize(
    ("name", "fault"), [(name, fault) for name, claim in CLAIMS.items() for fault in claim.faults]
)
def test_a_broken_claim_fails(name, fault):
    caught = Examiner(CLAIMS[name], effort=EFFORT).catch(fault)
    assert caught is not None, "no check noticed the fault"
    assert status_of(support_of([], [caught], []), []) == "failed"


@pytest.mark.parametrize("name", ENTRIES)
def test_the_named_code_and_claims_exist(name):
    entry = ENTRIES[name]
    assert entry.implemented_by
    assert all(callable(pkgutil.resolve_name(code)) for code in entry.implemented_by)
    assert set(getattr(entry, "uses", ())) <= set(ENTRIES)


def test_no_two_entries_share_an_id():
    assert sum(len(module.CLAIMS) for module in MODULES) == len(ENTRIES)


def _without_runs(examiner):
    make = examiner.claim.derivation
    return make and derived(examiner.call(make, "derivation"), ()), ()


def test_the_docs_show_what_verify_gives_when_every_check_passes(monkeypatch):
    # The tests above show that they do. Here the derivations are already made.
    monkeypatch.setattr(Examiner, "check", lambda _, c: CheckResult(c.kind, c.text, c.run and True))
    monkeypatch.setattr(
        Examiner,
        "erratum",
        lambda _, e: ErratumResult(e.kind, e.where, e.printed, e.repaired, "", e.witness and True),
    )
    monkeypatch.setattr(Examiner, "derive", _without_runs)
    monkeypatch.setattr(Examiner, "catch", lambda *_: None)
    monkeypatch.setattr(verification, "_exhibits", lambda _: [])
    page = claims_page(verification.verify(engine=Engine(workers=1)))
    kept = (Path(__file__).parents[3] / "docs/proofs/claims.md").read_text("utf-8")
    assert kept == page, "Run: python -m validation.claims > docs/proofs/claims.md"
    assert all(f"`{name}`" in kept for name, e in registered().items() if isinstance(e, Claim))
