"""The claims behind `Audit`. See docs/proofs/audit.md."""

from validation.catalogue.audit.claims import CLAIMS

__all__ = ["CLAIMS"]
