"""What each step at a terminal says: what it did, where the audit stands, and the next command."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cuinference.audit.result import AuditResult
from cuinference.audit.returned import Returned
from cuinference.audit.table import Benchmark
from cuinference.audit.worklist import SKIP
from cuinference.display import Brief, Code, Result, Summary, Text, counted, listed

DEFAULT_STATE = Path("audit.json")


@dataclass(frozen=True)
class Step(Result):
    state: Path
    result: AuditResult

    def summary(self) -> Summary:
        return self.result.summary()

    def summaries(self) -> Sequence[Summary]:
        return []

    def to_dict(self) -> dict[str, Any]:
        return {"state": str(self.state)} | self.result.to_dict()

    def command(self, *words: object) -> Code:
        state = [] if self.state == DEFAULT_STATE else ["--state", self.state]
        return Code(shlex.join(map(str, ["cuinference", "audit", *words, *state])))

    def _verdict(self) -> Text:
        return self.result.brief().answer[0]

    def _onward(self) -> list[Text | Code]:
        if self.result.done:
            return ["See the evidence:", self.command("status")]
        if self.result.verdict == "fail":
            return ["You may stop. To settle the other arms too, go on:", self.command("next")]
        if waiting := self.result.pending:
            return [
                f"Labels are outstanding for {counted(waiting, 'cell')}. Add their worklist, or "
                "have them listed again:",
                self.command("next"),
            ]
        return ["Get cells to label:", self.command("next")]

    def _scale(self) -> str:
        return "from {:g} to {:g}".format(*self.result.question.value_range)


@dataclass(frozen=True)
class Started(Step):
    benchmark: Benchmark

    def brief(self) -> Brief:
        table = self.benchmark
        judges = listed(map(repr, table.judges))
        shown = listed(map(repr, table.options["show"]), None)
        begun = (
            f"The audit of {counted(len(table.arms), 'arm')} on "
            f"{counted(len(table.items), 'item')} has begun, and is kept in {self.state}."
        )
        assumed = not table.extremes and self.result.question.value_range == (0, 1)
        facts = [
            f"Labels run {self._scale()}{'; if not, start anew with --range' * assumed}.",
            f"The judges' scores are in {judges}." if judges else "No --coarse names a judge.",
            f"Worklists show {shown}." if shown else "Worklists have no text, only ids.",
        ]
        if not (judges and shown):
            facts.append(
                "If you changed an arm after an audit of this same table, start with a new --seed."
            )
        if table.hidden:
            facts.append(
                f"They leave out {listed(map(repr, table.hidden), 6)}, so as to give no "
                "judge away; `audit next --show COLUMN` chooses."
            )
        return Brief([begun, " ".join(facts), *table.notes, self._verdict()], self._onward())

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"show": self.benchmark.options["show"]}


@dataclass(frozen=True)
class Asked(Step):
    """`again` counts the cells that an earlier worklist had."""

    worklist: Path | None = None
    asked: int = 0
    again: int = 0

    def brief(self) -> Brief:
        if self.worklist is None:
            more = (
                "No more labels are needed." if self.result.done else "No new cell is needed yet."
            )
            return Brief([self._verdict(), f"{more} No worklist was written."], self._onward())
        again = f" An earlier worklist had {self.again:,} of them." * bool(self.again)
        return Brief(
            [f"Wrote {counted(self.asked, 'cell')} to label in {self.worklist}.{again}"],
            [
                f"Fill in the column 'ground' with labels {self._scale()}, or with {SKIP} where "
                "nobody can give one. Then add all of them, or some:",
                self.command("add", self.worklist),
            ],
        )

    def to_dict(self) -> dict[str, Any]:
        worklist = self.worklist and str(self.worklist)
        return super().to_dict() | {"worklist": worklist, "asked": self.asked}


@dataclass(frozen=True)
class Added(Step):
    """`added` counts the cells whose label is new or corrected."""

    files: Sequence[Returned]
    added: int

    def brief(self) -> Brief:
        names = listed(file.name for file in self.files)
        known = sum(len(file.labels) for file in self.files) - self.added
        skipped = sum(int(file.labels["unlabellable"].sum()) for file in self.files)
        counts = {
            "already in the audit": known,
            "with no label yet": sum(file.blank for file in self.files),
            f"marked {SKIP}, which count as the worst case": skipped,
        }
        rest = listed(f"{counted(count, 'row')} {what}" for what, count in counts.items() if count)
        added = f"Added {counted(self.added, 'label') if self.added else 'nothing'} from {names}."
        added += f" Found {rest}." * bool(rest)
        if any(file.annotated and file.labels.empty for file in self.files):
            added += " If the labels are in a column of their own, name it with --ground."
        verdict, progress = self.result.brief().answer[:2]
        first = [verdict, added, progress] if self.result.done else [added, verdict, progress]
        return Brief([*first, *(n for file in self.files for n in file.notes)], self._onward())

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"added": self.added}


@dataclass(frozen=True)
class Status(Step):
    def summaries(self) -> Sequence[Summary]:
        return self.result.summaries()

    def brief(self) -> Brief:
        onward = self._onward()
        if self.result.done:
            onward = [
                f"Keep {self.state} with the table. From the two, anyone can compute the verdict "
                "again, and write a page of the evidence:",
                self.command("status", "--out", "audit.html"),
            ]
        return replace(self.result.brief(), next_steps=onward)
