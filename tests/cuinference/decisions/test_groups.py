import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cuinference import (
    InputError,
    PremiseWarning,
    arm_intervals,
    compare,
    labelling_order,
    plan,
    read_table,
)

PASSES = {("new", "law"): 10, ("new", "math"): 39, ("old", "law"): 36, ("old", "math"): 12}


@pytest.fixture
def tasks():
    """Each task numbers its items anew."""
    rows = [(*cell, item, int(item < k)) for cell, k in PASSES.items() for item in range(40)]
    return pd.DataFrame(rows, columns=["arm", "task", "item", "ground"])


def test_the_cells_get_bonferronis_exact_intervals(cli, tasks, tmp_path):
    tasks.sample(frac=1, random_state=0).to_csv(path := tmp_path / "tasks.tsv", sep="\t")
    for ids in [], ["--item", "task", "--item", "item"]:
        arms = cli("interval", path, "--by", "task", *ids, "--json").json["arms"]
        assert len(arms) == 4
        for arm in arms:
            test = stats.binomtest(PASSES[arm["name"], arm["group"]], 40)
            assert (arm["low"], arm["high"]) == pytest.approx(test.proportion_ci(1 - 0.05 / 4))
    outcome = cli("compare", path, "--by", "task", "--baseline", "old", "--tolerance", 0.1)
    assert outcome.status == 1
    assert outcome.out.startswith("Fail: new in law is more than 0.1 worse than old")
    assert cli("interval", path, "--by", "task", "--above", 0.1).status == 0
    assert "--by " in cli("interval", path, "--by", "topic").err


def test_each_group_is_compared_at_its_share_of_the_error_rate(tasks):
    result = compare(tasks, by="task")
    for task, own in result.groups.items():
        alone = compare(tasks[tasks.task == task], confidence_level=0.975)
        assert own.pairs[0].low == pytest.approx(alone.pairs[0].low)
    assert "old is best in law; new is best in math" in result.brief().answer[0]
    assert result.to_frame()["group"].tolist() == ["law", "math"]


@pytest.mark.filterwarnings("error")
def test_groups_may_be_labelled_at_different_rates(scores):
    easy, hard = scores([0.9], 600, 60), scores([0.3], 600, 400, seed=1)
    frame = pd.concat([easy.assign(level="easy"), hard.assign(level="hard")])
    result = arm_intervals(frame, by="level")
    assert (result.guarantee, [arm.n_ground for arm in result.arms]) == ("finite-sample", [60, 400])
    assert result.arms[0].low == arm_intervals(easy, confidence_level=0.975).arms[0].low


def test_an_arm_that_lacks_a_group_cannot_pass(tasks):
    partial = tasks[(tasks.arm == "old") | (tasks.task == "math")]
    with pytest.raises(InputError, match="with --item too"):
        compare(partial, by="task", baseline="old")
    table = read_table(partial, item=["task", "item"], by="task")
    assert compare(table, baseline="old").verdict == "undecided"
    assert arm_intervals(partial, by="task", above=0.01).verdict == "undecided"


def test_a_group_counts_its_own_labels_along_the_order(scores):
    frame = scores([0.8], 300).assign(half=np.arange(300) % 2)
    order = labelling_order(frame, ignore_labels=True)
    frame["ground"] = frame.ground.where(frame["item"].isin(order.items[:110]))
    counts = frame.groupby("half").ground.count()
    result = arm_intervals(frame, by="half", order=order)
    assert [arm.n_ground for arm in result.arms] == [n // 10 * 10 for n in counts]


def documents(**columns):
    """Four segments each. Even documents have three of kind x, and odd ones have one."""
    doc, place = np.indices((40, 4)).reshape(2, -1)
    kind = np.where(place < 3 - 2 * (doc % 2), "x", "y")
    return pd.DataFrame({"doc": doc, "item": range(160), "kind": kind, "ground": 1.0, **columns})


def test_a_few_labels_in_a_cluster_must_reach_each_of_its_groups():
    def gate(frame, labelled):
        frame = frame.assign(ground=frame.ground.where(labelled))
        return arm_intervals(read_table(frame, cluster="doc", by="kind"), above=0.5).verdict

    frame = documents()
    place, doc = frame["item"] % 4, frame["doc"]
    one_each = place == doc // 2 % 4
    with pytest.warns(PremiseWarning, match="has labels, but none in the group"):
        assert gate(frame, one_each) == "undecided"
    assert gate(frame, place.isin([0, 3]) & (doc < 20)) == "pass"
    assert gate(frame, (frame.kind == "x") | (doc < 20)) == "pass"
    assert gate(documents(kind=np.where(place < 2, "x", "y")), one_each) == "pass"


@pytest.mark.parametrize("ids", [{"cluster": "doc"}, {"item": "doc", "repeats": "item"}])
def test_a_group_that_follows_the_output_is_refused_in_clusters_and_repeats(ids):
    old, new = documents(arm="old"), documents(arm="new")
    assert compare(read_table(pd.concat([old, new]), by="kind", **ids)).groups.keys() == {"x", "y"}
    new.loc[new.doc == 7, "kind"] = "x"
    with pytest.raises(InputError, match="'7' is in the group 'y' for old, and not for new"):
        compare(read_table(pd.concat([old, new]), by="kind", **ids), baseline="old")


def test_refusals(tasks):
    by_output = tasks[tasks.task == "law"].assign(length=np.arange(80) // 30)
    assert len(arm_intervals(by_output, by="length").arms) == 6
    with pytest.raises(InputError, match="describes the item"):
        compare(by_output, by="length")
    with pytest.raises(InputError, match="read with no groups"):
        compare(read_table(by_output), by="length")
    with pytest.raises(InputError, match="whole table"):
        plan(read_table(tasks, by="task"))
    with pytest.raises(InputError, match="at most 10,000"):
        arm_intervals({"ground": [1] * 10_001, "id": range(10_001)}, by="id")
