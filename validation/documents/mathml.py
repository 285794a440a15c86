"""Formulas for a browser, spaced as TeX would space them, and able to break across lines."""

from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

from validation.documents.formulas import (
    RELATIONS,
    ROWS,
    TAKE_LIMITS,
    is_closing,
    is_name,
    is_opening,
    loosened,
    nucleus,
    parse,
    pieces,
)

_SHORT = 30  # A formula of at most so many characters of LaTeX is never broken.
_THIN = "0.167em"
_TALL = ("mfrac", "msqrt", "mroot", "mtable", "munder", "munderover")


@lru_cache(maxsize=4096)
def mathml(latex: str, *, display: bool = False) -> Markup:
    """MathML, or the LaTeX as plain text if it cannot be read."""
    tree = parse(loosened(latex))
    if tree is None:
        return Markup("<code>{}</code>").format(latex)
    _tighten(tree)
    _space(tree)
    parts: list[str] = []
    for piece in pieces(tree, also_at="+−") if len(latex) > _SHORT else [tree]:
        math = Element("math", {"displaystyle": "true"} if display else {})
        if parts and piece[0].tag == "mo":
            piece.insert(0, Element("mrow"))  # Keeps the operator's space on its left.
        math.append(piece)
        parts.append(tostring(math, encoding="unicode", short_empty_elements=False))
    return Markup("<wbr>".join(parts))


def _tighten(tree: Element) -> None:
    """Browsers pad a stretchy bracket and lift a prime, so neither is left to them."""
    for row in tree.iter("mrow"):
        fences = [node for node in row if node.get("form") in ("prefix", "postfix")]
        if not any(node.tag in _TALL or node.text in ("∑", "∏", "∫") for node in row.iter()):
            for fence in fences:
                fence.set("stretchy", "false")
    for node in tree.iter():
        if node.text in ("′", "′′", "″"):
            node.set("class", "prime")
        elif node.text == "¯":
            node.set("stretchy", "false")


def _space(tree: Element) -> None:
    for node in tree.iter("mo"):
        if node.text in ("|", "‖", "/") or is_name(node):
            node.attrib |= {"lspace": "0", "rspace": "0"}
        if node.text in TAKE_LIMITS:
            node.set("movablelimits", "true")
        if node.text == "∣" or node.text in RELATIONS:
            node.set("form", "infix")
    for row in (node for node in tree.iter() if node.tag in ROWS):
        for before, after in pairwise(row):
            left, right = nucleus(before), nucleus(after)
            if is_name(right) and (left.tag not in ("mo", "mspace") or is_closing(left)):
                right.set("lspace", _THIN)
            if is_name(left) and (is_name(right) or right.tag != "mo") and not _opens(right):
                left.set("rspace", _THIN)
    for script in tree.iter():
        if script.tag.startswith(("msu", "munder")):
            for node in (mo for part in script[1:] for mo in part.iter("mo") if not is_name(mo)):
                node.attrib |= {"lspace": "0", "rspace": "0"}


def _opens(node: Element) -> bool:
    return is_opening(node) or (node.tag == "mrow" and len(node) > 0 and _opens(node[0]))
