"""A result as part of a document: the answer, the evidence, and what to do next."""

from itertools import groupby
from typing import Any

from cuinference.display import NEXT, TERMS, Brief, Code, Result
from validation.documents.model import Block, Bullets, Callout, Paragraph, Section


def result_blocks(result: Result, *pictures: Block) -> list[Block]:
    """`pictures` stand between the answer and the tables."""
    brief = result.brief()
    return [*answer_blocks(brief), *pictures, *result.summaries(), *closing_blocks(brief)]


def answer_blocks(brief: Brief) -> list[Block]:
    return [Callout(brief.answer)] if brief.answer else []


def closing_blocks(brief: Brief) -> list[Block]:
    terms: list[Block] = [Paragraph(meaning, f"{term}:") for term, meaning in brief.terms.items()]
    steps: list[Block] = []
    for is_code, run in groupby(brief.next_steps, lambda step: isinstance(step, Code)):
        some: list[Any] = list(run)
        steps += some if is_code else [Bullets(some)]
    return [Section(title, blocks) for title, blocks in ((TERMS, terms), (NEXT, steps)) if blocks]
