"""The viewers whom the bot consults, and a person's Pearson neighbours among them.

A panel never changes. Replacing a viewer gives a new panel that shares a large indexed layer with the old one and adds
the new row to a small recent layer, which is folded in once it has grown. Every row has a *seat*. A replaced row keeps
its seat, vacant, until the next fold.
"""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from mailbot.engine.base import Community, Floats, Ints, Query
from mailbot.engine.numerics import best, run_totals, totals

NEIGHBOURS = 50
SIGNIFICANT_OVERLAP = 50  # Herlocker's: a correlation over n < 50 films counts n / 50


class Overlap(NamedTuple):
    """For each seat, sums over the films that both have rated, of the person's ratings x and the viewer's ratings y."""

    n: Floats
    x: Floats
    xx: Floats
    y: Floats
    xy: Floats
    yy: Floats

    def pearson(self) -> Floats:
        """Zero where either side gave all of those films the same rating."""
        own, theirs = self.n * self.xx - self.x * self.x, self.n * self.yy - self.y * self.y
        varied = np.minimum(own, theirs) > 1e-9 * self.n * self.n
        covariance = (self.n * self.xy - self.x * self.y) * varied
        correlation: Floats = covariance / np.sqrt(np.maximum(own * theirs, 1e-30))
        return correlation


class Entries(NamedTuple):
    """Ratings of some films, one in each position."""

    seats: Ints
    positions: Ints  # into the films that were asked for
    ratings: Floats


class Gathered(NamedTuple):
    """The ratings of each of some films in turn."""

    seats: Ints
    ratings: Floats
    lengths: Ints  # by film


@dataclass(frozen=True)
class Neighbours:
    """The viewers who correlate best with one person, best first."""

    panel: Panel
    consulted: int
    seats: Ints
    correlation: Floats
    common: Ints  # films that both have rated
    gathered: Gathered  # everyone's ratings of the person's films

    @property
    def viewers(self) -> Ints:
        return self.panel.ids[self.seats]

    @property
    def weights(self) -> Floats:
        return self.correlation * significance(self.common)

    def ratings_of(self, films: Ints) -> Floats:
        """Neighbours x films, with NaN where a neighbour has not rated a film."""
        return self.panel.ratings(self.seats, films)


