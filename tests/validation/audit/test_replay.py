from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cuinference import InputError
from cuinference.audit.evidence.goal import Goal
from cuinference.audit.evidence.ledger import Ledger
from validation.audit.replay import is_wrong, replay
from validation.benchmarks import audit_errors, audit_labels
from validation.benchmarks.audit_tables import hard_tables
from validation.engine import Engine

TABLE = pd.DataFrame(
    {"arm": ["a"] * 100 + ["b"] * 100, "item": [*range(100)] * 2, "ground": [1] * 150 + [0] * 50}
)


def test_a_replay_hides_the_labels_and_counts_those_it_takes():
    found = replay(TABLE, tolerance=0.05, runs=4, batch=5, engine=Engine(workers=1))
    assert (found.runs, found.wrong, found.cells) == (4, 0, 200)
    assert 5 < min(found.labels) < max(found.labels) < 100
    assert found.mean_labels == np.mean(found.labels)
    assert found.standard_error == pytest.approx(pd.Series(found.labels).sem())
    assert "wrong in 0 of 4 replays" in " ".join(str(found).split())


def test_a_replay_needs_every_label():
    with pytest.raises(InputError, match="lacks 50"):
        replay(TABLE.assign(ground=TABLE["ground"].replace(0, np.nan)), tolerance=0.05)


@pytest.mark.parametrize("reference", [None, 0, 1, 2])
def test_a_verdict_is_wrong_if_the_true_scores_contradict_it(reference):
    scores = np.array([[1.0, 1.0], [0.0, 0.0]])
    ledger = Ledger(Goal(2, 2, 0.1, 0.05, reference, 0.5 * (reference == 2)), scores)
    assert not is_wrong(ledger, scores)
    assert is_wrong(ledger, scores[::-1])


def test_on_the_hard_tables_every_rival_fails_by_a_hair():
    for table in hard_tables().values():
        best, *rivals = table.ground.mean(axis=1)
        questions = audit_errors._questions(table)
        assert all(0 < best - rival - questions["best"].tolerance < 0.002 for rival in rivals)
        assert all(0 < questions["threshold"].above - rival < 0.002 for rival in rivals)


def test_an_inverted_judge_is_as_good_as_the_judge():
    table = hard_tables()["Near ties"]
    question = replace(audit_errors._questions(table)["best"], tolerance=0.6)
    [[*_, judge, _, _, inverted, wrong]] = audit_labels._costs(
        "", [("", table, question)], 2, 2
    ).rows
    assert abs(judge.value - inverted.value) <= audit_labels.BATCH
    assert wrong == "0 of 8"
