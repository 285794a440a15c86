"""Plain text and LaTeX as one stream of tokens, less all that is only layout."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from lark import Token

from theory.prover.reading import names
from theory.prover.reading.names import END, UPRIGHT
from theory.prover.reading.source import Source

MAX_LENGTH = 10_000
_OPERATORS = "exp log log2 log10 sqrt cosh sinh tanh abs floor ceiling min max kl"
_ALIASES = {"ln": "log", "ceil": "ceiling", "minimum": "min", "maximum": "max"}
FUNCTIONS = {name: name for name in _OPERATORS.split()} | _ALIASES

# A kind of token, its value, and its spellings.
_TABLE = r"""
    COMPARISON <=      <= ≤ ⩽ ≦ \le \leq \leqslant \leqq
    COMPARISON >=      >= ≥ ⩾ ≧ \ge \geq \geqslant \geqq
    COMPARISON <       < \lt
    COMPARISON >       > \gt
    COMPARISON ==      = ==
    COMPARISON !=      != ≠ \ne \neq \not=
    SIGN +             +
    SIGN -             - − –
    TIMES *            * · ⋅ × ∗ \cdot \times \ast
    TIMES /            / ÷ ∕ \div
    POWER ^            ^ **
    LATTICE min        ∧ \wedge
    LATTICE max        ∨ \vee
    FUNCTION sqrt      √
    ROOT sqrt          \sqrt
    FRACTION /         \frac \tfrac \dfrac \cfrac \nicefrac
    OPEN (             (
    CLOSE )            )
    OPEN [             [ \lbrack
    CLOSE ]            ] \rbrack
    OPEN {             \{ \lbrace
    CLOSE }            \} \rbrace
    LEFT abs           \lvert
    RIGHT abs          \rvert
    LEFT floor         ⌊ \lfloor
    RIGHT floor        ⌋ \rfloor
    LEFT ceiling       ⌈ \lceil
    RIGHT ceiling      ⌉ \rceil
    BAR abs            | \vert
    BEGIN {            {
    FINISH }           }
    UNDER _            _
    COMMA ,            ,
    VERSUS ,           \| \Vert \parallel ‖ ∥
    AND and            and ; \land
    FOR for            for if given where when whenever with assuming provided ∀ \forall
    THEN then          then : \colon
    IMPLIES implies    implies => ==> ⇒ ⟹ \implies \Rightarrow \Longrightarrow
    IN in              in ∈ \in
    SET Z              ℤ
    SET R              ℝ
    SET N              ℕ
    INFINITY inf       inf Inf oo infinity infty ∞ \infty
    GAP wide           & $ \[ \] \( \) \quad \qquad
    GAP narrow         ~ \; \enspace
