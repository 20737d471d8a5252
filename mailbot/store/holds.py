"""Changes that wait for a reply, each bound to the one answer of ours that showed it."""

import time
from typing import NamedTuple

from mailbot.domain import DAY
from mailbot.store.database import Conflict, Database

LIFETIME = 30 * DAY


class Held(NamedTuple):
    address: str
    answer: int
    asker: int | None  # the member on whose behalf we wrote, if we were not answering this address's own mail
    at: float
    body: str
    declined: bool  # kept only so that the asker cannot have the question sent again


def add(db: Database, address: str, answer: int, body: str, asker: int | None = None) -> None:
    db.run("INSERT INTO holds VALUES (?, ?, ?, ?, ?, 0)", address, answer, asker, time.time(), body)


def get(db: Database, address: str, answer: int) -> Held | None:
    return next(iter(_select(db, "address = ? AND answer = ? AND declined = 0", address, answer)), None)


def from_own_mail(db: Database, address: str) -> list[Held]:
    return _select(db, "address = ? AND asker IS NULL", address)


def asked_by(db: Database, asker: int) -> list[Held]:
    return _select(db, "asker = ?", asker)


def use(db: Database, address: str, answer: int) -> None:
    """A hold works once."""
    if not db.run("DELETE FROM holds WHERE address = ? AND answer = ?", address, answer):
        raise Conflict


def decline(db: Database, address: str, answer: int) -> None:
    if not db.run(
        "UPDATE holds SET declined = 1 WHERE address = ? AND answer = ? AND asker IS NOT NULL", address, answer
    ):
        use(db, address, answer)


def _select(db: Database, condition: str, *parameters: object) -> list[Held]:
    """Oldest first."""
    sql = f"SELECT * FROM holds WHERE {condition} AND at > ? ORDER BY at"
    return list(map(Held._make, db.rows(sql, *parameters, time.time() - LIFETIME)))
