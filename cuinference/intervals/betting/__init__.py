"""Intervals by betting, which gain from the coarse scores and keep their guarantee.

A candidate mean is ruled out when a bet that is fair under it multiplies its capital by 1/δ.
Each engine finds a low end on [0, 1]; the high end is the low end of the mirrored scores.
docs/proofs/intervals.md proves them valid.
"""
