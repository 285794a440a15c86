"""The claim that the guarantees survive the way from a table to the printed result."""

from typing import Any

import numpy as np
import pandas as pd

from cuinference.tables.read import read_table
from cuinference.tables.scores import ScoreTable
from theory.proof import Claim, Effort, Outcome, argued, monte_carlo
from theory.proof.claim import OURS
from validation.catalogue.tables.counting import Reader, count_misses, no_undercoverage
from validation.catalogue.tables.making import DESIGNS, is_plain


@monte_carlo(
    "Tables that combine repeats, raters, failing judges, ragged arms, clusters, row orders, "
    "appended items and repeated looks: misses at each end, of each arm and of their difference."
)
def _whole_tables(read: Reader, rng: np.random.Generator, effort: Effort) -> Outcome:
    shuffled = [DESIGNS[place] for place in rng.permutation(len(DESIGNS))]
    designs = sorted(shuffled, key=is_plain, reverse=True)[: effort(200, least=48)]
    pairs = effort(5, least=5)
    return no_undercoverage({d: count_misses(read, d, pairs, rng) for d in designs})


def _retrying_the_judge(table: pd.DataFrame, **options: Any) -> ScoreTable:
    if "item" in table:
        table = table.assign(coarse=table.groupby(["arm", "item"])["coarse"].transform("first"))
    return read_table(table, **options)


END_TO_END = Claim(
    id="tables-end-to-end",
    paper=OURS,
    title="From a table to its intervals",
    statement="Merging an item's repeats, and a cluster's items, leaves independent rows whose "
    r"labels have mean $\mu$. A row's coarse score, given that it has one, has one law whether "
    "or not the row is labelled. So the intervals from a table keep their guarantees.",
    assumptions=[
        "Items, or clusters, are independent draws from one distribution.",
        "Given the item, its rows are alike. If one call scored several arms or items, each has "
        "a row for every call, and the table names the calls.",
        "How many rows an item has, and which are labelled, does not depend on the scores.",
        "Which clusters are labelled does not depend on their scores or sizes, and their "
        "items are sent to the judge as others are.",
        "If no item has two coarse scores, the judge ran at most once on each.",
        "If no labelled row has a coarse score, none was sent to the judge.",
    ],
    uses=["gaffke", "betting-fixed", "betting-anytime", "decisions-fixed-pool"],
    missing="Conditioning on a table's layout, equality of laws, and a model of the hash. The "
    "kernel has none of them.",
    implemented_by=[
        "cuinference.tables.repeats.merge_repeats",
        "cuinference.tables.repeats.merge_clusters",
    ],
    parts={"read": read_table},
    proof=[
        argued("A mean of any number of labels, picked regardless of scores, has mean $\\mu$."),
        argued(
            "An item's coarse score comes from all its rows if every item has equally many, and "
            "otherwise from one, picked by a hash that sees no score. It is missing unless each "
            "row used has one. So its law does not depend on how many rows the item has."
        ),
        argued(
            "At one look, an item's only labelled row may be that one, since which row is labelled "
            "does not depend on the scores either."
        ),
        argued("In a file that grows it comes from one row, so no later item changes it."),
    ],
    checks=[_whole_tables],
    faults={
        "failed judge calls are dropped before a score is picked": {"read": _retrying_the_judge},
    },
)

CLAIMS = (END_TO_END,)
