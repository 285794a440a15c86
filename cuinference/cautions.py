"""Warnings as values, and what they do to a result's guarantee."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from cuinference.errors import PremiseWarning

if TYPE_CHECKING:
    from cuinference.kinds import Guarantee

# Programs read these from the JSON, so each keeps its meaning: docs/reference/decisions.md.
Kind: TypeAlias = Literal[
    "labels-not-random",
    "rows-not-random",
    "repeats-follow-scores",
    "contradiction",
    "no-width",
    "similar-names",
    "close-verdict",
]
_HARMLESS: set[Kind] = {"similar-names", "close-verdict"}


@dataclass(frozen=True)
class Caution:
    """One of a result's `warnings`. Programs go by its `kind`; its `text` is for people."""

    kind: Kind
    text: str

    @property
    def voids(self) -> bool:
        """Whether the data contradict a premise, so that no guarantee is left."""
        return self.kind not in _HARMLESS

    def __str__(self) -> str:
        return f"Warning: {self.text}"


def what_stands(guarantee: "Guarantee", cautions: Iterable[Caution]) -> "Guarantee":
    return "none" if any(caution.voids for caution in cautions) else guarantee


def announce(cautions: Iterable[Caution]) -> None:
    """Issue Python's warnings, as from the caller of the function that calls this."""
    for caution in cautions:
        warnings.warn(caution.text, PremiseWarning, stacklevel=3)
