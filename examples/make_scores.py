"""Make up the manual's tables: python examples/make_scores.py

Four models answer 1,000 questions. A judge marks each answer from 0 to 10, and is partial to
`fluent`. `scores.csv` has pass/fail labels on a random 200 questions, and `all-labels.csv` on all.
"""

from pathlib import Path

import numpy as np
import pandas as pd

ITEMS, LABELLED = 1000, 200
SKILLS = {"large": 1.1, "distilled": 1.05, "fluent": 0.55, "small": 0.1}

rng = np.random.default_rng(0)
difficulty = rng.normal(size=ITEMS)
parts = []
for arm, skill in SKILLS.items():
    correct = (skill > difficulty + rng.normal(0, 0.5, ITEMS)).astype(int)
    mark = rng.normal(2 + 5 * correct + 1.5 * (arm == "fluent"), 1.2).round().clip(0, 10)
    parts.append(
        pd.DataFrame({"arm": arm, "item": range(ITEMS), "ground": correct, "coarse": mark})
    )
table = pd.concat(parts, ignore_index=True)
labels = table["ground"].where(table["item"].isin(rng.choice(ITEMS, LABELLED, replace=False)))

for name, written in {"all-labels.csv": table, "scores.csv": table.assign(ground=labels)}.items():
    written.to_csv(Path(__file__).with_name(name), index=False, float_format="%d")
