"""Which films to ask a person about."""

import numpy as np
from numpy.typing import NDArray

from mailbot.engine.base import Ints, Taste
from mailbot.engine.ranking import must_sees


def questions(taste: Taste, count: int, allowed: NDArray[np.bool_] | None = None) -> Ints:
    return must_sees(taste, count, allowed)
