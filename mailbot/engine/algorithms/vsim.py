"""VSIM: vector similarity with inverse user frequency. Breese, Heckerman and Kadie, "Empirical Analysis of Predictive
Algorithms for Collaborative Filtering", UAI 1998.

    w(a, i) = the cosine between the vectors f(j) * vote(a, j) and f(j) * vote(i, j), with a blank as 0

_voting.py has f(j), and how the weights become predictions.
"""

import numpy as np
from scipy.sparse import csr_array

from mailbot.engine.algorithms._voting import Voting
from mailbot.engine.base import Floats


class Vsim(Voting):
    name = "vsim"

    def weights(self, own: Floats, votes: csr_array, rarity: Floats) -> Floats:
        lengths = np.sqrt((own**2 @ rarity**2) * (votes.power(2) @ rarity**2))
        return np.asarray(votes @ (own * rarity**2) / np.maximum(lengths, 1e-12))
