"""Copy a whole club between any two databases. Backup, restore and the move to PostgreSQL are all this."""

from mailbot.store import schema
from mailbot.store.database import Database


def is_unused(db: Database) -> bool:
    return not any(db.rows(f"SELECT 1 FROM {table} LIMIT 1") for table in ("members", "inbox", "outbox"))


def copy(source: Database, target: Database) -> None:
    """Replace all that `target` holds with one consistent state of `source`, and commit. `source` may be in use."""
    with source.snapshot(), target.transaction():
        for table in reversed(schema.TABLES):
            target.run(f"DELETE FROM {table}")
        for table in schema.TABLES:
            columns = target.columns(table)
            target.load(table, columns, source.stream(f"SELECT {', '.join(columns)} FROM {table}"))
