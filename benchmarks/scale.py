"""Import, fit and serve a community the size of MovieLens's largest, through the real commands. Needs Linux.

    python benchmarks/scale.py --data FOLDER [--quick] [--ratings-folder FOLDER] [--keep DATABASE]

The ratings are synthetic: see synthetic.py.
"""

import argparse
import asyncio
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the mailbot command does

from rig import CountingRelay, ServerProcess, make_mail, round_trip, well_known_films

from mailbot import store
from mailbot.advice.adviser import Adviser
from mailbot.advice.consultation import Consultation
from mailbot.domain import Opinion
from mailbot.engine.accuracy import estimate
from mailbot.settings import Settings

MAILBOT = (sys.executable, "-u", "-m", "mailbot")
NEWCOMERS, RATINGS_EACH = 40, 50


def newcomers():
    rng = random.Random(0)
    known = well_known_films(1000)
    return [{film: rng.randint(3, 10) for film in rng.sample(known, RATINGS_EACH)} for _ in range(NEWCOMERS)]


def wait_for_line(process, start):
    for line in process.stdout:
        if line.startswith(start):
            return line.strip()
    sys.exit(f"`{' '.join(map(str, process.args[3:]))}` ended without printing {start!r}")


def import_and_fit(folder, database):
    started = time.perf_counter()
    command = [*MAILBOT, "data", "import", folder, "--db", database]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    print(wait_for_line(process, "Imported"))
    imported = time.perf_counter() - started
    wait_for_line(process, "The model is fitted")
    *_, usage = os.wait4(process.pid, 0)
    return [
        ("Import", imported, "s", None),
        ("Import and fit", time.perf_counter() - started, "s", 600),
        ("Import and fit, peak memory", usage.ru_maxrss / 1024, "MB", 8192),
        ("Database", database.stat().st_size / 2**20, "MB", None),
    ]


async def serve(database, log):
    mails = [
        make_mail(f"member{n}@example.org", 0, [f"{label} {rating}" for (_, label), rating in ratings.items()])
        for n, ratings in enumerate(newcomers())
    ]
    started = time.perf_counter()
    async with CountingRelay() as relay, ServerProcess(database, relay.port, log) as server:
        seconds, replies = zip(*[await round_trip(server, relay, mail) for mail in mails], strict=True)
        peak = server.peak_megabytes()
    if not all(reply.names_viewers for reply in replies):
        sys.exit("an answer named no similar viewer, so it was no full report")
    return [
        ("Restart, to the first answer", replies[0].at - started, "s", 2),
        ("Serving, peak memory", peak, "MB", 2048),
        ("SMTP round trip, median", 1000 * statistics.median(seconds[1:]), "ms", None),
    ]


def advise(database):
    with store.connect(str(database)) as db:
        view = Adviser(db, Settings(db=str(database))).current()
    times = []
    for ratings in newcomers():
        opinions = {film: Opinion(11 - rating) for (film, _), rating in ratings.items()}  # not as mailed
        started = time.perf_counter()
        consultation = Consultation(view, None, opinions, lambda _: True)
        consultation.picks(consultation.must_sees(10))
        consultation.similar_viewers(7)
        estimate(consultation.taste)
        times.append(1000 * (time.perf_counter() - started))
    return [
        ("Advice, median", statistics.median(times), "ms", 30),
        ("Advice, 95th percentile", statistics.quantiles(times, n=20)[-1], "ms", None),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="holds ml-latest-catalogue")
    parser.add_argument("--quick", action="store_true", help="3,300 viewers and 330,000 ratings: a hundredth")
    parser.add_argument("--ratings-folder", type=Path, help="import what synthetic.py wrote here earlier")
    parser.add_argument("--keep", type=Path, help="a new file, in which to leave the database")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    with tempfile.TemporaryDirectory(prefix="mailbot-scale-") as scratch:
        folder, database = options.ratings_folder or Path(scratch, "ml"), options.keep or Path(scratch, "club.db")
        if not options.ratings_folder:
            # In its own process, because a child's peak memory starts from its parent's.
            size = ["--viewers", "3300", "--ratings", "330000"] if options.quick else []
            script = Path(__file__).with_name("synthetic.py")
            subprocess.run([sys.executable, script, "--data", options.data, "--out", folder, *size], check=True)
        rows = import_and_fit(folder, database)
        rows += asyncio.run(serve(database, Path(scratch, "log")))
        rows += advise(database)
    print(f"\n{'Synthetic ratings':32}{'Measured':>13}{'Target':>13}")
    for name, value, unit, target in rows:
        print(f"{name:32}{value:>10,.1f} {unit:2}" + (f"{target:>10,} {unit}" if target else ""))


if __name__ == "__main__":
    main()
