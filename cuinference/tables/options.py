"""What the user said about a table: which column is which, and how to settle what is doubtful."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cuinference.arguments import choose
from cuinference.errors import InputError
from cuinference.tables.conventions import is_conventional, marks_a_log
from cuinference.tables.offers import flag
from cuinference.tables.text import check_encoding
from cuinference.tables.words import meanings

SCORES = ("ground", "coarse")
SIDES = ("first", "second")
_OPTIONAL = {"cluster": "cluster", "by": "group"}
_CHOICES = {
    "decimal": ("point", "comma"),
    "dash": ("gap", "zero"),
    "summary_rows": ("skip", "keep"),
}


@dataclass(frozen=True)
class Reading:
    """`roles` maps each role to its heading. Only `arm` and `item` may have several.

    Further judges have the roles `coarse 2`, `coarse 3` and so on, and the two sides of a battle
    `first` and `second`. With `keep`, the columns that have no role are held in full too.

    The `unnamed` roles may be guessed, and more freely in a `log`. `truth` is the ground column
    if it was. If that column is `automatic`, an empty cell is a failure and no unlabelled row.
    A table of labels has the roles of the table that it is for as its `partner`.
    """

    roles: Mapping[str, tuple[str, ...]]
    repeats: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    dash: str | None = None
    summary_rows: str | None = None
    records: str | None = None
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    words: Mapping[str, float] = field(default_factory=dict)
    arm_columns: tuple[str, ...] = ()
    against: str | None = None
    keep: bool = False
    unnamed: frozenset[str] = frozenset()
    log: bool = False
    truth: str | None = None
    automatic: bool = False
    partner: Mapping[str, tuple[str, ...]] | None = None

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
        headings = [heading for own in self.roles.values() for heading in own]
        return set(map(heading_key, [*headings, *self.arm_columns]))

    def seeks(self, fields: Collection[object]) -> bool:
        """Whether the ground scores are in one of these fields, or inside one."""
        ground = heading_key(self.roles.get("ground", ("",))[0]) + "."
        return any(ground.startswith(heading_key(field) + ".") for field in fields)

    def naming(self, **roles: Sequence[str]) -> "Reading":
        named = {**self.roles, **{role: tuple(own) for role, own in roles.items()}}
        if "first" in named:  # The sides are the arms.
            named.pop("arm", None)
        return replace(self, roles=named, unnamed=(self.unnamed & set(named)) - set(roles))

    def for_labels(self, settled: "Reading") -> "Reading":
        """The reading of a table of labels, for a table that was read as `settled`."""
        roles = {r: own for r, own in self.roles.items() if not r.startswith("coarse")}
        own = replace(self, roles=roles, sheet=None, records=None, where={}, partner=settled.roles)
        sides = {side: settled.roles[side] for side in SIDES if side in settled.roles}
        return replace(own.naming(**sides), against=settled.against)

    def likely(self, role: str) -> list[str]:
        """What a table of labels may call its partner's column. Tools keep such under `data`."""
        theirs = (self.partner or {}).get(role, ())
        names = [*[role] * (role in self.unnamed), *theirs[: len(theirs) == 1]]
        names += [name.rpartition(".")[2] for name in names if name.endswith(".model")]
        return [heading_key(start + name) for name in names for start in ("data.", "")]

    def wide_arm(self, role: str, heading: str) -> str | None:
        """The arm that a heading such as `gpt4_ground` or `coarse.gpt4` names."""
        word = re.escape(self.roles.get(role, (role,))[0])
        pattern = rf"(.+?)[\s_.:\-]+{word}|{word}[\s_.:\-]+(.+)"
        match = re.fullmatch(pattern, heading, re.IGNORECASE)
        return match and (match[1] or match[2])

    def wide_columns(self, headings: Collection[str]) -> dict[str, dict[str, str]]:
        """The headings of a table that has columns for each arm, by arm and role."""
        spelled = {heading_key(heading): heading for heading in headings}
        bare = [spelled[key] for key in map(heading_key, self.arm_columns) if key in spelled]
        long = {heading_key(h) for role in ("arm", *self.scores) for h in self.roles.get(role, ())}
        arms = {heading: {"ground": heading} for heading in bare}
        for role in self.scores if long.isdisjoint(spelled) else ():
            for heading in headings:
                if heading not in bare and (arm := self.wide_arm(role, heading)):
                    arms.setdefault(arm, {}).setdefault(role, heading)
        # `ground_truth` beside `coarse_score` is a long table whose columns need naming,
        # and `score.value` beside `score.reason` is one score.
        several = any(sum(role in arm for arm in arms.values()) > 1 for role in self.scores)
        is_object = any(own.get("ground", "").endswith(".value") for own in arms.values())
        return arms if bare or (several and not is_object) else {}

    def in_use(self, headings: Collection[str]) -> set[str]:
        """The headings whose columns may have a role, or hold what has one."""
        if self.keep:
            return set(headings)
        keys = {heading: heading_key(heading) for heading in headings}
        long = {heading_key(h) for role in ("arm", *SCORES) for h in self.roles.get(role, ())}
        wide = self.scores if long.isdisjoint(keys.values()) else ()
        sought = {*self.wanted, *map(heading_key, self.where), *self.likely("arm")}
        sought |= {*self.likely("item")}
        sought |= {key[:end] for key in sought for end in range(len(key)) if key[end] == "."}
        named = (own for role, own in self.roles.items() if role not in self.unnamed)
        objects = tuple(heading_key(heading) + "." for own in named for heading in own)
        guessing = bool(self.unnamed) and (
            self.log
            or heading_key(self.roles["ground"][0]) not in keys.values()
            or any(map(marks_a_log, keys.values()))
        )
        return {
            heading
            for heading, key in keys.items()
            if key in sought
            or key.startswith(objects)
            or (guessing and is_conventional(key))
            or any(self.wide_arm(role, heading) for role in wide)
        }


