"""How far one person can trust us: Bellcore's held-out correlation.

One held-out tenth is a handful of points, so each tenth is held out in turn and the pairs are pooled.
"""

from dataclasses import dataclass

import numpy as np

from mailbot.engine.base import Ints, Taste
from mailbot.engine.crowd import others_averages
from mailbot.engine.numerics import correlation

FOLDS = 10
FEWEST_RATINGS = 10


@dataclass(frozen=True)
class Accuracy:
    """With too few ratings only `needed` is set. A correlation is also None where one side does not vary."""

    needed: int = 0  # how many more ratings it takes
    correlation: float | None = None
    miss: float | None = None  # the mean absolute error, in points
    crowd_correlation: float | None = None  # the same two for each film's average among everyone else
    crowd_miss: float | None = None


def estimate(taste: Taste) -> Accuracy:
    query = taste.query
    if len(query.films) < FEWEST_RATINGS:
        return Accuracy(needed=FEWEST_RATINGS - len(query.films))
    actual = query.ratings.astype(np.float64)
    ours = taste.held_out(tenths(query.films))
    crowd = others_averages(taste.neighbours.panel, query, query.films)
    return Accuracy(
        correlation=correlation(ours, actual),
        miss=float(np.abs(ours - actual).mean()) if taste.model.predicts else None,
        crowd_correlation=correlation(crowd, actual),
        crowd_miss=float(np.abs(crowd - actual).mean()),
    )


def tenths(films: Ints) -> Ints:
    """Deal the films out in catalogue order, so that the order of a mail's lines changes nothing."""
    return films.argsort().argsort() % FOLDS