"""
_SPELLINGS = {
    spelt: (kind, value)
    for kind, value, *spellings in map(str.split, _TABLE.strip().splitlines())
    for spelt in spellings
}
_UNKNOWN_WORDS = "or not sin cos tan erf sum prod int lim sup mod nan Var Pr"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿˣ"
_SIZE = rf"\\(?:left|right|middle|[bB]igg?[lrm]?){END}"
_KEYWORD = (
    r"(?:for\s+(?:all|any|every|each)(?:\s+real)?|provided\s+that|provided|assuming"
    r"|and|for|if|given|where|whenever|when|with|then|implies)"
)
_LAYOUT = (
    rf"\s+|\\[,:!]|\\(?:displaystyle|textstyle|nonumber|notag){END}|\\(?:label|tag\*?)\{{[^{{}}]*\}}"
    r"|\\(?:begin|end)\{(?:equation|align|aligned|gather|multline|split|eqnarray|displaymath)\*?\}"
)
_ENDING = r"(?:end|label|tag\*?)\{[^{}]*\}|nonumber|notag"
_OPERAND_ENDS = {"NUMBER", "NAME", "CLOSE", "RIGHT", "FINISH", "INFINITY"}
_OPERAND_STARTS = {"NUMBER", "NAME", "OPEN", "LEFT", "BEGIN", "FUNCTION", "ROOT", "FRACTION"}
_JOINTS = {"COMMA", "AND", "FOR", "THEN", "IMPLIES"}


class Name(Token):
    spelling: tuple[str, ...]


def tokenize(source: Source) -> list[Token]:
    if len(source.text) > MAX_LENGTH:
        source.refuse(MAX_LENGTH, f"It is longer than {MAX_LENGTH:,} characters. Split it up.")
    return _without_layout(source, _with_bars_paired(source, list(_scan(source))))


@cache
def _patterns(latex: bool) -> list[tuple[str, re.Pattern[str]]]:
    signs = sorted((s for s in _SPELLINGS if not s[-1].isascii() or not s[-1].isalpha()), key=len)
    words = [*filter(str.isalpha, _SPELLINGS), *_UNKNOWN_WORDS.split()]
    known = "|".join(sorted(FUNCTIONS, key=len, reverse=True))
    # In LaTeX, \log2 is the log of 2, \sqrt takes a degree, and Ln is a product.
    function = (
        rf"(?!\\sqrt)\\?({re.sub('log[0-9]+.', '', known)}|KL|Min|Max)"
        if latex
        else f"((?i:{known}))"
    )
    whole = END if latex else r"(?![A-Za-z0-9]|_(?<!log_))"
    patterns = {
        "gap": r"\\\s" if latex else r"[^\S\n]*\n\s*",
        "layout": _LAYOUT,
        "break": r"\\\\\*?(?:\[[^\]]*\])?",
        "sized": rf"({_SIZE})\s*(\||\\vert{END})?",
        "keyword": rf"{UPRIGHT}\s*\{{[\s,~]*({_KEYWORD})[\s~]*\}}|({_KEYWORD}){whole}",
        "set": r"\\mathbb\s*(?:\{([ZRN])\}|([ZRN]))",
        "function": rf"{UPRIGHT}\s*\{{((?i:{known}))\}}|{function}{whole}",
        "digits": r"\\[tdc]?frac\s*([0-9])\s*([0-9])?",
        "number": r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
        "raised": f"[{_RAISED}]+",
        "listed": "|".join(map(re.escape, reversed(signs))) + f"|(?:{'|'.join(words)}){whole}",
        "name": names.LATEX_NAME if latex else names.PLAIN_NAME,
        "other": r"(?s)\\(?:text|math)[a-z]*\{[\w .]{1,30}\}|\\[A-Za-z]+|\\?.",
    }
    return [(kind, re.compile(pattern)) for kind, pattern in patterns.items()]


def _ordinary(char: str) -> str:
    """A PDF's italic letters, and look-alikes. Other styles, such as 𝔼, mean something else."""
    italic = unicodedata.name(char, "").startswith("MATHEMATICAL ITALIC") or char in "µℎ"
    return unicodedata.normalize("NFKC", char) if italic else {"′": "'", "∆": "Δ"}.get(char, char)


def _scan(source: Source) -> Iterator[Token]:
    text, at = "".join(map(_ordinary, source.text)), 0
    while at < len(text):
        kind, match = next(
            (k, m) for k, p in _patterns(source.is_latex) if (m := p.match(text, at))
        )
        if kind == "name":
            yield _name(source, match)
        for made in _meaning(source, kind, match):
            yield Token(*made, start_pos=at, end_pos=match.end())
        at = match.end()


def _name(source: Source, match: re.Match[str]) -> Name:
    spelling = names.spelling(match)
    if (name := names.canonical(spelling)) is None:
        source.refuse(
            match.start(), "This subscript is too rich. Give the variable a simpler name."
        )
    token = Name("NAME", name, start_pos=match.start(), end_pos=match.end())
    styled = name != "e" and re.match(UPRIGHT, match["stem"])  # \mathsf{T} is not T.
    token.spelling = (*spelling, "styled") if styled else spelling
    return token


def _meaning(source: Source, kind: str, match: re.Match[str]) -> list[tuple[str, str]]:
    found, at = match[0], match.start()
    inner = [group for group in match.groups() if group]
    match kind:
        case "gap":
            return [("GAP", "narrow" if source.is_latex else "wide")]
        case "break":
            return [("GAP", "break")]
        case "sized" if match[2]:
            side = {"t": "LEFT" if match[1] == r"\left" else "RIGHT", "l": "LEFT", "r": "RIGHT"}
            return [(side.get(match[1][-1], "BAR"), "abs")]
        case "layout" | "sized":
            return []
        case "keyword":
            return [_SPELLINGS[inner[0].split()[0]]]
        case "set":
            return [("SET", inner[0])]
        case "function" if inner[0].lower() in FUNCTIONS:
            return [("FUNCTION", FUNCTIONS[inner[0].lower()])]
        case "digits":
            return [("FRACTION", "/"), *(("NUMBER", digit) for digit in inner)]
        case "number":
            _check_number(source, match)
            return [("NUMBER", found)]
        case "raised":
            exponent = Source(unicodedata.normalize("NFKC", found), source.role)
            return _raised([(token.type, token.value) for token in _scan(exponent)])
        case "name":
            power = match.groupdict().get("power")
            return _raised([("NUMBER", power.strip("{}"))]) if power else []
    if source.role == "bound" and found in ("sum", r"\sum"):
        return [("FUNCTION", "sum")]
    if found in _SPELLINGS:
        return [_SPELLINGS[found]]
    if found == "." and re.fullmatch(rf"(?:\s|[$\\\])]|{_ENDING})*", match.string[at + 1 :]):
        return []
    what = "The factorial, !," if found == "!" else repr(found) if len(found) == 1 else found
    advice = (
        "Put a variable in place of anything else, and state what you know of it as an assumption."
    )
    if source.role == "bound":
        advice = "A bound may also use sum. For anything else, give a function."
    return source.refuse(
        at,
        f"{what} is not in the language. It has numbers, variables, + - * / ^, exp, log, sqrt, "
        f"cosh, sinh, tanh, min, max, abs, floor, ceiling and kl. {advice}",
    )


