"""Made-up communities whose truth is known: two camps, each of which prefers and mostly watches one genre."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, vstack

from mailbot.domain import Film
from mailbot.engine.base import Community, Query
from mailbot.engine.panel import Panel

GENRES = ("Comedy", "Horror")  # even films are comedies, and even rows prefer them


def catalogue(size):
    return [Film(film, f"Picture {film:04}x", 1960 + film % 59, (GENRES[film % 2],)) for film in range(size)]


def true_ratings(camp, size):
    quality = np.random.default_rng(0).normal(6.5, 1.0, size)
    return quality + np.where(np.arange(size) % 2 == camp, 1.3, -1.3)


def viewer(random, camp, size, count):
    """Films, in order, and their ratings."""
    chances = np.where(np.arange(size) % 2 == camp, 2, 1) / (np.arange(size) + 0.2 * size)
    films = np.sort(random.choice(size, count, replace=False, p=chances / chances.sum()))
    ratings = true_ratings(camp, size)[films] + random.normal(0, 0.5) + random.normal(0, 0.9, count)
    return films, np.rint(ratings).clip(1, 10)


def matrix(rows, size):
    table = np.zeros((len(rows), size), np.float32)
    for row, (films, ratings) in zip(table, rows, strict=True):
        row[films] = ratings
    return csr_array(table)


def camps(viewers=120, size=120, count=30, seed=1):
    random = np.random.default_rng(seed)
    rows = [viewer(random, row % 2, size, count) for row in range(viewers)]
    return Community(matrix(rows, size), -np.arange(1, viewers + 1), catalogue(size))


def joined_by(community, members):
    """`members` maps ids to films and ratings."""
    rows = matrix(list(members.values()), len(community.films))
    return replace(
        community,
        ratings=vstack([community.ratings, rows], format="csr"),
        viewers=np.r_[community.viewers, list(members)],
        members=np.r_[community.members, list(members)],
    )


def consult(model, community, films, ratings, **more):
    query = Query(np.asarray(films, np.intp), np.asarray(ratings, float), **more)
    return model.consult(query, Panel(community.ratings, community.viewers).neighbours(query))
