"""Where the outside theorems that our claims cite can be read."""

BURNETAS = (
    "A. N. Burnetas and M. N. Katehakis. Optimal adaptive policies for sequential allocation "
    "problems. Advances in Applied Mathematics 17(2), 122–142, 1996."
)
KARATZAS = (
    "I. Karatzas and S. E. Shreve. Brownian Motion and Stochastic Calculus. Second edition, "
    "Springer, 1991."
)
KAUFMANN = (
    "E. Kaufmann, O. Cappé and A. Garivier. On the complexity of best-arm identification in "
    "multi-armed bandit models. Journal of Machine Learning Research 17(1), 1–42, 2016."
)
LAI = (
    "T. L. Lai and H. Robbins. Asymptotically efficient adaptive allocation rules. Advances in "
    "Applied Mathematics 6(1), 4–22, 1985."
)
VILLE = "J. Ville. Étude critique de la notion de collectif. Gauthier-Villars, 1939."
VLASSIS = (
    "N. Vlassis and P. S. Thomas. An exact distribution-free test for means of nonnegative random "
    "variables. Preprint, arXiv:2607.08415, 2026."
)
