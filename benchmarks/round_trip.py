"""Time one mail's round trip: from connecting by SMTP to the reply's last byte at the relay, with durable commits.

    python benchmarks/round_trip.py [--mails 200]

Each mail comes from a new sender, on a new connection, to a real `mailbot serve` on the bundled data.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path

from rig import CountingRelay, ServerProcess, make_mail, round_trip, well_known_films

SIZES = (0, 5, 50, 500)


async def main(count):
    chance, films = random.Random(0), well_known_films(2000)

    def mail(sender, size):
        lines = [f"{label} {chance.randint(1, 10)}" for _, label in chance.sample(films, size)]
        return make_mail(f"{sender}@example.org", 0, lines or ["Hello"])

    with tempfile.TemporaryDirectory(prefix="mailbot-") as folder:
        async with (
            CountingRelay() as relay,
            ServerProcess(Path(folder, "club.db"), relay.port, Path(folder, "log")) as server,
        ):
            await round_trip(server, relay, mail("first", 50))
            print(f"{'ratings':>7} {'mails':>6} {'median ms':>10} {'p95 ms':>7} {'worst ms':>9} {'reply kB':>9}")
            for size in SIZES:
                trips = [await round_trip(server, relay, mail(f"s{size}-{n}", size)) for n in range(count)]
                times = sorted(1000 * seconds for seconds, _ in trips)
                print(
                    f"{size:7} {count:6} {statistics.median(times):10.1f} {times[int(0.95 * count)]:7.1f} "
                    f"{times[-1]:9.1f} {statistics.mean(reply.size for _, reply in trips) / 1000:9.0f}"
                )
            print(f"Peak memory of the server, its first fit included: {server.peak_megabytes():.0f} MB")

            await server.stop()
            started = time.perf_counter()
            await server.start()
            await round_trip(server, relay, mail("restart", 50))
            print(f"From a restart to the first answer: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mails", type=int, default=200, help="for each size")
    asyncio.run(main(parser.parse_args().mails))
