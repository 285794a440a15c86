from .bounds.inversion import invert_bounds
from .bounds.own import own_bound
from .bounds.problems import instance_bounds
from .bounds.sweeps import sweep_bounds
from .multifidelity.tight import tight_complexity
from .multifidelity.upper import cost_bound
from .prover.asking import best_constant, prove

__all__ = [
    "best_constant",
    "cost_bound",
    "instance_bounds",
    "invert_bounds",
    "own_bound",
    "prove",
    "sweep_bounds",
    "tight_complexity",
]
