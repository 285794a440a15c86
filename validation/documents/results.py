"""A result as part of a document: the answer, the evidence, and what to do next."""

from collections.abc import Iterable

from cuinference.display import NEXT, TERMS, Brief, Code, Result
from validation.documents.model import Block, Bullets, Labelled, Paragraph, Section, Statement


def result_blocks(result: Result, *pictures: Block) -> list[Block]:
    """`pictures` stand between the answer and the tables."""
    brief = result.brief()
    return [*answer_blocks(brief), *pictures, *result.summaries(), *closing_blocks(brief)]


def answer_blocks(brief: Brief) -> list[Block]:
    return [Statement(list(map(Paragraph, brief.answer)))] if brief.answer else []


def closing_blocks(brief: Brief) -> list[Block]:
    terms = Labelled([(term, [Paragraph(meaning)]) for term, meaning in brief.terms.items()])
    parts: Iterable[tuple[str, list[Block]]] = [
        (TERMS, [terms] if brief.terms else []),
        (NEXT, [step if isinstance(step, Code) else Bullets([step]) for step in brief.next_steps]),
    ]
    return [Section(title, blocks) for title, blocks in parts if blocks]
