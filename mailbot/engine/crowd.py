"""What the crowd thinks of each film, whoever is asking."""

import numpy as np
from scipy.sparse import csr_array

from mailbot.engine.base import Floats, Ints, Query
from mailbot.engine.numerics import USUAL_RATING
from mailbot.engine.panel import Panel

DAMPING = 3  # a film's average starts from this many ratings at the overall mean


def overall_mean(ratings: csr_array) -> float:
    return float(ratings.data.mean(dtype=np.float64)) if ratings.nnz else USUAL_RATING


def film_counts(ratings: csr_array) -> Ints:
    return np.bincount(ratings.indices, minlength=ratings.shape[1])


def film_averages(ratings: csr_array) -> Floats:
    totals = np.bincount(ratings.indices, ratings.data, minlength=ratings.shape[1])
    return (totals + DAMPING * overall_mean(ratings)) / (film_counts(ratings) + DAMPING)


def others_averages(panel: Panel, query: Query, films: Ints) -> Floats:
    """Each film's average among the panel as it is now, without the person who asks."""
    counted = panel.present.astype(np.float64)
    if (seat := panel.seat(query.viewer)) is not None:
        counted[seat] = 0
    entries = panel.entries(films)
    weights = counted.take(entries.seats)
    totals = np.bincount(entries.positions, weights * entries.ratings, len(films))
    mean = counted @ panel.means / counted.sum() if counted.any() else USUAL_RATING
    averages: Floats = (totals + DAMPING * mean) / (np.bincount(entries.positions, weights, len(films)) + DAMPING)
    return averages
