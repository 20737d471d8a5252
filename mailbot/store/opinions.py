"""What members have said about films, and the journal from which `undo` restores it."""

import time
from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mailbot.domain import Opinion
from mailbot.store.database import Database, Row

UNDO_DEPTH = 10

_COLUMNS = ", ".join(Opinion._fields)
_VIEWING = np.dtype([("member", "i4"), ("film", "i4"), ("rating", "f4"), ("dated", "f8")])


def of_member(db: Database, member: int) -> dict[int, Opinion]:
    rows = db.rows(f"SELECT film, {_COLUMNS} FROM opinions WHERE member = ?", member)
    return {
        film: Opinion(rating, dated, seen == 1, wanted == 1, dismissed == 1, boxed)
        for film, rating, dated, seen, wanted, dismissed, boxed in rows
    }


def viewings_since(db: Database, revision: int) -> NDArray[np.void]:
    """The rated and the seen films of members who changed after `revision`, by member and film.

    The fields are member, film, rating (0 for a film that was only seen) and dated. Call it inside a snapshot.
    """
    rows = db.stream(
        "SELECT member, film, COALESCE(rating, 0), dated FROM opinions "
        "WHERE member IN (SELECT id FROM members WHERE revision > ?) AND (rating IS NOT NULL OR seen = 1) "
        "ORDER BY member, film",
        revision,
    )
    return np.fromiter(rows, _VIEWING)


def rating_counts(db: Database) -> dict[int, int]:
    return dict(db.rows("SELECT member, COUNT(rating) FROM opinions GROUP BY member"))


def save(db: Database, member: int, changes: Mapping[int, Opinion | None]) -> None:
    """Store opinions by film. None removes one."""
    updates = ", ".join(f"{name} = excluded.{name}" for name in Opinion._fields)
    db.many(
        f"INSERT INTO opinions VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (member, film) DO UPDATE SET {updates}",
        [
            (member, film, new.rating, new.dated, int(new.seen), int(new.wanted), int(new.dismissed), new.boxed)
            for film, new in changes.items()
            if new
        ],
    )
    if removed := [(member, film) for film, new in changes.items() if new is None]:
        db.many("DELETE FROM opinions WHERE member = ? AND film = ?", removed)


def absorb(db: Database, column: Literal["member", "film"], duplicate: int, kept: int) -> None:
    """Move a duplicate member's or film's opinions over. Of two ratings, the later stands."""
    key = "?, film" if column == "member" else "member, ?"
    newer = "excluded.rating IS NOT NULL AND (opinions.rating IS NULL OR excluded.dated > opinions.dated)"
    db.run(
        f"INSERT INTO opinions SELECT {key}, {_COLUMNS} FROM opinions WHERE {column} = ? "
        "ON CONFLICT (member, film) DO UPDATE SET "
        f"rating = CASE WHEN {newer} THEN excluded.rating ELSE opinions.rating END, "
        f"dated = CASE WHEN {newer} THEN excluded.dated ELSE opinions.dated END, "
        "seen = opinions.seen | excluded.seen, wanted = opinions.wanted | excluded.wanted, "
        "dismissed = opinions.dismissed | excluded.dismissed",
        *(kept, duplicate),
    )
    db.run(f"DELETE FROM opinions WHERE {column} = ?", duplicate)


def push_undo(db: Database, member: int, revision: int, before: str) -> None:
    db.run("INSERT INTO undo VALUES (?, ?, ?, ?)", member, revision, time.time(), before)
    db.run(
        "DELETE FROM undo WHERE member = ? AND revision <= "
        "(SELECT revision FROM undo WHERE member = ? ORDER BY revision DESC LIMIT 1 OFFSET ?)",
        *(member, member, UNDO_DEPTH),
    )


def last_undo(db: Database, member: int) -> Row | None:
    """The revision and the time of the member's last change, and what was there before it."""
    rows = db.rows("SELECT revision, at, before FROM undo WHERE member = ? ORDER BY revision DESC LIMIT 1", member)
    return rows[0] if rows else None


def drop_undo(db: Database, member: int, revision: int) -> None:
    db.run("DELETE FROM undo WHERE member = ? AND revision = ?", member, revision)
