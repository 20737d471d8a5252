"""The experiments of the report. Each returns a Grid of figures, or None where the data are too few for it."""

from collections.abc import Sequence
from typing import NamedTuple

from mailbot.engine.base import Floats, Ints
from mailbot.lab.protocols import Split


class Grid(NamedTuple):
    columns: Sequence[str | int]
    rows: dict[str, list[float | None]]  # None where there is nothing to measure
    viewers: int  # how many were tested


def withheld(split: Split, row: int) -> tuple[Ints, Floats]:
    """A viewer's test films, and their ratings."""
    span = slice(*split.test.indptr[row : row + 2])
    return split.test.indices[span], split.test.data[span]
