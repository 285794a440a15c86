"""Choose what to label, until a question about one benchmark has a guaranteed answer.

`table` reads the benchmark, and `question` says what is asked of it. `audit` is the public face of
a `course`, which draws cells and takes their labels back. The guarantee rests on `evidence` alone;
`strategy` only saves labels. `status` reads off the `result`.
"""
