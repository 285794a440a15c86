"""Choose what to label, until a question about one benchmark has a guaranteed answer."""

import os
from dataclasses import asdict, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cuinference.arguments import whole
from cuinference.audit.answers import Answers, read_news
from cuinference.audit.course import Course
from cuinference.audit.evidence.ledger import Ledger
from cuinference.audit.evidence.rounds import Round
from cuinference.audit.question import Question
from cuinference.audit.result import AuditResult
from cuinference.audit.state import StateFile
from cuinference.audit.status import describe
from cuinference.audit.table import Benchmark, read_benchmark
from cuinference.errors import InputError
from cuinference.kinds import Integers, Seed
from cuinference.storage import to_plain


class Audit:
    """Choose which cells of a table to label, until a question about these items is decided.

    The table has a row for each arm and item, with any judges' scores and any labels that exist.
    The question is which arm is within `tolerance` of the best. With `baseline`, `above` or
    `below`, it is whether each arm is no worse than that, to within `tolerance`.

    The result may be read at any moment. The chance that it ever gives a wrong verdict is at most
    1 - `confidence_level`, whatever the items and the judges. See docs/proofs/audit.md.

    The draws depend on `rng` and on the table's scores and text. If an earlier audit led you to
    change an arm, and the table does not show the change, give another `rng`.
    """

    def __init__(
        self,
        table: Any,
        *,
        tolerance: float,
        baseline: str | None = None,
        above: float | None = None,
        below: float | None = None,
        lower_is_better: bool = False,
        value_range: tuple[float, float] | None = None,
        confidence_level: float = 0.95,
        rng: Seed = 0,
        **table_options: Any,
    ) -> None:
        self.benchmark = benchmark = read_benchmark(table, **table_options)
        self.question = Question(
            tolerance,
            benchmark.ground_range(value_range),
            confidence_level,
            None if baseline is None else benchmark.arm_named(baseline),
            above,
            below,
            bool(lower_is_better),
        )
        goal = self.question.goal(benchmark.arms, len(benchmark.items))
        ledger = Ledger(goal, self.question.to_unit(benchmark.ground), benchmark.same)
        self._course = Course(ledger, benchmark.coarse, _as_seed(rng))
        self._answers = Answers()
        self._file = StateFile()

    def ask(self, n: int = 20, *, repeat: bool = True) -> pd.DataFrame:
        """At most `n` cells to label, as the columns arm and item. Empty once the audit is done.

        Cells that are still unanswered come first. With `repeat=False` they are left out.
        """
        return self._named(self._course.ask(whole("n", n), repeat=repeat, salt=self._salt))

    def pending(self) -> pd.DataFrame:
        """The cells asked for and not yet answered."""
        return self._named(self._course.pending())

    def tell(self, frame: pd.DataFrame, *, correct: bool = False) -> int:
        """Take labels from the columns arm, item and ground, and count those that are news.

        They may come in any order, and any part at a time. A blank stays unanswered, unless the
        column `unlabellable` is true: then it counts as the worst label for whatever is claimed.
        With `correct`, a label replaces an earlier one, and the evidence is weighed again.
        """
        limits, asked = self.question.value_range, self._course.asked
        news = read_news(frame, self.benchmark, limits, asked, self._answers, correct=correct)
        self._take(news)
        return len(news)

    def result(self) -> AuditResult:
        return describe(self.benchmark, self.question, self._course, self._answers)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that the `audit` commands keep. Another writer's labels are never lost."""
        self._file.save(Path(path), self.benchmark, self.to_state())

    @classmethod
    def open(cls, path: str | os.PathLike[str], table: Any = None, **table_options: Any) -> "Audit":
        """Resume from a file. Give the `table` if it has moved, or was a DataFrame."""
        file = StateFile()
        audit = cls.from_state(*file.open(Path(path), table, **table_options))
        audit._file = file
        return audit

    def to_state(self) -> dict[str, Any]:
        """Plain JSON values. With the table, they fix the verdict, whatever the strategy."""
        course, answers = self._course, self._answers
        return {
            "question": to_plain(asdict(self.question)),
            "seed": course.seed,
            "salt": self._salt,
            "leader": course.leader,
            "rounds": [
                {part.name: getattr(drawn, part.name).tolist() for part in fields(Round)}
                for drawn in course.ledger.rounds
            ],
            "asked": course.asked.tolist(),
            "labels": to_plain(sorted(answers.labels.items())),
            "corrections": to_plain(answers.corrections),
        }

    @classmethod
    def from_state(cls, benchmark: Benchmark, state: dict[str, Any]) -> "Audit":
        """Resume on the table that the audit started with."""
        try:
            audit = cls(benchmark, **state["question"], rng=state["seed"])
            audit._restore(state)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"The audit's state does not fit this table: {error}") from None
        return audit

    @cached_property
    def _salt(self) -> int:
        """An arm may have been mended on the very items that an audit with this seed drew."""
        return self._file.fingerprint_of(self.benchmark).salt()

    def _restore(self, state: dict[str, Any]) -> None:
        course, self._salt = self._course, whole("salt", state["salt"], least=0)
        course.ledger.restore(map(_stored_round, state["rounds"]))
        course.leader, course.asked = state["leader"], np.array(state["asked"], dtype=int)
        labels = {cell: np.nan if label is None else label for cell, label in state["labels"]}
        low, high = self.question.value_range
        if (course.ledger.drawn_in.take(course.asked) < 0).any() or not {*state["asked"]} >= {
            *labels
        }:
            raise InputError("It has cells that were never drawn.")
        if any(label < low or label > high for label in labels.values()):
            raise InputError("It has labels outside the range.")
        self._take(labels)
        self._answers.corrections = [
            (cell, old, np.nan if new is None else new) for cell, old, new in state["corrections"]
        ]

    def _take(self, news: dict[int, float]) -> None:
        self._answers.update(news)
        scores = self.question.to_unit(np.array([*news.values()], dtype=float))
        self._course.tell(np.array([*news], dtype=int), scores)

    def _named(self, cells: Integers) -> pd.DataFrame:
        arms, items = np.divmod(cells, len(self.benchmark.items))
        names = np.array(self.benchmark.arms, dtype=object)
        return pd.DataFrame({"arm": names[arms], "item": self.benchmark.items[items]})


def _stored_round(stored: dict[str, Any]) -> Round:
    kinds = {"arms": int, "items": int}
    return Round(**{name: np.array(part, kinds.get(name, float)) for name, part in stored.items()})


def _as_seed(rng: Seed) -> int:
    if isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**53))
    return whole("rng", rng, least=0)
