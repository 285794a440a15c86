"""Bounds that say the same of the same algorithms, of which a reader needs only the tightest."""

from collections.abc import Iterable, Mapping, Sequence

from cuinference.display import listed
from theory.bound import Bound, P


def families(bounds: Iterable[Bound[P]]) -> dict[str, list[Bound[P]]]:
    """By a short name. Each bound of a user's stands alone."""
    found: dict[str, list[Bound[P]]] = {}
    for bound in bounds:
        if bound.kind != "term":
            found.setdefault(family_name(bound), []).append(bound)
    return found


def family_name(bound: Bound[P]) -> str:
    if bound.is_users:
        return f"{bound.id} (unproved)"
    if bound.kind == "lower":
        return "lower rate" if bound.guarantee == "asymptotic" else "lower bound"
    return listed(bound.covers) or "trivial"


def tightest(
    family: Sequence[Bound[P]], values: Mapping[str, float | None]
) -> tuple[Bound[P], float | None]:
    """The bound and its value. If none applies, the first and None."""
    known = [(bound, value) for bound in family if (value := values[bound.id]) is not None]
    sign = -1 if family[0].kind == "lower" else 1
    return min(known, key=lambda pair: sign * pair[1]) if known else (family[0], None)
