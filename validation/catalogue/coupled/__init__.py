"""The claims of *Learning with Coupled Uncertainty*, each after those that it uses."""

from validation.catalogue.coupled.algorithms import ALGORITHM_1, SYNTHETIC, TUNED
from validation.catalogue.coupled.anytime import BOUND_15, LEMMA_5_2
from validation.catalogue.coupled.estimator import COMPLEXITY, PLUG_IN, VARIANCE
from validation.catalogue.coupled.finite_lower_bound import FINITE_LOWER_BOUND
from validation.catalogue.coupled.fixed_weight import LEMMA_5_1, LEMMA_B_2
from validation.catalogue.coupled.lower_bound import LOWER_BOUND
from validation.catalogue.coupled.model import BOUNDED, INDEPENDENT, LEMMA_4_1, SPREAD
from validation.catalogue.coupled.regret import LEMMA_B_3, THEOREM_5_3
from validation.catalogue.coupled.sample_variance import LEMMA_A_1, LEMMA_B_1

CLAIMS = (
    BOUNDED,
    SPREAD,
    INDEPENDENT,
    LEMMA_4_1,
    VARIANCE,
    COMPLEXITY,
    LEMMA_5_1,
    PLUG_IN,
    LEMMA_A_1,
    LEMMA_B_1,
    LEMMA_B_2,
    LEMMA_5_2,
    ALGORITHM_1,
    THEOREM_5_3,
    BOUND_15,
    LEMMA_B_3,
    TUNED,
    SYNTHETIC,
    LOWER_BOUND,
    FINITE_LOWER_BOUND,
)
