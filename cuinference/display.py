"""How results are shown: the answer, then tables of evidence, then what to do next."""

import csv
import html
import io
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias

from cuinference.storage import plain_fields

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType


@dataclass(frozen=True)
class Math:
    """LaTeX to typeset. A plain `str` is always shown as text, whatever it holds."""

    latex: str


@dataclass(frozen=True)
class Measured:
    """A simulated figure with its standard error."""

    value: float
    standard_error: float


@dataclass(frozen=True)
class Code:
    """Something to copy, such as a command. A terminal never breaks its lines."""

    text: str


Text: TypeAlias = str | Math | tuple[str | Math, ...]
Cell: TypeAlias = Text | Measured | int | float | None


def prose(template: str, /, **fields: object) -> Text:
    """Text with `$...$` typeset. Only the template is trusted: the fields stay plain text."""
    pieces = enumerate(template.split("$"))
    return tuple(Math(p) if index % 2 else p.format(**fields) for index, p in pieces if p)


def number(value: float, digits: int = 4) -> str:
    """A number rounded for show."""
    if isinstance(value, Integral):
        return f"{int(value):,}" if abs(value) < 1e10 else f"{value:.{digits}g}"
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e10 else f"{value:.{digits}g}"


def listed(things: Iterable[object], most: int | None = 8) -> str:
    """'a, b and c', cut short after `most` unless that is None."""
    words = [str(thing) for thing in things]
    if most is not None and len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _with_error(value: float, error: float) -> str:
    """Both to the place of the error's second digit, where they fit in plain decimals."""
    if math.isnan(error):
        return number(value)
    if not (1e-7 < error < 1e9 and abs(value) < 1e10):
        return f"{number(value)} ± {number(error, 2)}"
    places = max(1 - math.floor(math.log10(error)), 0)
    return f"{value:z,.{places}f} ± {error:,.{places}f}"


def plain_text(cell: Cell) -> str:
    """A cell as one line of text, with control characters made visible."""
    match cell:
        case None:
            return "–"
        case str():
            return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], cell)
        case Math(latex):
            return latex
        case Measured(value, error):
            return _with_error(value, error)
        case tuple():
            return "".join(map(plain_text, cell))
        case bool():
            return "yes" if cell else "no"
    return number(cell)


@dataclass(frozen=True)
class Summary:
    """A titled table with numbered notes: the assumptions made and the cautions triggered."""

    title: Text
    columns: Sequence[Text]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[Text] = ()

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Real | Measured) for row in self.rows)

    def to_text(self, width: int = 100) -> str:
        from rich import box, table, text

        grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for index, heading in enumerate(self.columns):
            numeric = self.is_numeric(index)
            grid.add_column(
                text.Text(plain_text(heading)),
                justify="right" if numeric else "left",
                overflow="fold",
            )
        for row in self.rows:
            grid.add_row(*(text.Text(plain_text(cell)) for cell in row))
        notes = _hanging((f"[{index}]", note) for index, note in enumerate(self.notes, start=1))
        parts: list[tuple[object, RenderableType]] = [
            (self.title, plain_text(self.title)),
            (self.rows, grid),
            (self.notes, notes),
        ]
        return "\n\n".join(_rendered(shown, width) for content, shown in parts if content)

    def to_html(self) -> str:
        body = "".join(f"<tr>{_tagged('td', row)}</tr>" for row in self.rows)
        return (
            f"{_tagged('p', [self.title])}<table><thead><tr>{_tagged('th', self.columns)}</tr>"
            f"</thead><tbody>{body}</tbody></table><ol>{_tagged('li', self.notes)}</ol>"
        )

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        header, *rows = self._unrounded()
        return pd.DataFrame(rows, columns=header)

    def to_csv(self) -> str:
        """Unrounded values. Text that a spreadsheet would evaluate gets a leading apostrophe."""
        page = io.StringIO()
        csv.writer(page, lineterminator="\n").writerows(
            [f"'{c}" if isinstance(c, str) and re.match(r"\s*[=+\-@]", c) else c for c in row]
            for row in self._unrounded()
        )
        return page.getvalue()

    def _unrounded(self) -> list[list[Any]]:
        """The header and the rows, with each standard error in a column of its own."""
        columns: list[list[Any]] = []
        for index, heading in enumerate(map(plain_text, self.columns)):
            cells = [row[index] for row in self.rows]
            columns.append([heading, *map(_value, cells)])
            if any(isinstance(cell, Measured) for cell in cells):
                errors = [getattr(cell, "standard_error", None) for cell in cells]
                columns.append([f"{heading} (standard error)", *errors])
        return [list(row) for row in zip(*columns, strict=True)]


