"""From the files that people have to scores by arm.

`sources` opens a file, and `delimited`, `records`, `archives`, `workbooks` or `frames` turns it
into a `Sheet` of cells; `folders` stacks several. `guesses` finds the columns that a log does not
name, and `nesting` takes values out of lists and objects. `columns` finds each role's column,
`layout` and `summaries` take out the rows that are not data, `cells`, `words` and `names` read
them, `battles` turns wins and losses into arms, and `keys` checks that the names tell the rows
apart. `read` assembles a `ScoreTable`.
"""