class Panel:
    """`ids`, `counts`, `means` and `spreads` (standard deviations) go by seat. `present` marks the occupied ones."""

    def __init__(self, ratings: csr_array, viewers: Ints) -> None:
        self._rows = ratings
        self._columns = ratings.tocsc()
        # One empty column at the end stands for every film beyond the matrix.
        self._starts = np.append(self._columns.indptr, ratings.nnz).astype(np.intp)
        self._seats = dict(zip(viewers.tolist(), range(len(viewers)), strict=True))
        self._recent_rows: dict[int, tuple[int, Ints, Floats]] = {}
        self._recent = Entries(np.zeros(0, np.int32), np.zeros(0, np.intp), np.zeros(0, np.float32))  # by film column
        self._width = int(ratings.shape[1])
        self.ids: Ints = np.asarray(viewers, np.int64)
        self.counts: Ints = np.diff(ratings.indptr)
        self.means: Floats = run_totals(ratings.data, self.counts) / np.maximum(self.counts, 1)
        self.present = self.counts > 0

    def __len__(self) -> int:
        return int(np.count_nonzero(self.present))

    def seat(self, viewer: int | None) -> int | None:
        if viewer is None:
            return None
        seat = self._recent_rows[viewer][0] if viewer in self._recent_rows else self._seats.get(viewer)
        return seat if seat is not None and self.present[seat] else None

    def row(self, viewer: int) -> tuple[Ints, Floats]:
        """A viewer's films, in order, and ratings. Both are empty for a stranger."""
        seat = self.seat(viewer)
        if seat is not None and viewer in self._recent_rows:
            return self._recent_rows[viewer][1:]
        span = slice(0) if seat is None else slice(self._rows.indptr[seat], self._rows.indptr[seat + 1])
        return self._rows.indices[span], self._rows.data[span]

    def replacing(self, changes: Mapping[int, tuple[Ints, Floats] | None]) -> Panel:
        """This panel with these viewers' whole rows set, or removed by None."""
        rows = {viewer: _in_order(*row) for viewer, row in changes.items() if row is not None and len(row[0])}
        panel = copy(self)
        for cached in ("matrix", "spreads"):
            vars(panel).pop(cached, None)
        panel.present = np.concatenate([self.present, np.ones(len(rows), bool)])
        panel.present[[seat for seat in map(self.seat, changes) if seat is not None]] = False
        if rows:
            panel._append(rows)
        # A fold costs in proportion to the panel, and each query in proportion to the recent layer.
        pending = len(panel._recent.seats) + 16 * (len(panel.ids) - self._rows.shape[0])
        return Panel(*panel.matrix) if pending > 2000 + 24 * self._rows.nnz**0.5 else panel

    def _append(self, rows: Mapping[int, tuple[Ints, Floats]]) -> None:
        seats = range(len(self.ids), len(self.ids) + len(rows))
        films, ratings = zip(*rows.values(), strict=True)
        counts = [len(row) for row in films]
        self._recent_rows = self._recent_rows | dict(zip(rows, zip(seats, films, ratings, strict=True), strict=True))
        self._recent = Entries(
            np.concatenate([self._recent.seats, np.repeat(seats, counts)], dtype=np.int32),
            np.concatenate([self._recent.positions, *films]),
            np.concatenate([self._recent.ratings, *ratings]),
        )
        self._width = max(self._width, *(int(row[-1]) + 1 for row in films))
        self.ids = np.concatenate([self.ids, list(rows)])
        self.counts = np.concatenate([self.counts, counts])
        self.means = np.concatenate([self.means, [row.sum(dtype=np.float64) / len(row) for row in ratings]])

    @cached_property
    def matrix(self) -> tuple[csr_array, Ints]:
        """Everyone's current ratings as viewers x films, and each row's id. It copies the whole panel."""
        indexed = self._rows.shape[0]
        old = csr_array((self._rows.data, self._rows.indices, self._rows.indptr), shape=(indexed, self._width))
        starts = np.append(0, self.counts[indexed:].cumsum()).astype(old.indptr.dtype)
        recent = (self._recent.ratings, self._recent.positions.astype(old.indices.dtype), starts)
        everyone = vstack([old, csr_array(recent, shape=(len(starts) - 1, self._width))], format="csr")
        return everyone[np.flatnonzero(self.present)], self.ids[self.present]

    @cached_property
    def spreads(self) -> Floats:
        ratings = np.concatenate([self._rows.data, self._recent.ratings], dtype=np.float64)
        squares = run_totals(ratings * ratings, self.counts) / np.maximum(self.counts, 1)
        return np.sqrt(np.maximum(squares - self.means**2, 0))

    def audience(self, weights: Floats, width: int) -> Floats:
        """For each of `width` films, the total weight of the seats that have rated it."""
        audience = totals(self._recent.positions, weights[self._recent.seats], max(width, self._width))
        rows = self._rows
        rated = csr_array((np.ones(rows.nnz, np.float32), rows.indices, rows.indptr), rows.shape)
        audience[: rows.shape[1]] += weights[: rows.shape[0]].astype(np.float32) @ rated
        return audience[:width]

    def entries(self, films: Ints) -> Entries:
        """All ratings of these films, those of vacant seats included."""
        seats, ratings, lengths = self._gather(films)
        return Entries(seats, np.arange(len(films)).repeat(lengths), ratings)

    def ratings(self, seats: Ints, films: Ints) -> Floats:
        """Distinct seats x films, with NaN for no rating."""
        entries = self.entries(films)
        # Everyone else's ratings land in a spare last row, which is quicker than picking them out.
        rows = np.full(len(self.ids), len(seats))
        rows[seats] = np.arange(len(seats))
        table = np.full((len(seats) + 1, len(films)), np.nan)
        table[rows.take(entries.seats), entries.positions] = entries.ratings
        return table[:-1]

    def _gather(self, films: Ints) -> Gathered:
        columns = np.minimum(films, len(self._starts) - 2)
        starts, ends = self._starts[columns], self._starts[columns + 1]
        recent_seats, recent_ratings, first, last = self._recent_of(films)
        lengths = ends - starts + last - first
        # Copying whole slices is several times quicker than indexing each rating.
        indexed_seats, indexed_ratings = self._columns.indices, self._columns.data
        seats, ratings = [recent_seats[:0]], [recent_ratings[:0]]
        for start, end, low, high in np.array([starts, ends, first, last]).T[lengths > 0].tolist():
            seats.append(indexed_seats[start:end])
            ratings.append(indexed_ratings[start:end])
            if low < high:
                seats.append(recent_seats[low:high])
                ratings.append(recent_ratings[low:high])
        return Gathered(np.concatenate(seats), np.concatenate(ratings), lengths)

    def _recent_of(self, films: Ints) -> tuple[Ints, Floats, Ints, Ints]:
        """The recent layer's seats and ratings for these films, and where each film's begin and end."""
        seats, columns, ratings = self._recent
        if len(seats):
            wanted = np.zeros(self._width + 1, bool)
            wanted[np.minimum(films, self._width)] = True
            hits = wanted.take(columns).nonzero()[0]
            hits = hits[columns[hits].argsort()]
            seats, columns, ratings = seats[hits], columns[hits], ratings[hits]
        return seats, ratings, columns.searchsorted(films), columns.searchsorted(films, "right")

    def overlap(self, query: Query) -> Overlap:
        """All zero for vacant seats and for the person's own."""
        return self._overlap(query, self._gather(query.films))

    def _overlap(self, query: Query, gathered: Gathered) -> Overlap:
        seats, ratings, lengths = gathered
        starts = np.zeros(len(lengths) + 1, seats.dtype)
        lengths.cumsum(out=starts[1:])
        powers = np.vander(query.ratings.astype(np.float64), 3, increasing=True)
        sums = np.empty((6, len(self.ids)))
        theirs = csc_array((np.ones(len(seats)), seats, starts), shape=(len(self.ids), len(lengths)))
        sums[:3] = (theirs @ powers).T
        theirs.data[:] = ratings
        sums[3:5] = (theirs @ powers[:, :2]).T
        theirs.data *= theirs.data
        sums[5] = theirs @ powers[:, 0]
        sums[:, np.flatnonzero(~self.present)] = 0
        if (seat := self.seat(query.viewer)) is not None:
            sums[:, seat] = 0
        return Overlap(*sums)

    def neighbours(self, query: Query) -> Neighbours:
        gathered = self._gather(query.films)
        overlap = self._overlap(query, gathered)
        correlation = overlap.pearson()
        weights = correlation * significance(overlap.n)
        candidates = np.flatnonzero(weights > 1e-9)
        seats = candidates[best(weights[candidates], NEIGHBOURS)]
        consulted = len(self) - (self.seat(query.viewer) is not None)
        common = overlap.n[seats].astype(np.intp)
        return Neighbours(self, consulted, seats, np.minimum(correlation[seats], 1), common, gathered)


def significance(common: Ints | Floats, enough: int = SIGNIFICANT_OVERLAP) -> Floats:
    return np.minimum(common / enough, 1.0)


def sample(community: Community, size: int) -> Community:
    """Every member, and everyone else up to `size` of them, beyond which they are drawn at random."""
    chosen = np.isin(community.viewers, community.members)
    others = np.flatnonzero(~chosen)
    if len(others) <= size:
        return community
    chosen[np.random.default_rng(0).choice(others, size, replace=False)] = True
    rows = np.flatnonzero(chosen)
    watched = None if community.watched is None else community.watched[rows]
    return replace(community, ratings=community.ratings[rows], viewers=community.viewers[rows], watched=watched)


def _in_order(films: Ints, ratings: Floats) -> tuple[Ints, Floats]:
    order = np.argsort(films)
    return np.asarray(films, np.intp)[order], np.asarray(ratings, np.float32)[order]
