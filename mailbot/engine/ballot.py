"""Which films to ask a person about: those that they have probably seen, and whose ratings would teach the most.

Viewers from the panel stand in for the person, to say what they have probably seen. Questions are then chosen one at a
time, each for the variance that its answer would take out of our other predictions, given the questions before it.
"""

import numpy as np
from numpy.typing import NDArray

from mailbot.engine.base import Floats, Ints, Taste
from mailbot.engine.numerics import best
from mailbot.engine.ranking import must_sees

CANDIDATES = 200
MOST_PLANNED = 40  # the rest of a longer ballot goes by the chance of having been seen
STAND_INS = 2000
TYPICAL_FILMS = 200  # they stand for the films that we will have to predict


def questions(taste: Taste, count: int, allowed: NDArray[np.bool_] | None = None) -> Ints:
    """Up to `count` of the allowed films, and none that the person has rated or watched."""
    panel, weights, favourites = taste.neighbours.panel, _resemblance(taste), must_sees(taste, 2 * count, allowed)
    if not len(favourites):
        return favourites
    audience = panel.audience(weights, len(taste.appeal() if allowed is None else allowed))
    # One more stand-in has perhaps seen what we would recommend. That is all that a club with no ratings has to go on.
    hunch = np.zeros(len(audience))
    hunch[favourites] = 0.5 / (1 + np.arange(len(favourites)) / 5)
    typical, importance = _even_draw(audience + hunch / hunch.sum(), TYPICAL_FILMS)
    audience += hunch
    audience[audience == 0 if allowed is None else (audience == 0) | ~allowed] = -np.inf
    audience[taste.query.films] = audience[taste.query.watched] = -np.inf
    likely = best(audience, max(count, CANDIDATES))
    candidates = likely[:CANDIDATES]
    doubt = taste.joint_doubt(np.concatenate([candidates, typical]))
    if doubt is None:
        # Each answer at least teaches how generous the person is.
        doubt = 0.3 + np.eye(len(candidates) + len(typical))
    seats, shares = _even_draw(weights, STAND_INS)
    seen = np.vstack([~np.isnan(panel.ratings(seats, candidates)), hunch[candidates]], dtype=np.float32)
    planned = _plan(doubt[: len(candidates)], importance, seen, np.append(shares, 1), min(count, MOST_PLANNED))
    return np.concatenate([likely[planned], np.delete(likely, planned)])[:count]


def _resemblance(taste: Taste) -> Floats:
    """By seat, averaging 1: keen viewers count for more, as do those who watch what the person watches."""
    panel = taste.neighbours.panel
    weights = panel.present * np.sqrt(panel.counts)
    if len(taste.query.films):
        weights *= (panel.overlap(taste.query).n + 0.5) ** 2 / (panel.counts + 50)
    if (seat := panel.seat(taste.query.viewer)) is not None:
        weights[seat] = 0
    scaled: Floats = weights * (np.count_nonzero(weights) / max(weights.sum(), 1e-30))
    return scaled


def _even_draw(weights: Floats, count: int) -> tuple[Ints, Floats]:
    """Up to `count` positions, drawn at even steps through the weights, and how much weight each stands for."""
    step = weights.sum() / count
    marks = (np.arange(count if step else 0) + 0.5) * step
    positions, times = np.unique(weights.cumsum().searchsorted(marks), return_counts=True)
    return positions, times * step


def _plan(doubt: Floats, importance: Floats, seen: Floats, weights: Floats, count: int) -> list[int]:
    """`doubt` is candidates x (candidates, then typical films), and `seen` is stand-ins x candidates."""
    doubt, importance, weights = (part.astype(np.float32) for part in (doubt, importance, weights / weights.sum()))
    chances, answers, planned = weights @ seen, np.zeros_like(weights), list[int]()
    for _ in range(min(count, len(doubt))):
        own = doubt.diagonal()
        lessons = doubt[:, len(doubt) :] ** 2 @ importance / own
        # An answer is worth more from someone who could answer few of the questions before it.
        worth = lessons * (weights / (1 + 2 * answers) ** 2 @ seen)
        worth[planned] = -np.inf
        film = int(worth.argmax())
        planned.append(film)
        answers += seen[:, film]
        doubt -= np.outer(doubt[:, film], doubt[film] * (chances[film] / own[film]))
    return planned
