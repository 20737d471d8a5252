"""CR+: correlation with default voting, inverse user frequency and case amplification. Breese, Heckerman and Kadie,
"Empirical Analysis of Predictive Algorithms for Collaborative Filtering", UAI 1998.

Every blank in the catalogue takes the default vote of 0. With S(x) = the sum over all films of f(j) * x(j),

    r(a, i) = (S(1) S(a i) - S(a) S(i)) / sqrt((S(1) S(a a) - S(a) ** 2) * (S(1) S(i i) - S(i) ** 2))
    w(a, i) = sign(r) * |r| ** 2.5

_voting.py has f(j), and how the weights become predictions.
"""

import numpy as np
from scipy.sparse import csr_array

from mailbot.engine.algorithms._voting import Voting
from mailbot.engine.base import Floats

AMPLIFICATION = 2.5


class CrPlus(Voting):
    name = "cr-plus"

    def weights(self, own: Floats, votes: csr_array, rarity: Floats) -> Floats:
        total, mine, theirs = rarity.sum(), own @ rarity, votes @ rarity
        covariance = total * (votes @ (rarity * own)) - mine * theirs
        variances = (total * (own**2 @ rarity) - mine**2) * (total * (votes.power(2) @ rarity) - theirs**2)
        correlation = covariance * (variances > 1e-6) / np.sqrt(np.maximum(variances, 1e-6))
        return np.asarray(np.sign(correlation) * np.abs(correlation) ** AMPLIFICATION)
