"""The yardstick for throughput: store each mail durably, then send a fixed reply. It uses mailbot's libraries, plainly.

With --ratings it first has LensKit's user kNN score the candidates and each held-out tenth, and must then run in the
peers' environment. It takes the flags of `mailbot serve`, so that the same rig drives both.
"""

import argparse
import asyncio
import time
from email import message_from_bytes
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

import aiosmtplib
import sqlite_utils
from aiosmtpd.smtp import SMTP

CONNECTIONS = 4


def lenskit_adviser(file):
    import numpy as np
    from peer_side import lenskit_adviser, read_matrix

    arrays = np.load(file)
    advise, columns = lenskit_adviser(read_matrix(arrays)), dict(zip(arrays["labels"], arrays["ids"], strict=True))

    def advise_sender(text):
        lines = [line.rpartition(" ") for line in text.splitlines() if line]
        advise(np.array([columns[label] for label, _, _ in lines]), np.array([float(last) for *_, last in lines]))

    return advise_sender


class Echo:
    def __init__(self, options):
        self.options = options
        self.advise = lenskit_adviser(options.ratings) if options.ratings else lambda text: None
        self.db = sqlite_utils.Database(options.db)
        self.db.enable_wal()
        self.db.execute("PRAGMA synchronous=FULL")
        self.db.execute("CREATE TABLE IF NOT EXISTS mail (at REAL, raw BLOB)")
        self.waiting = asyncio.Queue()
        line = "A fixed reply of the same size as a report, in lines of the usual length.\n"
        self.half = line * (options.reply_bytes // 2 // (len(line) + 1))

    async def handle_DATA(self, server, session, envelope):
        self.db.execute("INSERT INTO mail VALUES (?, ?)", [time.time(), envelope.content])
        self.waiting.put_nowait(envelope.content)
        return "250 OK"

    async def answer(self):
        host, port = self.options.relay.split(":")
        async with aiosmtplib.SMTP(hostname=host, port=int(port), start_tls=False, timeout=600) as relay:
            while True:
                mail = message_from_bytes(await self.waiting.get())
                self.advise(mail.get_payload(decode=True).decode())
                reply = EmailMessage()
                reply["From"], reply["To"], reply["Subject"] = self.options.address, mail["From"], "Re: Ratings"
                reply["Date"], reply["Message-ID"] = formatdate(), make_msgid(domain="club.test")
                reply["In-Reply-To"] = mail["Message-ID"]
                reply.set_content(self.half)
                reply.add_alternative(self.half, subtype="html")
                await relay.sendmail(self.options.address, [mail["From"]], reply.as_bytes())


async def main(options):
    echo, (host, port) = Echo(options), options.listen.split(":")
    await asyncio.get_running_loop().create_server(lambda: SMTP(echo, hostname="club.test"), host, int(port))
    print("Ready.", flush=True)
    await asyncio.gather(*(echo.answer() for _ in range(CONNECTIONS)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--db", "--listen", "--relay", "--address", "--ratings"):
        parser.add_argument(flag)
    parser.add_argument("--reply-bytes", type=int, required=True)
    parser.add_argument("--trust-senders", action="store_true")
    asyncio.run(main(parser.parse_args()))
