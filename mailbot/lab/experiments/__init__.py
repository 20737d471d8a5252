"""The experiments of the report. Each returns a Grid of figures, or None where the data are too few for it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mailbot.engine.base import Community, Floats, Ints
from mailbot.lab.protocols import Split


class Grid(NamedTuple):
    columns: Sequence[str | int]
    rows: dict[str, list[float | None]]  # None where there is nothing to measure
    viewers: int  # how many were tested


def without(community: Community, viewers: Collection[int]) -> Community:
    rows = np.flatnonzero(~np.isin(community.viewers, list(viewers)))
    watched = None if community.watched is None else community.watched[rows]
    return replace(community, ratings=community.ratings[rows], viewers=community.viewers[rows], watched=watched)


def withheld(split: Split, row: int) -> tuple[Ints, Floats]:
    """A viewer's test films, and their ratings."""
    span = slice(*split.test.indptr[row : row + 2])
    return split.test.indices[span], split.test.data[span]
