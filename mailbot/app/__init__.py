"""Wiring from settings. `server` assembles the running bot; this module stays light, for the other commands."""

from mailbot.settings import Settings
from mailbot.store import Database, connect, films


def open_club(settings: Settings) -> Database:
    """Connect to the club's database. A missing one is created, and an empty one is seeded."""
    db = connect(settings.db)
    if not films.count(db):
        from mailbot.datasets.seed import install

        install(db, settings.starter_data)
    return db
