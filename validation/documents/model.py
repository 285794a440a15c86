"""A document as a value. The report, the supplement and the experiments are all one of these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from cuinference.display import Code, Summary, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Paragraph:
    """`lead` opens it, in bold."""

    text: Text
    lead: Text = ""


@dataclass(frozen=True)
class Callout:
    """An answer, in a box. Its first paragraph is in bold."""

    paragraphs: Sequence[Text]


@dataclass(frozen=True)
class Aside:
    """Small print."""

    text: Text


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Formula:
    """Displayed LaTeX."""

    latex: str


@dataclass(frozen=True)
class Plot:
    """`draw` fills in a figure, or is one. `name` is its file's stem, and `size` is in inches."""

    name: str
    caption: Text
    draw: "Callable[[Figure], object] | Figure"
    size: tuple[float, float] = (7.0, 3.6)


@dataclass(frozen=True)
class Statement:
    """What a lemma or a theorem says, set apart from the text around it."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Labelled:
    """A list whose labels hang in the margin, such as the steps of a proof."""

    items: Sequence[tuple[str, Sequence["Block"]]]


@dataclass(frozen=True)
class Section:
    title: Text
    blocks: Sequence["Block"]


Block: TypeAlias = (
    Paragraph
    | Callout
    | Aside
    | Bullets
    | Formula
    | Code
    | Plot
    | Summary
    | Statement
    | Labelled
    | Section
)


@dataclass(frozen=True)
class Document:
    """Opens with its findings in plain words, and goes on with the evidence.

    `preface` stands between the findings and the table of contents.
    """

    title: str
    subtitle: str
    findings: Sequence[Text]
    sections: Sequence[Section]
    authors: str = ""
    preface: Sequence[Block] = ()

    @property
    def has_cover(self) -> bool:
        """An answer with a picture can be read alone, so on paper it gets its own page."""
        return {Callout, Plot} <= set(map(type, self.preface))
