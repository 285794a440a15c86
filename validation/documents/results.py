"""A result's words as parts of a document: the answer, the terms, and what to do next."""

from itertools import groupby
from typing import Any

from cuinference.display import NEXT, TERMS, Brief, Code
from validation.documents.model import Block, Bullets, Callout, Paragraph, Section


def answer_blocks(brief: Brief) -> list[Block]:
    return [Callout(brief.answer)] if brief.answer else []


def closing_blocks(brief: Brief) -> list[Block]:
    terms: list[Block] = [Paragraph(meaning, f"{term}:") for term, meaning in brief.terms.items()]
    steps: list[Block] = []
    for is_code, run in groupby(brief.next_steps, lambda step: isinstance(step, Code)):
        some: list[Any] = list(run)
        steps += some if is_code else [Bullets(some)]
    return [Section(title, blocks) for title, blocks in ((TERMS, terms), (NEXT, steps)) if blocks]