def _value(cell: Cell) -> str | float | None:
    if isinstance(cell, Measured):
        return cell.value
    return plain_text(cell) if isinstance(cell, str | Math | tuple) else cell


def _tagged(tag: str, cells: Iterable[Cell]) -> str:
    return "".join(f"<{tag}>{html.escape(plain_text(cell))}</{tag}>" for cell in cells)


def _hanging(items: Iterable[tuple[str, Text]]) -> "RenderableType":
    """Texts in a column, with their labels in the margin."""
    from rich import table, text

    grid = table.Table.grid(padding=(0, 1))
    grid.add_column(justify="right")
    grid.add_column(overflow="fold")
    for label, item in items:
        grid.add_row(text.Text(label), text.Text(plain_text(item)))
    return grid


def _rendered(content: "RenderableType", width: int) -> str:
    from rich import console, text

    page = io.StringIO()
    screen = console.Console(file=page, width=width, color_system=None, force_jupyter=False)
    screen.print(text.Text(content) if isinstance(content, str) else content)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


TERMS, NEXT = "Terms", "What to do next"


@dataclass(frozen=True)
class Brief:
    """What a result says in words, around its tables.

    `answer` is paragraphs, of which the first answers the user's question by itself. `terms`
    explains the words that the output uses. In `next_steps`, a `Code` follows the step it serves.
    """

    answer: Sequence[Text] = ()
    next_steps: Sequence[Text | Code] = ()
    terms: Mapping[str, Text] = field(default_factory=dict)

    def to_text(self, evidence: Iterable[Summary] = (), width: int = 100) -> str:
        def listing(heading: str, items: Iterable[Text | Code]) -> str:
            lines = [
                "\n".join(f"    {plain_text(line)}" for line in item.text.split("\n"))
                if isinstance(item, Code)
                else _rendered(_hanging([("-", item)]), width)
                for item in items
            ]
            return "\n".join([heading, *lines]) if lines else ""

        parts = [
            *(_rendered(plain_text(paragraph), width) for paragraph in self.answer),
            *(table.to_text(width) for table in evidence),
            listing(TERMS, self._definitions()),
            listing(NEXT, self.next_steps),
        ]
        return "\n\n".join(filter(None, parts))

    def to_html(self, evidence: Iterable[Summary] = ()) -> str:
        def listing(heading: str, items: Iterable[Text | Code]) -> str:
            body = "".join(
                f"<pre>{html.escape(item.text)}</pre>"
                if isinstance(item, Code)
                else f"<ul>{_tagged('li', [item])}</ul>"
                for item in items
            )
            return body and f"<p><b>{heading}</b></p>{body}".replace("</ul><ul>", "")

        parts = [
            *(f"<p>{_tagged('b', [first])}</p>" for first in self.answer[:1]),
            _tagged("p", self.answer[1:]),
            *(table.to_html() for table in evidence),
            listing(TERMS, self._definitions()),
            listing(NEXT, self.next_steps),
        ]
        return "".join(parts)

    def _definitions(self) -> list[Text]:
        return [f"{term}: {plain_text(meaning)}" for term, meaning in self.terms.items()]


class Result(ABC):
    """The base of results: frozen dataclasses that hold numbers and know their summary."""

    @abstractmethod
    def summary(self) -> Summary:
        """The main table."""

    def summaries(self) -> Sequence[Summary]:
        """Every table that the terminal and a notebook show."""
        return [self.summary()]

    def brief(self) -> Brief:
        """The answer in words, which leads the tables, and what follows them."""
        return Brief()

    def to_dict(self) -> dict[str, Any]:
        """The fields as strict JSON values."""
        return plain_fields(self)

    def to_frame(self) -> "pd.DataFrame":
        return self.summary().to_frame()

    def __str__(self) -> str:
        return self.brief().to_text(self.summaries())

    def _repr_html_(self) -> str:
        return self.brief().to_html(self.summaries())
