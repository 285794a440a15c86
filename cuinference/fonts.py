"""Fonts for what Matplotlib's own lacks, such as Chinese names. Importing this loads Matplotlib."""

import functools
import logging
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font


class Borrowed(NamedTuple):
    """The files of installed fonts that a text needs, and the characters that none of them has."""

    files: tuple[str, ...]
    lacking: str


def borrow_fonts(text: str) -> Borrowed:
    unusual = {c for c in text if not c.isascii() and c.isprintable()}
    found = {c: _file_with(c) for c in sorted(unusual) if not _has(_own_file(), c)}
    files = tuple(dict.fromkeys(file for file in found.values() if file))
    return Borrowed(files, "".join(c for c, file in found.items() if not file))


@functools.cache
def family_of(file: str) -> str:
    """Matplotlib's list of fonts may be older than the font, so this adds it."""
    font_manager.fontManager.addfont(file)
    return font_manager.get_font(file).family_name


@functools.cache
def tell_of_lacking(characters: str) -> None:
    if characters:
        logging.getLogger("cuinference").warning(
            "No font installed here has %s, so a PDF or a PNG shows boxes in their place. "
            "Install one, such as Noto Sans CJK. A page or an SVG uses its reader's fonts.",
            characters[:12] + "…" * (len(characters) > 12),
        )


@functools.cache
def _own_file() -> str:
    return str(font_manager.findfont("DejaVu Sans"))


@functools.cache
def _file_with(character: str) -> str | None:
    return next((file for file in _installed() if _has(file, character)), None)


@functools.cache
def _installed() -> list[str]:
    """A regular face comes before the bold and the light of its family."""
    return sorted(font_manager.findSystemFonts(), key=lambda f: ("Regular" not in f, len(f), f))


def _has(file: str, character: str) -> bool:
    return ord(character) in _characters(file)


@functools.cache
def _characters(file: str) -> frozenset[int]:
    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):  # A damaged file, or colour bitmaps such as emoji.
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())
