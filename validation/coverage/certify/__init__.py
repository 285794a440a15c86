"""The least coverage over a whole range of a family. docs/proofs/intervals.md has the proofs.

`ranges` reads the range, and `calls` calls the procedure. On 0/1 data, `counts` lists its intervals
and `boxes` brackets their coverage. On other data, `tiles` simulates and `tilt` bounds the rest.
"""
