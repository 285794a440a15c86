"""All that the guarantee rests on. The proof is in docs/proofs/audit.md.

Scores run from 0 to 1, and higher is better. Arrays of cells have a row for each arm, and a last
row for the *zero arm*, whose scores are all known to be 0: a mean is a lead over it. In an array of
pairs, entry [a, b] is about the *lead* of a over b, which is a's total score less b's.

`goal` says which leads must be shown. `rounds` makes any proposal safe, and draws. `ledger` keeps
the rounds and the labels, and works out each round's gain. `wealth` turns gains into bounds on
leads, and `bounds` those into what is reported. Stored audits are weighed again by this code, so
its results must never change. Only how `rounds.draw` caps a new round may.
"""
