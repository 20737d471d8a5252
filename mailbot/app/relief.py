"""More workers while mail comes in faster than one core can answer it.

Python runs one thread at a time, so each is a process. They share the inbox by its claims, as servers on several
machines do. A quiet club never starts one, and so never pays for a second copy of the model.

Failure policy: the server's own worker never depends on them. The claims of one that dies run out and are taken over.
"""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from mailbot import store
from mailbot.app import start_logging
from mailbot.pipeline import Club
from mailbot.settings import Settings
from mailbot.worker import Worker

MOST = 3
BUSY = 0.6  # of a second spent on mail: with more, mail begins to queue
STEADY = 20  # mails in that second, so that one large import starts nothing
OVERFLOW = 4  # mails that are due
QUIET = 10  # mails in a second
QUIET_SECONDS = 60
POLL_SECONDS = 0.004  # intake cannot wake another process
_READY, _REPLIES = "ready", "replies"  # any other line from a child is a mail's outcome


class Relief:
    def __init__(
        self, settings: Settings, worker: Worker, on_replies: Callable[[], None], observe: Callable[[str], None] | None
    ) -> None:
        self._settings = settings
        self._worker = worker
        self._on_replies = on_replies
        self._observe = observe
        self._children: list[subprocess.Popen[bytes]] = []
        self._is_starting = False  # stays set after a child has failed to start, so that no other follows it
        self._batches = 0  # that the children have finished in this second
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()

    def run(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        seconds, mails, needed_at = 0.0, 0, 0.0
        while not self._stopped.wait(1):
            busy, seconds = self._worker.busy_seconds - seconds, self._worker.busy_seconds
            rate, mails = self._worker.mails - mails, self._worker.mails
            batches, self._batches = self._batches, 0
            self._children = [child for child in self._children if child.poll() is None]
            # The server's own worker slows the doors, with which it shares a process. So it only takes the overflow.
            self._worker.least_backlog = OVERFLOW if batches else 1
            if rate + batches >= QUIET:
                needed_at = time.monotonic()
            elif time.monotonic() > needed_at + QUIET_SECONDS:
                self._dismiss()
            if busy > BUSY and rate >= STEADY and not self._is_starting and len(self._children) < min(cores - 1, MOST):
                with suppress(OSError):  # short of memory or processes, we go on as we are
                    self._start()
        self._dismiss()

    def _start(self) -> None:
        self._is_starting = True
        child = subprocess.Popen([sys.executable, "-m", __name__], 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin is not None
        self._children.append(child)
        threading.Thread(target=self._listen, args=[child], name="relief", daemon=True).start()
        child.stdin.write(msgspec.json.encode(self._settings) + b"\n")

    def _listen(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdout is not None
        with child.stdout, open(child.stdout.fileno(), encoding="ascii", closefd=False) as lines:
            for word in map(str.strip, lines):
                if word == _READY:
                    self._is_starting = False
                elif word == _REPLIES:
                    self._batches += 1
                    self._on_replies()
                elif self._observe:
                    self._observe(word)

    def _dismiss(self) -> None:
        for child in self._children:
            assert child.stdin is not None
            child.stdin.close()
        while self._children:
            self._children.pop().wait()


def _work() -> None:
    """Until standard input closes, which it also does when the server is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the server dismisses us
    start_logging()
    settings = msgspec.json.decode(sys.stdin.buffer.readline(), type=Settings)
    outcomes: list[str] = []

    def tell(word: str) -> None:
        with suppress(OSError):  # the server has gone
            os.write(sys.stdout.fileno(), "".join(f"{line}\n" for line in [*outcomes, word]).encode())
        outcomes.clear()

    with store.connect(settings.db) as db:
        worker = Worker(Club(db, settings), lambda: tell(_REPLIES), outcomes.append)
        gc.freeze()

        def wait_for_dismissal() -> None:
            os.read(sys.stdin.fileno(), 1)
            worker.stop()

        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=worker.stop).start())
        threading.Thread(target=wait_for_dismissal, daemon=True).start()
        tell(_READY)
        worker.run(POLL_SECONDS)


if __name__ == "__main__":
    _work()
