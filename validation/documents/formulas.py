"""LaTeX as a clean MathML tree, from which both the page and the PDF are typeset."""

import re
import unicodedata
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

TOKENS = ("mi", "mn", "mo", "mtext")
ROWS = ("mrow", "mstyle", "msqrt", "mtd", "mphantom")
RELATIONS = frozenset("=<>≤≥≠≈≡∼≪≫⇒⇔⟹⟺→⩽⩾")
TAKE_LIMITS = frozenset(
    ("min", "max", "sup", "inf", "lim", "arg min", "arg max", "lim inf", "lim sup")
)
ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯", "―": "‾", "˙": "˙", "→": "→"}

_ARITY = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2}
_ARITY |= {"msubsup": 3, "munderover": 3}
_TAGS = {*TOKENS, *ROWS, *_ARITY, "mspace", "mtable", "mtr"}
_ATTRIBUTES = {"stretchy", "form", "minsize", "maxsize", "linethickness", "displaystyle", "width"}
_ALPHABETS = {"double-struck": "DOUBLE-STRUCK", "script": "SCRIPT", "bold": "BOLD"}
_WIDE_SPACES = ("0.278em", "1em", "2em")
_SIZING = re.compile(r"(\\left|\\right)(?![a-zA-Z])")
_UNSEEN = re.compile(r"\\(frac|mathrm|mathbb|text|hat|bar|,)|[{}^_]")
_REWRITES = (
    (r"\\mathrm\s*\{([A-Za-z])\}", r"\\text{\1}"),
    (r"\\arg\s*\\(min|max)(?![a-z])", r"\\arg\1"),
    (r"\\(lvert|rvert)(?![a-z])", "|"),
    (r"(?<=\d)\{,\}(?=\d)", r"\\text{,}"),
    # The converter would set these on one line.
    (r"\\(begin|end)\s*\{(aligned|gathered)\}", r"\\\1{split}"),
)


def parse(latex: str) -> Element | None:
    """A tree of known tags and attributes alone, or None if the formula cannot be read."""
    for pattern, replacement in _REWRITES:
        latex = re.sub(pattern, replacement, latex)
    try:
        return _cleaned(convert_to_element(latex, display="block")[0])
    except Exception:  # The converter's errors share no base class.
        return None


def loosened(latex: str, room: int = 40) -> str:
    """Brackets around more than `room` signs get a fixed size, so that a line may break inside."""
    parts = _SIZING.split(latex)  # Every other part is a sizing command.
    opened: list[int] = []
    for index in range(1, len(parts), 2):
        if parts[index] == r"\left":
            opened.append(index)
        elif opened:
            start = opened.pop()
            inside = "".join(parts[start + 1 : index : 2])
            signs = re.findall(r"\\[a-zA-Z]+|\S", _UNSEEN.sub(" ", inside))
            plain = inside[:1] + parts[index + 1][:1] in ("()", "[]", "||")
            if plain and len(signs) > room and not re.search(r"\\(begin|middle)", inside):
                parts[start], parts[index] = r"\Bigl", r"\Bigr"
    return "".join(parts)


def pieces(row: Element, *, also_at: str = "") -> list[Element]:
    """A formula cut where a line may break: after a wide space or a word, or before a relation.

    Brackets keep what they hold together, unless they have a fixed size.
    """
    while len(row) == 1 and row[0].tag == "mrow":
        row = row[0]
    if len(row) and row[0].get("stretchy") == "true" and not row[0].get("minsize"):
        return [row]
    cut, depth = [Element("mrow")], 0
    for child in row:
        sign = (child.text or "") if child.tag == "mo" else ""
        depth += 0 if nucleus(child).get("minsize") else is_opening(child) - is_closing(child)
        breaks = sign in RELATIONS or (sign in set(also_at) and child.get("form") != "prefix")
        if breaks and depth <= 0 and len(cut[-1]):
            cut.append(Element("mrow"))
        cut[-1].append(child)
        is_word = child.tag == "mtext" and depth <= 0 and re.fullmatch(r"\s.*\s", child.text or "")
        if is_word or (child.tag == "mspace" and child.get("width") in _WIDE_SPACES):
            cut.append(Element("mrow"))
    return [piece for piece in cut if len(piece)]


