"""LIBRA: naive Bayes over slots of words, for P(rating > 5). Mooney and Roy, "Content-Based Book Recommending Using
Learning for Text Categorization", DL 2000.

A rating r counts as (r - 1) / 9 of a liked example and the rest of a disliked one. In one slot, let n1 and n0 be a
word's weighted counts in the two classes, and p1 and p0 the classes' shares of all the slot's words. Then

    strength(word) = log((n1 + 2 p1) / (n0 + 2 p0)) - log(p1 / p0)
    log odds(film) = log(P(liked) / P(disliked)) + sum of count(word, film) * strength(word)

With even classes that is Laplace smoothing. With uneven ones it keeps a word that tells nothing at strength 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mailbot.domain import HIGHEST_RATING, LOWEST_RATING, Film
from mailbot.engine.base import Arrays, Community, Floats, Model, Query, Taste
from mailbot.engine.content import Content, Slot
from mailbot.engine.panel import Neighbours

SMOOTHING = 2.0
FAINTEST = 0.02  # a weaker word is no reason for anything


class Source(NamedTuple):
    film: int
    rating: float
    times: int  # how often the film has the word


class Word(NamedTuple):
    slot: str
    word: str
    strength: float  # the word's whole share of the film's log odds
    films: list[Source]  # the ratings behind it, the most telling first


class Reasons(NamedTuple):
    liked: list[Word]
    disliked: list[Word]


def _liking(query: Query) -> Floats:
    return (query.ratings - LOWEST_RATING) / (HIGHEST_RATING - LOWEST_RATING)


def _strengths(slot: Slot, query: Query) -> Floats:
    liked, disliked = slot.totals(query.films, _liking(query)), slot.totals(query.films, 1 - _liking(query))
    if not (liked.any() and disliked.any()):
        return np.zeros(len(slot.words), np.float32)
    total = liked.sum() + disliked.sum()
    return np.asarray(
        np.log1p(liked * total / (SMOOTHING * liked.sum())) - np.log1p(disliked * total / (SMOOTHING * disliked.sum()))
    )


class LibraTaste(Taste):
    model: Libra

    def appeal(self) -> Floats:
        """The log odds of a rating above 5."""
        liking = _liking(self.query)
        odds = np.full(self.model.content.size, np.log((liking.sum() + 1) / ((1 - liking).sum() + 1)))
        for slot in self.model.content.values():
            odds += _strengths(slot, self.query) @ slot.counts
        return odds

    def reasons(self, film: int, limit: int = 5) -> Reasons:
        """The film's strongest words on each side, judged by the person's ratings of other films."""
        others = self.query.keeping(self.query.films != film)
        words = []
        for name, slot in self.model.content.items():
            shares = slot.totals(np.array([film])) * _strengths(slot, others)
            words += [(float(shares[row]), name, int(row)) for row in np.flatnonzero(np.abs(shares) >= FAINTEST)]
        words.sort(reverse=True)
        return Reasons(
            [self._traced(others, *word) for word in words[:limit] if word[0] > 0],
            [self._traced(others, *word) for word in words[::-1][:limit] if word[0] < 0],
        )

    def _traced(self, query: Query, strength: float, name: str, row: int) -> Word:
        slot = self.model.content[name]
        films, counts = slot.postings(row)
        _, own, theirs = np.intersect1d(query.films, films, assume_unique=True, return_indices=True)
        order = np.lexsort((-counts[theirs], -strength * query.ratings[own]))
        columns = (query.films[own], query.ratings[own], counts[theirs].astype(int))
        return Word(name, slot.word(row), strength, list(map(Source, *(column[order].tolist() for column in columns))))


@dataclass(frozen=True, eq=False)
class Libra(Model):
    name = "libra"
    predicts = False

    content: Content

    @classmethod
    def fit(cls, community: Community) -> Self:
        return cls(Content.of(community.films, community.texts))

    def consult(self, query: Query, neighbours: Neighbours) -> LibraTaste:
        return LibraTaste(self, query, neighbours)

    def with_films(self, films: Sequence[Film]) -> Self:
        return type(self)(self.content.with_films(films))

    def arrays(self) -> Arrays:
        return self.content.arrays()

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(Content.restore(arrays))
