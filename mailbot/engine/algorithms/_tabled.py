"""Predictors that boil the ratings down to tables, from which one person's share cannot be taken out again.

So that a member's accuracy figure stays honest, they learn twice more, each time without half of the members, and
predict a member's held-out ratings from the tables that never saw them.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from mailbot.domain import Film
from mailbot.engine.base import Arrays, Community, Floats, Ints, Model, Taste
from mailbot.engine.numerics import padded


@dataclass(frozen=True, eq=False)
class Tabled(Model):
    tables: Arrays  # "rows" is each film's row in the others, where row 0 stands for a film that nobody has rated
    blind: Sequence[Arrays] = ()  # learned without the members whose ids are even, and without the odd

    @classmethod
    @abstractmethod
    def learn(cls, ratings: csr_array) -> Arrays: ...

    @classmethod
    def fit(cls, community: Community, **variant: Any) -> Self:
        members = np.isin(community.viewers, community.members)
        halves = [members & (community.viewers % 2 == half) for half in (0, 1)] if members.any() else []
        blind = [cls.learn(community.ratings[np.flatnonzero(~half)], **variant) for half in halves]
        return cls(cls.learn(community.ratings, **variant), blind)

    def with_films(self, films: Sequence[Film]) -> Self:
        tables, *blind = (each | {"rows": padded(each["rows"], len(films))} for each in (self.tables, *self.blind))
        return replace(self, tables=tables, blind=blind)

    def arrays(self) -> Arrays:
        numbered = enumerate((self.tables, *self.blind))
        return {f"{name}{number}": table for number, tables in numbered for name, table in tables.items()}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        numbers = sorted({name[-1] for name in arrays})
        tables, *blind = ({name[:-1]: arrays[name] for name in arrays if name[-1] == number} for number in numbers)
        return cls(tables, blind)


class TabledTaste(Taste):
    model: Tabled

    def held_out(self, folds: Ints) -> Floats:
        if not self.model.blind or self.query.viewer is None:
            return super().held_out(folds)
        blind = type(self.model)(self.model.blind[self.query.viewer % 2])
        return blind.consult(self.query, self.neighbours).held_out(folds)
