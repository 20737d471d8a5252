"""All of mailbot's SQL, written once for SQLite and PostgreSQL.

A function that writes joins the caller's transaction, unless its docstring says that it commits.
"""

from mailbot.settings import Settings
from mailbot.store import schema
from mailbot.store.database import Conflict, Database, StoreUnavailable
from mailbot.store.sqlite import SQLite

__all__ = ["Conflict", "Database", "StoreUnavailable", "connect"]


def connect(location: str) -> Database:
    """Open a SQLite file or a PostgreSQL URL, creating or upgrading its tables."""
    db: Database
    if Settings(db=location).on_postgres:
        from mailbot.store.postgres import Postgres

        db = Postgres(location)
    else:
        db = SQLite(location)
    schema.migrate(db)
    return db
