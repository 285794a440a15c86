from . import coupled, inequalities, multifidelity
from .audit.audit import Audit
from .coupled.algorithm import Algorithm
from .coupled.arms import ClippedGaussianArm, FiniteArm, MomentsArm, PlainArm
from .coupled.instance import CoupledInstance
from .coupled.policy import Policy
from .coupled.replay import instance_from_table
from .coupled.simulator import simulate
from .decisions.by_arm import arm_intervals
from .decisions.comparison import compare
from .decisions.order import labelling_order
from .decisions.planning import plan
from .errors import CheckFailedError, CuinferenceError, InputError, PremiseWarning
from .instances.loading import instance_to_toml, load_instance
from .intervals.mean import Interval, interval_path, mean_interval
from .intervals.sequence import ConfidenceSequence
from .multifidelity.instance import Fidelities, MultiFidelityInstance
from .multifidelity.search import BestArmSearch
from .multifidelity.simulator import simulate_search
from .storage import load_results
from .tables.read import read_table

__version__: str

__all__ = [
    "Algorithm",
    "Audit",
    "BestArmSearch",
    "CheckFailedError",
    "ClippedGaussianArm",
    "ConfidenceSequence",
    "CoupledInstance",
    "CuinferenceError",
    "Fidelities",
    "FiniteArm",
    "InputError",
    "Interval",
    "MomentsArm",
    "MultiFidelityInstance",
    "PlainArm",
    "Policy",
    "PremiseWarning",
    "arm_intervals",
    "compare",
    "coupled",
    "inequalities",
    "instance_from_table",
    "instance_to_toml",
    "interval_path",
    "labelling_order",
    "load_instance",
    "load_results",
    "mean_interval",
    "multifidelity",
    "plan",
    "read_table",
    "simulate",
    "simulate_search",
]
