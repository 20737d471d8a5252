"""The two parts of Bellcore's report that go by category."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mailbot.advice.consultation import Consultation, Similar
from mailbot.advice.lately import ANONYMOUS
from mailbot.domain import Film, Opinion
from mailbot.engine.numerics import USUAL_RATING, best

CATEGORIES = 10
JOINT_CATEGORIES = 4
FILMS_IN_EACH = 3
_JOINT_CANDIDATES = 200


class Category(NamedTuple):
    genre: str
    average: float
    films: int


class Average(NamedTuple):
    film: Film
    average: float
    viewers: int


def categories(opinions: Iterable[tuple[Film, Opinion]]) -> list[Category]:
    """The genres that a person has rated most, with the best liked first."""
    ratings = defaultdict(list)
    for film, opinion in opinions:
        if opinion.rating is not None:
            for genre in film.genres:
                ratings[genre].append(opinion.rating)
    found = [Category(genre, sum(given) / len(given), len(given)) for genre, given in sorted(ratings.items())]
    most_rated = sorted(found, key=lambda category: -category.films)[:CATEGORIES]
    return sorted(most_rated, key=lambda category: -category.average)


def joint_picks(
    person: Consultation, similar: Sequence[Similar], liked: Sequence[Category], listed: Sequence[int]
) -> dict[str, list[Average]]:
    """By category, the films that the similar viewers rate best together. `listed` are left out."""
    if not similar:
        return {}
    rows = [person.view.panel.row(one.viewer) for one in similar]
    films, ratings = (np.concatenate(parts) for parts in zip(*rows, strict=True))
    private = np.repeat([person.is_private(one.viewer) for one in similar], [len(row[0]) for row in rows])
    allowed = person.unseen.copy()
    allowed[list(listed)] = False
    keep = allowed[films]
    films, positions = np.unique(films[keep], return_inverse=True)
    ratings, private = ratings[keep], private[keep]
    shown = ~private | (np.bincount(positions, private)[positions] >= ANONYMOUS)
    viewers, points = np.bincount(positions, shown), np.bincount(positions, ratings * shown)

    # One viewer's word is not a joint rating, unless there is nobody else to agree.
    good = (viewers >= min(2, viewers.max(initial=1))) & (points >= USUAL_RATING * viewers)
    order = best(np.where(good, (points + 2 * USUAL_RATING) / (viewers + 2), -np.inf), _JOINT_CANDIDATES)
    candidates = [person.catalogue.films[film] for film in films[order].tolist()]
    chosen: dict[str, list[Average]] = {}
    taken: set[int] = set()
    for genre in dict.fromkeys([*(one.genre for one in liked), *(g for film in candidates[:9] for g in film.genres)]):
        places = [n for n, film in enumerate(candidates) if genre in film.genres and n not in taken][:FILMS_IN_EACH]
        taken.update(places)
        if places:
            places.sort(key=lambda n: -points[order[n]] / viewers[order[n]])
            chosen[genre] = [
                Average(candidates[n], float(points[order[n]] / viewers[order[n]]), int(viewers[order[n]]))
                for n in places
            ]
        if len(chosen) == JOINT_CATEGORIES:
            break
    return chosen