def reading_of(*, judges: Sequence[str] = (), **options: Any) -> Reading:
    """From the options of `read_table` but `labels`. `judges` are further coarse columns."""
    options = {name: value for name, value in options.items() if value is not None}
    given = {role: options.pop(role, None) for role in ("arm", "item", *SCORES)}
    given |= {role: options.pop(name) for name, role in _OPTIONAL.items() if name in options}
    given |= {f"coarse {number}": judge for number, judge in enumerate(judges, start=2)}
    versus, columns = (_texts(options.pop(name, ())) for name in ("versus", "arm_columns"))
    if len(versus) not in (0, 2):
        raise InputError(
            "versus names the columns of the two sides, as in --versus model_a model_b"
        )
    ways = {"arm": given["arm"], "versus": versus, "arm_columns": columns}
    if len(used := [flag(way) for way, value in ways.items() if value]) > 1:
        raise InputError(f"{' and '.join(used)} each say what the arms are. Keep one of them.")
    if columns and given["ground"]:
        raise InputError("--arm-column names the ground scores. Leave out --ground.")
    words = {word: own[-1] for word, own in _pairs("words", options.pop("words", ())).items()}
    reading = Reading(
        {role: _headings(role, name) for role, name in given.items()},
        unnamed=frozenset(role for role, name in given.items() if name is None),
        where=_pairs("where", options.pop("where", ())),
        words=meanings(words),
        arm_columns=columns,
        **options,
    )
    return reading.naming(first=versus[:1], second=versus[1:]) if versus else reading


def _texts(given: object) -> tuple[str, ...]:
    return tuple(map(str, given)) if isinstance(given, list | tuple) else (str(given),)


def _headings(role: str, name: object) -> tuple[str, ...]:
    headings = _texts(role if name is None else name)
    if not headings or (len(headings) > 1 and role not in ("arm", "item")):
        raise InputError(
            f"{role} names {len(headings)} columns. Give one; only arm and item may have several."
        )
    return headings


def _pairs(option: str, given: object) -> dict[str, tuple[str, ...]]:
    """From a mapping, or from texts such as `a=b`."""
    if isinstance(given, Mapping):
        return {str(key): _texts(value) for key, value in given.items()}
    pairs: dict[str, tuple[str, ...]] = {}
    for text in _texts(given):
        key, mark, value = text.rpartition("=") if option == "words" else text.partition("=")
        if not mark or (option == "words" and pairs.get(key, (value,)) != (value,)):
            example = "good=1, once for each word" if option == "words" else "split=test"
            raise InputError(f"{flag(option)} {text} is unclear. Write {flag(option)} {example}")
        pairs[key] = (*pairs.get(key, ()), value)
    return pairs


def heading_key(heading: object) -> str:
    """Headings match whatever their case, and however their words are spaced."""
    text = unicodedata.normalize("NFKC", str(heading)).casefold().replace("\u200b", "")
    return re.sub(r"[\s_\-]+", " ", text).strip(" #\"'") or text.strip()
