"""Heuristics that save labels. Nothing here can affect the guarantee, or a stored verdict.

`model` predicts the labels, `outlook` guesses which leads will have to be shown, `effort` shares
the labels among the arms, and `plan` turns all that into the proposal for a round.
"""
