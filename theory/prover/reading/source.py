"""One text to be read, and how a refusal points into it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NoReturn

from cuinference.errors import InputError

_SHOWN = 30


@dataclass(frozen=True)
class Source:
    text: str
    role: Literal["claim", "assumption", "hint", "name", "bound"]

    @cached_property
    def is_latex(self) -> bool:
        return bool(re.search(r"[\\${}]", self.text))

    @property
    def times(self) -> str:
        return r"\cdot" if self.is_latex else "*"

    def refuse(self, at: int | None, why: str) -> NoReturn:
        """Quote the text around `at`, which is its end if None."""
        at = len(self.text) if at is None else at
        start, end = max(at - _SHOWN, 0), at + _SHOWN
        before = "..." * (start > 0) + self.text[start:at]
        line = before + self.text[at:end] + "..." * (end < len(self.text))
        line = "".join(char if char.isprintable() else " " for char in line)
        raise InputError(f"Cannot read the {self.role}. {why}\n  {line}\n  {' ' * len(before)}^")
