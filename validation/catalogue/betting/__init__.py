"""The claims behind the betting intervals. docs/proofs/intervals.md gives the proofs in full."""

from validation.catalogue.betting.anytime import ANYTIME, INDEX
from validation.catalogue.betting.fixed import FIXED
from validation.catalogue.betting.rounds import FAIR_ROUND, MONOTONE

CLAIMS = (FAIR_ROUND, MONOTONE, FIXED, ANYTIME, INDEX)
