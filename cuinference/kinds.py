"""Types that every layer shares."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Booleans: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = Any  # A number, or an array of numbers that broadcasts.
Seed: TypeAlias = int | np.random.SeedSequence | np.random.Generator

Guarantee: TypeAlias = Literal["finite-sample", "anytime", "asymptotic", "none"]
Alternative: TypeAlias = Literal["two-sided", "less", "greater"]
Verdict: TypeAlias = Literal["pass", "fail", "undecided"]
