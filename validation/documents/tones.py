"""The colour of a verdict or a standing, in tables and in the graph of claims."""

from cuinference.display import Cell, Summary

TONES = {
    "proved": "#0a6b4b",
    "covers": "#0a6b4b",
    "no fault found": "#0a6b4b",
    "pass": "#0a6b4b",
    "fail": "#b3261e",
    "holds": "#0a6b4b",
    "conditional": "#5b4a9e",
    "steps checked": "#0b5c91",
    "tested": "#0b5c91",
    "undecided": "#9a5b00",
    "inconclusive": "#9a5b00",
    "failed": "#b3261e",
    "undercovers": "#b3261e",
    "does not hold": "#b3261e",
    "not applicable": "#666666",
    "assumed": "#666666",
}


def tone(cell: Cell) -> str | None:
    """What follows a comma, as in "proved, as repaired", leaves the colour alone."""
    return TONES.get(cell.partition(",")[0]) if isinstance(cell, str) else None


def tone_of(table: Summary, row: int, column: int) -> str | None:
    """A cell is coloured only in a column that holds nothing but such words."""
    own = tone(table.rows[row][column])
    cells = (other[column] for other in table.rows)
    return own if own and all(cell is None or tone(cell) for cell in cells) else None