def is_name(node: Element) -> bool:
    """Whether the node is an operator spelt in letters, such as log or max."""
    return node.tag == "mo" and (node.text or "")[:1].isalpha()


def is_opening(node: Element) -> bool:
    return node.tag == "mo" and _category(node.text) == "Ps"


def is_closing(node: Element) -> bool:
    core = nucleus(node)
    return core.tag == "mo" and _category(core.text) == "Pe"


def nucleus(node: Element) -> Element:
    """What a node's scripts hang on."""
    scripted = node.tag.startswith(("msu", "munder", "mover"))
    return nucleus(node[0]) if scripted or (node.tag == "mrow" and len(node) == 1) else node


def _category(text: str | None) -> str:
    return unicodedata.category(text) if text and len(text) == 1 else ""


def _cleaned(source: Element) -> Element:
    if len(source) != _ARITY.get(source.tag, len(source)):
        raise ValueError("an argument is missing")
    kept = {k: v for k, v in source.items() if k in _ATTRIBUTES and re.fullmatch(r"[\w.-]+", v)}
    node = Element(source.tag if source.tag in _TAGS else "mrow", kept)
    if source.tag in TOKENS:
        return _token(node, source)
    if node.tag == "mspace" and not re.fullmatch(r"\d*\.?\d+em", node.get("width", "")):
        node.set("width", "0em")
    node.extend([_cleaned(child) for child in source])
    if node.tag in ROWS:
        _mark_signs(node)
    elif node.tag == "mover" and node[1].tag == "mo" and node[1].text in ACCENTS:
        node.set("accent", "true")
        node[1].text = ACCENTS[node[1].text]
    elif node.tag == "msub" and node[0].tag == "mo" and node[0].text in TAKE_LIMITS:
        node.tag = "munder"
    return node


def _token(node: Element, source: Element) -> Element:
    text = re.sub(r"&#x(\w+);", lambda found: chr(int(found[1], 16)), source.text or "")
    if node.tag == "mtext":
        node.text = re.sub(r"\\([_%&#$ {}])", r"\1", text)
        return node
    if "\\" in text:
        raise ValueError("an unknown command")
    variant = source.get("mathvariant", "")
    text = {"*": "∗", "·": "⋅"}.get(text, re.sub(r"\s", " ", text))
    node.text = "".join(_styled(letter, variant) for letter in text)
    if (node.tag == "mi" and (len(text) > 1 and text.isalpha())) or (
        node.tag == "mi" and _category(text)[:1] in ("P", "S") and text not in "′″…%"
    ):
        node.tag = "mo"
    elif text in ("∞", "∂", "∇", "∅", "∀", "∃"):
        node.tag = "mi"
    if node.tag == "mi" and (variant == "normal" or "Α" <= text <= "Ω" or text == "∇"):
        node.set("mathvariant", "normal")
    if node.tag == "mo":
        node.set("stretchy", "true" if "minsize" in node.attrib else node.get("stretchy", "false"))
    return node


def _styled(letter: str, variant: str) -> str:
    """Browsers know styled alphabets only as characters of their own."""
    if variant not in _ALPHABETS or not (letter.isascii() and letter.isalnum()):
        return letter
    name = f"{_ALPHABETS[variant]} {re.sub('LATIN |LETTER ', '', unicodedata.name(letter))}"
    for candidate in (f"MATHEMATICAL {name}", name):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter


def _mark_signs(row: Element) -> None:
    """Tell a leading sign from a subtraction, as TeX does."""
    leading = True
    for child in row:
        if child.tag == "mo" and child.text in ("−", "+", "±"):
            child.set("form", "prefix" if leading else "infix")
        if child.tag != "mspace":
            leading = (
                child.tag == "mo" and not is_closing(child) and child.text not in ("|", "!", "‖")
            )
