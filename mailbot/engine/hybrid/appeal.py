"""What makes a must-see: that the person would watch it, and that they would then love it.

Sorting by predicted rating alone gives a worse list than the bestsellers do. The score is a weighted sum of signals on
a log scale, so it multiplies the two chances. scripts/weigh_signals.py fits the weights.
"""

from functools import cached_property

import numpy as np

from mailbot.domain import LOVED
from mailbot.engine.base import Floats, Query
from mailbot.engine.hybrid.person import Person
from mailbot.engine.hybrid.traits import COVIEWING, GENRES, year_counts
from mailbot.engine.numerics import USUAL_RATING, totals
from mailbot.engine.panel import NEIGHBOURS, Neighbours

WEIGHTS = {
    "watch": 1.33,  # EASE: those who watched the person's films watched this
    "favour": 0.31,  # the same, as far as it comes from films that the person liked
    "love": 0.9,  # the chance of a rating of 8 or more
    "genre": 0.46,  # the person watches these genres more than others do
    "audience": 3.33,  # it lies near the person's films in co-viewing coordinates
    "kin": 0.55,  # it is a sequel or the like
    "recent": 0.32,  # the person watches films as new as this
    "fame": 0.19,
}
_WELL_FITTED = 0.8  # below this trust in the fit, the panel's ratings as they are now count too
_FAINT = 0.01  # the EASE score that a film gets for nothing


class Appeal:
    def __init__(self, person: Person, query: Query, neighbours: Neighbours) -> None:
        self._person, self._query, self._neighbours, self._fitted = person, query, neighbours, person.fitted

    def scores(self, *, front: bool) -> Floats:
        """For the front of the catalogue, or for all of it."""
        signals = self.signals(front=front)
        scores: Floats = np.fromiter(WEIGHTS.values(), np.float32) @ np.array([signals[name] for name in WEIGHTS])
        return scores

    def signals(self, *, front: bool) -> dict[str, Floats]:
        person, fitted, watching = self._person, self._fitted, self._fitted.watching
        films = watching.front if front else slice(None)
        table = fitted.front_table if front else fitted.table
        prediction, genre, audience = self._linear(table)
        standing = (prediction + (fitted.mean - LOVED + 0.5)) / (person.scale * (fitted.noise + 0.3)) ** 0.5
        viewers = watching.audience[films]
        if watching.trust < _WELL_FITTED:
            raters, verdicts = ((1 - watching.trust) * part[films] for part in self._word_of_mouth)
            viewers, standing = viewers + raters, standing + verdicts
        fame = np.log(viewers)
        watch, favour = self._ease()
        if not front:
            # Behind the front, the fewer have seen a film, the less likely anyone is to.
            least = np.quantile(fame[watching.front], 0.25) if len(watching.front) else 0
            behind = float(np.log(_FAINT)) + np.minimum(fame - least, 0), np.zeros_like(fame)
            behind[0][watching.front], behind[1][watching.front] = watch, favour
            watch, favour = behind
        _, relatives, closeness = fitted.kinship.of(person.seen)
        # A shared cast and synopsis on top of a shared title make a film no likelier to be watched.
        ties = np.minimum(closeness, 0.6) ** 2 * (closeness > 0.2)
        kin = np.bincount(fitted.front_places[relatives] if front else relatives, ties, len(table))
        later = (year_counts(fitted.years[person.seen]) + 0.3) / (len(person.seen) * watching.later + 0.3)
        return {
            "watch": watch,
            "favour": favour,
            "love": -np.log1p(np.exp(np.minimum(-1.7 * standing, 50))),  # a logistic curve in place of the normal one
            "genre": genre,
            "audience": audience,
            "kin": np.log1p(5 * kin[: len(table)].astype(np.float32)),
            "recent": (watching.trust * np.log(later, dtype=np.float32)).take(fitted.years[films]),
            "fame": fame,
        }

    def _linear(self, table: Floats) -> tuple[Floats, Floats, Floats]:
        """The three signals that are linear in a film's row: the prediction, its genres' lift and its audience's."""
        person, fitted, count = self._person, self._fitted, len(self._person.seen)
        traits, sums, centre = table[:, fitted.factors :], person.trait_sums, fitted.scheme.centre
        lifts = np.log1p(sums[GENRES] / ((count + 8) * (centre[GENRES] + 1e-3)))
        place = 4 * (sums[COVIEWING] + count * centre[COVIEWING]) / (count + 30)
        return table[:, : fitted.features] @ person.weights, traits[:, GENRES] @ lifts, traits[:, COVIEWING] @ place

    @cached_property
    def _word_of_mouth(self) -> Floats:
        """By film, how many neighbours have rated it by now, and their damped verdict in points above the usual."""
        neighbours, panel, size = self._neighbours, self._neighbours.panel, len(self._fitted.table)
        # In so small a club even those who do not correlate with the person are worth hearing.
        others = panel.ids[panel.present & (panel.ids != self._query.viewer)][-NEIGHBOURS:]
        weights = dict.fromkeys(others.tolist(), 0.5)
        weights |= zip(neighbours.viewers.tolist(), 0.5 + neighbours.correlation, strict=True)
        if not weights:
            return np.zeros((2, size), np.float32)
        films, ratings = zip(*map(panel.row, weights), strict=True)
        rated, say = np.concatenate(films), np.repeat(list(weights.values()), [len(row) for row in films])
        raters = totals(rated, say, size)[:size]
        verdicts = totals(rated, say * (np.concatenate(ratings) - USUAL_RATING), size)[:size] / (raters + 2)
        return np.array([raters, verdicts], np.float32)

    def _ease(self) -> tuple[Floats, Floats]:
        watching, ratings = self._fitted.watching, self._query.ratings
        places = self._fitted.front_places[self._person.seen]
        inputs = np.zeros((2, len(places)), np.float32)
        inputs[0], inputs[1, : len(ratings)] = 1, ratings - (ratings.sum() + 2 * self._fitted.mean) / (len(ratings) + 2)
        known = np.flatnonzero(places < len(watching.front))
        watch, favour = inputs[:, known] @ watching.links.take(places[known], axis=0)
        # With nothing else to go on, a person watches what most people watch.
        audience = watching.audience[watching.front]
        watch += audience * (0.01 / audience.max(initial=1))
        watch[places[known]] = 0
        length = (float(watch @ watch) ** 0.5 + 1e-6) / max(watching.trust, 1e-6)
        watch = np.maximum(watch / length, 0)
        return np.log(watch + _FAINT + watching.club), favour / (2 * length * (watch + 3 * _FAINT))