def _raised(exponent: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [("POWER", "^"), ("BEGIN", "{"), *exponent, ("FINISH", "}")]


def _check_number(source: Source, match: re.Match[str]) -> None:
    at, after = match.start(), match.string[match.end() : match.end() + 5]
    if re.fullmatch(r"[1-9][0-9]{0,2}", match[0]) and re.match(r",[0-9]{3}(?![0-9])", after):
        source.refuse(at, "Is this one number or two? Drop the comma, or put a space after it.")
    if source.is_latex and "e" in match[0].lower():
        source.refuse(at, r"Is this e a power of ten? Write 2 \cdot 10^{-3}, or 2 \cdot e - 3.")
    if not source.is_latex and re.match(r"[eE](?![A-Za-z])", after):
        source.refuse(at, "Is this e a power of ten? Write 2e3, 2*e or 2*exp(1).")


def _with_bars_paired(source: Source, tokens: list[Token]) -> list[Token]:
    """A bare | closes if it can: after an operand, with a bare | the innermost thing open."""
    opened: list[bool] = []  # For each open bracket, whether it is a bare bar.
    bars_left = sum(token.type == "BAR" for token in tokens)
    printed = [token for token in tokens if token.type != "GAP"]
    for i, token in enumerate(printed):
        bare = token.type == "BAR"
        if bare:
            bars_left -= 1
            closes = opened[-1:] == [True] and printed[i - 1].type in _OPERAND_ENDS
            token.type = "RIGHT" if closes else "LEFT"
            if closes and bars_left and printed[i + 1].type in _OPERAND_STARTS:
                why = f"Does this bar open or close? Write abs(...), or {source.times} beside it."
                source.refuse(token.start_pos, why)
        if token.type in ("OPEN", "LEFT", "BEGIN"):
            opened.append(bare)
        elif token.type in ("CLOSE", "RIGHT", "FINISH"):
            del opened[-1:]
    return tokens


def _is_in_late_condition(tokens: list[Token]) -> bool:
    """Whether a 'for' has followed the claim, as one may beside a line of a derivation."""
    return any(token.type == "FOR" for token in tokens[1:])


def _without_layout(source: Source, tokens: list[Token]) -> list[Token]:
    """A new line starts a new relation unless it plainly goes on. A gap is never a product."""
    kept: list[Token] = []
    gaps: set[str] = set()
    for token in tokens:
        if token.type == "GAP":
            gaps.add(token.value)
            continue
        last = kept[-1].type if kept else None
        if "break" in gaps and "FOR" not in (last, token.type) and _is_in_late_condition(kept):
            why = "Is this line assumed or claimed? Put every assumption on the last line."
            source.refuse(token.start_pos, why)
        if gaps and last in _OPERAND_ENDS:
            if "break" in gaps and token.type in _OPERAND_STARTS:
                kept.append(Token("AND", "and", token.start_pos))
            elif token.type in _OPERAND_STARTS or (token.value == "-" and gaps != {"narrow"}):
                why = "Does the formula go on here? Remove the gap, or write 'and' or 'for' in it."
                source.refuse(token.start_pos, why)
        if last == "COMMA" and (token.type in _JOINTS - {"COMMA"} or "break" in gaps):
            kept.pop()
            if token.type not in _JOINTS | {"COMPARISON"}:
                kept.append(Token("AND", "and", token.start_pos))
        kept.append(token)
        gaps.clear()
    if kept and kept[-1].type in ("COMMA", "AND"):
        kept.pop()
    return kept
