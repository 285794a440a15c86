"""What the user said about a table: which column is which, and how to settle what is doubtful."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from cuinference.arguments import choose
from cuinference.tables.text import check_encoding

SCORES = ("ground", "coarse")
_CHOICES = {
    "decimal": ("point", "comma"),
    "dash": ("gap", "zero"),
    "summary_rows": ("skip", "keep"),
}


@dataclass(frozen=True)
class Reading:
    """`roles` maps each role to its heading. Only `item` may have several.

    Further judges have the roles `coarse 2`, `coarse 3` and so on. With `keep`, the columns that
    have no role are held in full too.
    """

    roles: Mapping[str, tuple[str, ...]]
    repeats: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    dash: str | None = None
    summary_rows: str | None = None
    keep: bool = False

    def __post_init__(self) -> None:
        for option, choices in _CHOICES.items():
            if (given := getattr(self, option)) is not None:
                choose(f"{flag(option)} value", given, dict.fromkeys(choices))
        if self.encoding is not None:
            check_encoding(self.encoding)

    @cached_property
    def scores(self) -> tuple[str, ...]:
        """The roles that hold scores."""
        return (*SCORES, *(role for role in self.roles if role.startswith("coarse ")))

    @cached_property
    def wanted(self) -> set[str]:
        """The keys of the headings sought, by which the header is recognised."""
        return {heading_key(heading) for headings in self.roles.values() for heading in headings}

    def wide_arm(self, role: str, heading: str) -> str | None:
        """The arm that a heading such as `gpt4_ground` or `coarse.gpt4` names."""
        word = re.escape(self.roles.get(role, (role,))[0])
        pattern = rf"(.+?)[\s_.:\-]+{word}|{word}[\s_.:\-]+(.+)"
        match = re.fullmatch(pattern, heading, re.IGNORECASE)
        return match and (match[1] or match[2])

    def in_use(self, headings: Collection[str]) -> set[str]:
        """The headings whose columns may have a role."""
        if self.keep:
            return set(headings)
        keys = {heading: heading_key(heading) for heading in headings}
        long = {heading_key(h) for role in ("arm", *SCORES) for h in self.roles.get(role, ())}
        wide = SCORES if long.isdisjoint(keys.values()) else ()
        return {
            heading
            for heading, key in keys.items()
            if key in self.wanted or any(self.wide_arm(role, heading) for role in wide)
        }


def heading_key(heading: object) -> str:
    """Headings match whatever their case, and however their words are spaced."""
    text = unicodedata.normalize("NFKC", str(heading)).casefold().replace("\u200b", "")
    return re.sub(r"[\s_\-]+", " ", text).strip(" #\"'") or text.strip()


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def setting(option: str, value: str) -> str:
    """An option as it is given to a command, and to `read_table`."""
    return f"{flag(option)} {value} ({option}={value!r} in read_table)"
