"""A Bayesian linear model of each person, over each film's average."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mailbot.domain import Film
from mailbot.engine.algorithms.popular import Popular
from mailbot.engine.base import Arrays, Community, Explanation, Floats, Ints, Model, Query, Taste
from mailbot.engine.numerics import on_scale
from mailbot.engine.panel import Neighbours


@dataclass(frozen=True)
class Default(Model):
    name = "default"

    crowd: Popular

    @classmethod
    def fit(cls, community: Community) -> Self:
        return cls(Popular.fit(community))

    def consult(self, query: Query, neighbours: Neighbours) -> Taste:
        return _Taste(self, query, neighbours)

    def with_films(self, films: Sequence[Film]) -> Self:
        return type(self)(self.crowd.with_films(films))

    def arrays(self) -> Arrays:
        return self.crowd.arrays()

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(Popular.restore(arrays))


class _Taste(Taste):
    model: Default

    def _shares(self) -> Floats:
        return (self.query.ratings - self.model.crowd.averages[self.query.films]) / (len(self.query.films) + 3)

    def predict(self, films: Ints) -> Floats:
        return on_scale(self.model.crowd.averages[films] + self._shares().sum())

    def interval(self, films: Ints) -> tuple[Floats, Floats]:
        return on_scale(self.predict(films) - 2), on_scale(self.predict(films) + 2)

    def appeal(self) -> Floats:
        return self.model.crowd.lovers

    def explain(self, film: int) -> Explanation:
        return Explanation(float(self.model.crowd.averages[film]), self._shares(), 0.0)
