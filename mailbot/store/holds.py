"""Changes that wait for a reply, each bound to the one answer of ours that showed it."""

import time

from mailbot.domain import DAY
from mailbot.store.database import Conflict, Database

LIFETIME = 30 * DAY


def add(db: Database, address: str, answer: int, body: str, asker: int | None = None) -> None:
    """`asker` is the member on whose behalf we wrote, if it was not the address's own mail that we answered."""
    db.run("INSERT INTO holds VALUES (?, ?, ?, ?, ?)", address, answer, asker, time.time(), body)


def get(db: Database, address: str, answer: int) -> str | None:
    sql = "SELECT body FROM holds WHERE address = ? AND answer = ? AND at > ?"
    body: str | None = db.value(sql, address, answer, time.time() - LIFETIME)
    return body


def from_own_mail(db: Database, address: str) -> dict[int, str]:
    """By answer, oldest first."""
    sql = "SELECT answer, body FROM holds WHERE address = ? AND asker IS NULL AND at > ? ORDER BY at"
    return dict(db.rows(sql, address, time.time() - LIFETIME))


def asked_by(db: Database, asker: int) -> list[tuple[str, str]]:
    """The address and the body of each question that is still open on a member's behalf."""
    return db.rows("SELECT address, body FROM holds WHERE asker = ? AND at > ?", asker, time.time() - LIFETIME)


def use(db: Database, address: str, answer: int) -> None:
    """A hold works once."""
    if not db.run("DELETE FROM holds WHERE address = ? AND answer = ?", address, answer):
        raise Conflict
