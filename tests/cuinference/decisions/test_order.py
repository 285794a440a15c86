import hashlib
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from cuinference.decisions.by_arm import arm_intervals
from cuinference.decisions.comparison import compare
from cuinference.decisions.order import checkpoints, labelling_order, positions, shuffle_keys
from cuinference.errors import InputError, PremiseWarning


def labelled(frame, items):
    return frame.assign(ground=frame.ground.where(frame["item"].isin(items)))


def test_orders_and_checkpoints_never_change():
    """Labelling that is under way relies on both."""
    assert "".join(labelling_order({"item": list("abcdefgh")}).items) == "fgcabhde"
    assert checkpoints(230) == (20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 230)
    assert checkpoints(7) == (7,)


def test_a_version_1_order_file_keeps_its_meaning(monkeypatch):
    """It is also the order of seed 7, which `anytime` must find again with no NumPy generator."""
    path = Path(__file__).parents[2] / "fixtures" / "labelling-order-v1.csv"
    pool = np.array([*(f"q{number}" for number in range(28)), "=1+1", "é, 007"], dtype=object)

    def key(item):
        digest = hashlib.blake2b(f"7:{item}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "little", signed=True)

    ordered = sorted(pool, key=key)
    with monkeypatch.context() as patch:
        patch.delattr(np.random, "default_rng")
        for order, seed in (path, 0), (None, 7):
            assert list(pool[np.argsort(positions(pool, order, seed))]) == ordered
        assert list(labelling_order({"item": pool}, rng=7).items) == ordered
    # Of 22 labels, those up to the checkpoint at 20 count.
    table = {"item": ordered, "ground": [1] * 15 + [0] * 7 + [None] * 8}
    for looking in {"order": path}, {"anytime": True, "rng": 7}:
        (arm,) = arm_intervals(table, method="hoeffding", **looking).to_frame().itertuples()
        assert (arm.n_ground, arm.estimate) == (20, 0.75)
        assert arm.low == pytest.approx(0.75 - np.sqrt(np.log(2 * 3 / 0.05) / 40))


def test_every_order_is_equally_likely():
    orders = [tuple(np.argsort(shuffle_keys(range(4), seed))) for seed in range(2400)]
    _, counts = np.unique(orders, axis=0, return_counts=True)
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 0.001


def test_a_pilot_goes_first_unless_it_is_ignored(scores):
    frame = scores([0.5, 0.6], 200, 30)
    order = labelling_order(frame)
    assert set(order.items[:30]) == set(frame.dropna()["item"])
    assert order.labelled == (True,) * 30 + (False,) * 170
    blank = labelling_order(frame[::-1].drop(columns="ground"))
    assert labelling_order(frame, ignore_labels=True).items == blank.items
    assert compare(frame, order=order).pairs[0].n_ground == 30


def test_a_pilot_chosen_by_the_judge_draws_a_warning(scores):
    frame = scores([0.8], 200)
    with pytest.warns(PremiseWarning, match="--ignore-labels"):
        labelling_order(frame.assign(ground=frame.ground.where(frame.coarse < 0.5)))


def test_the_seeds_order_needs_no_file_and_the_whole_pools_judge_helps(scores):
    full = scores([0.5, 0.7], 3000, noise=0.15)
    order = labelling_order(full.drop(columns="ground"), rng=4)
    frame = labelled(full, order.items[:430])
    result = compare(frame, anytime=True, rng=4)
    assert result.pairs == compare(frame[::-1], order=order, rng=4).pairs
    assert (result.guarantee, result.best, result.pairs[0].n_ground) == ("anytime", ("b",), 400)
    assert any("down to position 500" in note for note in result.notes)
    (judged,) = result.pairs
    (plain,) = compare(frame.drop(columns="coarse"), anytime=True, rng=4).pairs
    assert judged.high - judged.low < 0.85 * (plain.high - plain.low)


def test_labels_beyond_a_gap_wait_and_arms_have_their_own_depths(scores):
    full = scores([0.5, 0.7], 300)
    order = labelling_order(full.drop(columns="ground"))
    frame = labelled(full, order.items[:100])
    frame.loc[(frame.arm == "b") & (frame["item"] == order.items[55]), "ground"] = np.nan
    result = arm_intervals(frame, order=order)
    assert [arm.n_ground for arm in result.arms] == [100, 50]
    gap = (
        f"Label item {order.items[55]!r} for b, at position 56 of the order. Until then, 44 labels "
        "beyond that gap cannot be used."
    )
    assert result.brief().next_steps[0] == gap
    assert "down to position 120" in result.brief().next_steps[1]
    assert gap in compare(frame, order=order).notes
    assert compare(frame, order=order).pairs[0].n_ground == 50


def test_the_method_for_growing_files_refuses_a_pool(scores):
    full = scores([0.5, 0.7], 300)
    frame = labelled(full, labelling_order(full.drop(columns="ground")).items[:40])
    with pytest.raises(InputError, match="Use --anytime"):
        compare(frame, method="betting-anytime")


def test_a_changed_pool_is_refused(scores):
    frame = scores([0.5, 0.7], 50)
    items = labelling_order(frame).items
    for order, message in [
        (items[1:], "in the table but not in the order"),
        ((*items, "new"), "'new' is in the order but not in the table"),
        ((*items, items[0]), "twice"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(frame, order=order)
    with pytest.raises(InputError, match="no item column"):
        compare(frame.drop(columns="item"), anytime=True)
