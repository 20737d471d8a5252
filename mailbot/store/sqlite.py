"""The embedded database."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import sqlite_utils
from filelock import FileLock, Timeout

from mailbot.domain import MailbotError
from mailbot.store.database import Database, Row, StoreUnavailable, slots

PATIENCE = 10.0  # seconds to wait for another writer


class SQLite(Database):
    serial = "INTEGER PRIMARY KEY AUTOINCREMENT"
    blob = "BLOB"
    skip_locked = ""  # there is one writer at a time

    def __init__(self, location: str) -> None:
        self.path = Path(location).expanduser().resolve()
        self.name = str(self.path)
        self._flush_failed = False
        self._local = threading.local()
        self._opened: list[sqlite_utils.Database] = []
        # SQLite before 3.51.3 can corrupt a WAL when two connections write and checkpoint at once. These two locks
        # cover a commit and the checkpoint that follows it, in this process and across processes.
        self._thread_lock = threading.Lock()
        self._process_lock = FileLock(f"{self.path}.lock", thread_local=False)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)  # it holds addresses, and the key that signs tokens
            with self._sole_writer():
                self._sqlite.enable_wal()
        except (OSError, sqlite3.DatabaseError) as error:
            raise MailbotError(f"cannot open the database {self.path}: {error}") from None

    @property
    def _sqlite(self) -> sqlite_utils.Database:
        opened: sqlite_utils.Database | None = getattr(self._local, "opened", None)
        if opened is None:
            connection = sqlite3.connect(self.path, PATIENCE, isolation_level=None, check_same_thread=False)
            opened = sqlite_utils.Database(connection, execute_plugins=False)
            for pragma in ("foreign_keys=ON", "synchronous=NORMAL", "secure_delete=ON", "journal_size_limit=16000000"):
                opened.execute(f"PRAGMA {pragma}")
            self._local.opened = opened
            self._opened.append(opened)
        return opened

    def rows(self, sql: str, *parameters: Any) -> list[Row]:
        try:
            return self._sqlite.conn.execute(sql, parameters).fetchall()
        except sqlite3.OperationalError as error:
            raise self._unavailable(error) from error

    def stream(self, sql: str, *parameters: Any) -> Iterator[Row]:
        return self._sqlite.conn.execute(sql, parameters)

    def run(self, sql: str, *parameters: Any) -> int:
        return self._writer.execute(sql, parameters).rowcount

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._writer.executemany(sql, rows)

    def _insert(self, table: str, columns: Sequence[str], rows: Iterable[Row], on_conflict: str) -> None:
        self.many(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({slots(columns)}) {on_conflict}", rows)

    def load(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        batch = 8 if {"raw", "bytes"} & set(columns) else 500  # those rows can be megabytes each
        self._sqlite.table(table).insert_all(chain([list(columns)], rows), batch_size=batch)

    def columns(self, table: str) -> list[str]:
        return [column.name for column in self._sqlite.table(table).columns]

    @property
    def _writer(self) -> sqlite3.Connection:
        connection = self._sqlite.conn
        if not connection.in_transaction:
            # Also after a full disk, when SQLite has rolled the whole transaction back by itself.
            raise self._unavailable("no transaction is open")
        return connection

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        try:
            connection = self._sqlite.conn
            if connection.in_transaction:
                with self._sqlite.atomic():
                    yield
            else:
                with self._sole_writer(), connection:
                    # A deferred transaction that reads and then writes would fail at once under contention.
                    connection.execute("BEGIN IMMEDIATE")
                    yield
                if durable:
                    self.sync()
        except sqlite3.OperationalError as error:
            raise self._unavailable(error) from error

    def sync(self) -> None:
        """This flush is all that synchronous=FULL adds to NORMAL, but SQLite would keep other writers out meanwhile."""
        # The next flush would succeed without the pages that a failed one has dropped. A checkpoint writes them anew.
        if self._flush_failed:
            if not self._empty_wal():
                raise self._unavailable("a write to the disk has failed")
            self._flush_failed = False
        try:
            # Closing a file drops this process's POSIX locks on it. SQLite holds none on the WAL.
            with Path(f"{self.path}-wal").open("r+b", buffering=0) as wal:
                getattr(os, "fdatasync", os.fsync)(wal.fileno())
        except OSError as error:
            self._flush_failed = True
            raise self._unavailable(error.strerror) from error

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self._sqlite.atomic():
            yield

    @contextmanager
    def _sole_writer(self) -> Iterator[None]:
        if not self._thread_lock.acquire(timeout=PATIENCE):
            raise self._unavailable("it is locked")
        try:
            with self._process_lock.acquire(PATIENCE, poll_interval=0.002):
                yield
        except Timeout:
            raise self._unavailable("another process has locked it") from None
        finally:
            self._thread_lock.release()

    def lock_schema(self) -> None:
        """Every transaction already has the whole file."""

    @contextmanager
    def serving(self) -> Iterator[bool]:
        lock = FileLock(f"{self.path}.serving", thread_local=False)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            raise MailbotError(f"a mailbot server is already running on {self.path}") from None
        try:
            yield True
        finally:
            lock.release()

    def without_servers(self) -> AbstractContextManager[object]:
        return self.serving()

    def scrub(self) -> None:
        self._empty_wal()

    def _empty_wal(self) -> bool:
        """False means that a reader was in the way."""
        with self._sole_writer():
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        while self._opened:
            self._opened.pop().close()
        self._local = threading.local()

    def _unavailable(self, cause: object) -> StoreUnavailable:
        return StoreUnavailable(f"cannot use the database {self.path}: {cause}")
