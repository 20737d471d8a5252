"""Keeps this process's picture of the club in step with the database, whoever changed it."""

import threading
import time
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import vstack

from mailbot.advice.catalogue import Catalogue
from mailbot.advice.community import member_matrix
from mailbot.advice.lately import Lately
from mailbot.advice.snapshot import AnyModel, Snapshot, ensure_fitted
from mailbot.domain import DAY, Member
from mailbot.engine.algorithms import algorithm
from mailbot.engine.base import Floats, Ints, Model
from mailbot.engine.panel import Panel
from mailbot.settings import Settings
from mailbot.store import Database, films, members, opinions, state


@dataclass(frozen=True)
class View:
    """The club at one moment. `roster` and `lately` move on with the club, so look members up with `get`."""

    revision: int
    catalogue: Catalogue
    snapshot: Snapshot
    panel: Panel
    roster: dict[int, Member]
    lately: Lately
    _models: dict[str, Model] = field(default_factory=dict)

    def model(self, kind: type[AnyModel]) -> AnyModel:
        if kind.name not in self._models:
            self._models[kind.name] = self.snapshot.model(kind).with_films(self.catalogue.films)
        return cast(AnyModel, self._models[kind.name])

    @property
    def predictor(self) -> Model:
        name = self.snapshot.notes.predictor
        return self._models.get(name) or self.model(algorithm(name))


def shares_with_club(member: Member, settings: Settings) -> bool:
    """Invited members of a closed club have agreed that the others may see their ratings."""
    return settings.invite_only and member.invited and not member.hidden


class Adviser:
    def __init__(self, db: Database, settings: Settings) -> None:
        ensure_fitted(db, settings)
        self._db = db
        self._settings = settings
        self._lock = threading.Lock()
        self._counters = [0, 0, 0]
        self._loaded_at = 0.0
        self._view: View | None = None
        self.current().predictor  # noqa: B018 - so that the first mail does not wait for it

    def current(self) -> View:
        """The club as of every commit so far. When nothing has changed, this costs one small query."""
        with self._lock, self._db.snapshot():
            counters = state.numbers(self._db, "revision", "models", "departures")
            revision, models, departures = counters
            view = self._view
            # Loading afresh each day is what ages ratings out of `lately`.
            if view is None or models != self._counters[1] or time.time() > self._loaded_at + DAY:
                view = self._load(revision)
            elif revision != view.revision:
                view = self._catch_up(view, revision, someone_left=departures != self._counters[2])
            self._view, self._counters = view, counters
            return view

    def _load(self, revision: int) -> View:
        catalogue = self._view.catalogue if self._view else Catalogue()
        if changed := films.changed_since(self._db, self._view.revision if self._view else 0):
            catalogue = catalogue.updated(changed)
        snapshot, roster, lately = Snapshot(self._db), dict[int, Member](), Lately()
        width = len(catalogue.films)
        lately.grow(width)
        ratings = self._read_members(0, roster, lately)[1]
        ids = np.unique(ratings["member"]).astype(np.int64)
        public = snapshot.public_ratings
        public.resize(public.shape[0], width)
        everyone = vstack([public, member_matrix(ratings, ids, width)], format="csr")
        self._loaded_at = time.time()
        panel = Panel(everyone, np.concatenate([snapshot.public_viewers, ids]))
        return View(revision, catalogue, snapshot, panel, roster, lately)

    def _catch_up(self, view: View, revision: int, *, someone_left: bool) -> View:
        if changed := films.changed_since(self._db, view.revision):
            view = replace(view, catalogue=view.catalogue.updated(changed), _models={})
            view.lately.grow(len(view.catalogue.films))
        rows = self._read_members(view.revision, view.roster, view.lately)[0]
        gone = view.roster.keys() - members.ids(self._db) if someone_left else set()
        panel = view.panel.replacing({**rows, **dict.fromkeys(gone)})
        for member_id in gone:
            view.lately.remove(member_id)
            del view.roster[member_id]
        return replace(view, revision=revision, panel=panel)

    def _read_members(
        self, since: int, roster: dict[int, Member], lately: Lately
    ) -> tuple[dict[int, tuple[Ints, Floats]], NDArray[np.void]]:
        """Enter the members who have changed. Return the ratings that may influence others, by member and whole."""
        changed = members.changed_since(self._db, since)
        viewings = opinions.viewings_since(self._db, since)
        counted = viewings["rating"] > 0
        if flagged := [member.id for member in changed if member.flagged]:
            counted &= ~np.isin(viewings["member"], flagged)
        ratings = viewings[counted]
        ends = ratings["member"].searchsorted([member.id for member in changed], "right").tolist()
        rows = {}
        for member, start, end in zip(changed, [0, *ends], ends, strict=False):
            own = ratings[start:end]
            roster[member.id] = member
            lately.set(member.id, own, private=not shares_with_club(member, self._settings))
            rows[member.id] = own["film"], own["rating"]
        return rows, ratings
