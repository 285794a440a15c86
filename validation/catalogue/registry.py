"""Every claim that ships with the package."""

from theory.proof.claim import Entry
from validation.catalogue import (
    audit,
    betting,
    certificates,
    coupled,
    decisions,
    gaffke,
    gates,
    ground_fraction,
    multifidelity,
    tables,
)
from validation.catalogue.coupled import bounded

# Each lists its entries in `CLAIMS`.
MODULES = (
    coupled,
    multifidelity,
    betting,
    bounded,
    gaffke,
    decisions,
    gates,
    ground_fraction,
    audit,
    tables,
    certificates,
)


def registered() -> dict[str, Entry]:
    """The claims and assumptions by id, in the order in which the supplement shows them."""
    return {entry.id: entry for module in MODULES for entry in module.CLAIMS}
