"""WHIRL: TF-IDF similarity by field. Basu, Hirsh, Cohen and Nevill-Manning, "Technical Paper Recommendation: A Study
in Combining Multiple Information Sources", JAIR 2001.

In each field a film is a unit vector of (1 + log count) * log(1 + films / films with the word), and a person is the sum
of the films that they rated at or above their own mean.

    by field:      score = product over the fields of (FLOOR + cosine(person, film))
    concatenated:  score = FLOOR + cosine(person, film), with all the fields run into one text
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mailbot.domain import Film
from mailbot.engine.base import Arrays, Community, Floats, Ints, Model, Query, Taste
from mailbot.engine.content import Content, Slot, plain_words, release_years
from mailbot.engine.crowd import liked_films
from mailbot.engine.matrices import rows_of
from mailbot.engine.numerics import best
from mailbot.engine.panel import Neighbours

FLOOR = 0.1  # without it, one empty field would zero the product
MOST_WORDS = 12  # of a search
NAMESAKE = 0.75  # what a film earns for a genre's name in another field: "war" means the genre before Star Wars
HINT = 0.5  # what a film earns for a word that it lacks, by having the genre that goes with the word
# Everyday words for the catalogue's genres.
GENRE_WORDS = {
    "comedy": "funny comic hilarious humour humor romcom",
    "romance": "romantic romcom",
    "horror": "scary frightening creepy",
    "animation": "animated cartoon anime",
    "children": "kid family child",
    "family": "kid children",
    "thriller": "suspense tense",
    "documentary": "doc docu",
    "musical": "singing",
    "western": "cowboy",
    "crime": "gangster",
    "mystery": "whodunit whodunnit detective",
    "history": "historical",
    "biography": "biopic",
}
_SCI_FI = re.compile(r"\bsci(?:ence)?[ -]?fi(?:ction)?\b", re.IGNORECASE)
_SHORT_DECADE = re.compile(r"\b(19|20)?(\d)0'?s\b", re.IGNORECASE)


def _stem(word: str) -> str:
    """Enough for "comedies" to find "comedy", and "zombies" to find "zombie"."""
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "su0":
        word = word[:-1]
    return word[:-2] + "y" if len(word) > 4 and word.endswith("ie") else word


def _words(text: str) -> list[str]:
    return plain_words(_SCI_FI.sub("scifi", anyascii(text)))


def _stems(slot: str, text: str) -> list[str]:
    return [_stem(word) for word in _words(text)]


def _whole_decade(match: re.Match[str]) -> str:
    return f"{match[1] or ('20' if match[2] in '012' else '19')}{match[2]}0s"


def _unit_vectors(slot: Slot) -> csr_array:
    counts = slot.counts
    weights = (1 + np.log(counts.data)) * np.log1p(counts.shape[1] / np.diff(counts.indptr))[rows_of(counts)]
    lengths = np.sqrt(np.bincount(counts.indices, weights**2))
    return csr_array(
        ((weights / lengths[counts.indices]).astype(np.float32), counts.indices, counts.indptr), counts.shape
    )


def _concatenated(content: Content) -> Slot:
    words = reduce(np.union1d, (slot.words for slot in content.values()))
    counts = csr_array((len(words), content.size), dtype=np.float32)
    for slot in content.values():
        rows = np.searchsorted(words, slot.words)[rows_of(slot.counts)]
        counts += csr_array((slot.counts.data, (rows, slot.counts.indices)), counts.shape)
    return Slot(words, counts)


class Found(NamedTuple):
    films: Ints  # the best matches first
    scores: Floats  # the share of the known words that each film matches, with rare words counting for more
    unknown: list[str]  # words that no film has

    def ordered(self, appeal: Floats) -> Ints:
        """The films by score, and equally good matches by `appeal`, which has a value for every film."""
        return self.films[np.lexsort((-appeal[self.films], -self.scores))]


class WhirlTaste(Taste):
    model: Whirl

    def appeal(self) -> Floats:
        liked = np.zeros(self.model.content.size, np.float32)
        liked[liked_films(self.query)] = 1
        scores = np.ones(len(liked))
        for vectors in self.model.fields:
            person = vectors @ liked
            scores *= FLOOR + person @ vectors / (np.linalg.norm(person) or 1)
        return scores


@dataclass(frozen=True, eq=False)
class Whirl(Model):
    name = "whirl"
    predicts = False

    content: Content
    years: Ints  # 0 where unknown
    by_field: bool

    @classmethod
    def fit(cls, community: Community, by_field: bool = True) -> Self:
        aliases = {column: "|".join(film.aliases) for column, film in enumerate(community.films) if film.aliases}
        content = Content.of(community.films, {**community.texts, "title": aliases}, _stems)
        return cls(content, release_years(community.films), by_field)

    @cached_property
    def fields(self) -> list[csr_array]:
        slots = self.content.values() if self.by_field else [_concatenated(self.content)]
        return [_unit_vectors(slot) for slot in slots]

    def find(self, text: str) -> Found:
        """The films that match a few typed words, each of which may be in any field."""
        words = {_stem(word): word for word in _words(_SHORT_DECADE.sub(_whole_decade, text))}
        scores, total, unknown = np.zeros(self.content.size), 0.0, []
        for stem, word in list(words.items())[:MOST_WORDS]:
            credits = self._credits(stem)
            matches = credits == 1
            if not matches.any():
                unknown.append(word)
                continue
            rarity = np.log1p(len(matches) / matches.sum())
            scores += rarity * np.maximum(credits, HINT * self._hinted(matches) * (len(words) > 1))
            total += rarity
        films = best(scores, int(np.count_nonzero(scores)))
        return Found(films, np.round(scores[films] / (total or 1), 6), unknown)

    def _credits(self, stem: str) -> Floats:
        """How well each film matches one word, from 0 to 1."""
        genres, credits = self.content["genre"], np.zeros(self.content.size)
        for slot in self.content.values():
            credits[slot.films_with(stem)] = NAMESAKE if len(genres.films_with(stem)) else 1
        credits[genres.films_with(stem)] = 1
        meant = [genres.films_with(genre) for genre, words in GENRE_WORDS.items() if stem in words.split()]
        if meant := [films for films in meant if len(films)]:
            credits[reduce(np.intersect1d, meant)] = 1
        if re.fullmatch(r"[12]\d{3}", stem):
            credits[self.years == int(stem)] = 1
        return credits

    def _hinted(self, matches: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The films of the genre that most of a word's matches share, such as crime for "heist"."""
        genres = self.content["genre"]
        shares = genres.totals(np.flatnonzero(matches)) / matches.sum()
        lifts = (shares > 0.5) * shares * len(matches) / np.diff(genres.counts.indptr)
        hinted = np.zeros_like(matches)
        if matches.sum() >= 3 and lifts.max(initial=0) >= 3:
            hinted[genres.postings(int(lifts.argmax()))[0]] = True
        return hinted

    def consult(self, query: Query, neighbours: Neighbours) -> WhirlTaste:
        return WhirlTaste(self, query, neighbours)

    def with_films(self, films: Sequence[Film]) -> Self:
        years = np.concatenate([self.years, release_years(films[len(self.years) :])])
        return type(self)(self.content.with_films(films, _stems), years, self.by_field)

    def arrays(self) -> Arrays:
        return {**self.content.arrays(), "years": self.years, "by_field": np.array(self.by_field)}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(Content.restore(arrays), arrays["years"], bool(arrays["by_field"]))
