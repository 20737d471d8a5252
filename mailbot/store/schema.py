"""The tables, as numbered migrations. A released migration never changes: add another, and a fixture of its version."""

import secrets

from mailbot.domain import MailbotError
from mailbot.store.database import Database

_QUEUE = """
CREATE TABLE {name} (
    id {{serial}},
    address TEXT NOT NULL,  -- the sender in the inbox, the recipient in the outbox
    details TEXT NOT NULL,
    queued_at DOUBLE PRECISION NOT NULL,
    due_at DOUBLE PRECISION NOT NULL,  -- for claimed mail, when the claim runs out
    attempts INTEGER NOT NULL DEFAULT 0,
    claim TEXT,
    parked INTEGER NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT ''
);
CREATE INDEX {name}_address ON {name} (address, id);
-- Apart, so that claiming a mail does not rewrite its bytes.
CREATE TABLE {name}_bytes (id BIGINT PRIMARY KEY REFERENCES {name} ON DELETE CASCADE, raw {{blob}} NOT NULL);
"""

_FIRST = """
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE leases (name TEXT PRIMARY KEY, holder TEXT NOT NULL, until DOUBLE PRECISION NOT NULL);
CREATE TABLE films (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    year INTEGER,
    genres TEXT NOT NULL,
    imdb TEXT UNIQUE,
    aliases TEXT NOT NULL,
    fame DOUBLE PRECISION NOT NULL,
    widely_seen INTEGER NOT NULL,
    merged_into INTEGER,
    revision BIGINT NOT NULL
);
CREATE INDEX films_revision ON films (revision);
CREATE TABLE film_texts (
    film INTEGER NOT NULL REFERENCES films, field TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (film, field)
);
CREATE TABLE members (
    id INTEGER PRIMARY KEY,
    address TEXT NOT NULL UNIQUE,
    name TEXT,
    hidden INTEGER NOT NULL,
    weekly INTEGER NOT NULL,
    confirmed INTEGER NOT NULL,
    invited INTEGER NOT NULL,
    vouched INTEGER NOT NULL,
    flagged TEXT NOT NULL,
    joined_at DOUBLE PRECISION NOT NULL,
    revision BIGINT NOT NULL,
    name_key TEXT UNIQUE,
    digest_at DOUBLE PRECISION NOT NULL DEFAULT 0,
    memo TEXT NOT NULL DEFAULT '{{}}'
);
CREATE INDEX members_revision ON members (revision);
CREATE TABLE opinions (
    member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    film INTEGER NOT NULL,
    rating DOUBLE PRECISION,
    dated DOUBLE PRECISION NOT NULL,
    seen INTEGER NOT NULL,
    wanted INTEGER NOT NULL,
    dismissed INTEGER NOT NULL,
    boxed TEXT NOT NULL,
    PRIMARY KEY (member, film)
);
CREATE TABLE consents (
    member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    asker INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    PRIMARY KEY (asker, member)
);
CREATE TABLE undo (
    member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    before TEXT NOT NULL,
    PRIMARY KEY (member, revision)
);
CREATE TABLE holds (
    address TEXT NOT NULL,
    answer BIGINT NOT NULL,
    asker INTEGER REFERENCES members ON DELETE CASCADE,
    at DOUBLE PRECISION NOT NULL,
    body TEXT NOT NULL,
    declined INTEGER NOT NULL,
    PRIMARY KEY (address, answer)
);
CREATE INDEX holds_asker ON holds (asker);
CREATE TABLE bundles (id INTEGER PRIMARY KEY, slot TEXT UNIQUE, notes TEXT NOT NULL, keep_until DOUBLE PRECISION);
CREATE TABLE bundle_parts (
    bundle INTEGER NOT NULL REFERENCES bundles, name TEXT NOT NULL, part INTEGER NOT NULL, bytes {blob} NOT NULL,
    PRIMARY KEY (bundle, name, part)
);
CREATE TABLE fingerprints (fingerprint TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
CREATE TABLE log (
    at DOUBLE PRECISION NOT NULL, address TEXT NOT NULL, event TEXT NOT NULL, detail TEXT NOT NULL, thread TEXT NOT NULL
);
CREATE INDEX log_address ON log (address, at);
CREATE INDEX log_event ON log (event, at);
"""

MIGRATIONS = (_FIRST + _QUEUE.format(name="inbox") + _QUEUE.format(name="outbox"),)
VERSION = len(MIGRATIONS)

# Each table comes after those that it refers to.
TABLES = (
    *("state", "leases", "films", "film_texts", "members", "opinions", "consents", "undo", "holds", "bundles"),
    *("bundle_parts", "fingerprints", "log", "inbox", "inbox_bytes", "outbox", "outbox_bytes"),
)


def version(db: Database) -> int:
    return int(db.value("SELECT value FROM state WHERE name = 'schema'")) if db.columns("state") else 0


def migrate(db: Database) -> None:
    """Bring the database up to this release's version, in one transaction."""
    if version(db) == VERSION:
        return
    with db.transaction():
        db.lock_schema()
        found = version(db)
        if found > VERSION:
            raise MailbotError(
                f"{db.name} was written by a newer mailbot (schema {found}; this one knows {VERSION}): upgrade mailbot"
            )
        for migration in MIGRATIONS[found:]:
            for statement in filter(str.strip, migration.format(serial=db.serial, blob=db.blob).split(";")):
                db.run(statement)
        if not found:
            db.many("INSERT INTO state VALUES (?, ?)", [("schema", "0"), ("secret", secrets.token_hex(32))])
        db.run("UPDATE state SET value = ? WHERE name = 'schema'", str(VERSION))
