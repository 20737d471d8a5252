"""The bundled catalogue and starter community, which scripts/build_seed.py makes."""

import csv

from mailbot.domain import Film
from mailbot.resources import bundled


def seed_films() -> list[Film]:
    """The bundled catalogue. A film's id is its place in the list."""
    with bundled("seed_movies.csv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return [
        Film(
            id,
            title,
            int(year) if year else None,
            tuple(genres.split("|")) if genres else (),
            imdb or None,
            tuple(aliases.split("|")) if aliases else (),
            float(fame or 0),
            source == "model-written",
        )
        for id, (title, year, genres, imdb, aliases, fame, source) in enumerate(rows)
    ]
