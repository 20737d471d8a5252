"""Import, fit and serve a community the size of MovieLens's largest, through the real commands. Needs Linux.

    python benchmarks/scale.py --data FOLDER [--quick] [--ratings-folder FOLDER] [--keep DATABASE]

The ratings are synthetic: see synthetic.py.
"""

import argparse
import os
import random
import re
import smtplib
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the mailbot command does

from rig import free_port

from mailbot import store
from mailbot.advice.adviser import Adviser
from mailbot.advice.consultation import Consultation
from mailbot.datasets.seed import seed_films
from mailbot.domain import Opinion
from mailbot.engine.accuracy import estimate
from mailbot.harness import CapturingRelay, compose
from mailbot.settings import Settings

MAILBOT = (sys.executable, "-u", "-m", "mailbot")
ADDRESS = "films@club.test"
NEWCOMERS, RATINGS_EACH = 40, 50


def newcomers():
    rng = random.Random(0)
    known = sorted((film for film in seed_films() if film.year), key=lambda film: -film.fame)[:1000]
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


def serve(database):
    port = free_port()
    mails = [
        compose(f"member{n}@example.org", ADDRESS, "\n".join(f"{f.title} ({f.year}) {r}" for f, r in ratings.items()))
        for n, ratings in enumerate(newcomers())
    ]
    with CapturingRelay() as relay:
        flags = ["--listen", f"127.0.0.1:{port}", "--relay", str(relay.endpoint), "--address", ADDRESS]
        command = [*MAILBOT, "serve", "--db", database, "--trust-senders", *flags]
        moments = [time.perf_counter()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                wait_for_line(server, "Ready")
                for sent, mail in enumerate(mails):
                    with smtplib.SMTP("127.0.0.1", port, "client.test") as client:
                        client.sendmail(f"member{sent}@example.org", [ADDRESS], mail)
                    with relay.arrival:
                        if not relay.arrival.wait_for(lambda sent=sent: len(relay.received) > sent, 120):
                            sys.exit("the bot did not answer")
                    moments.append(time.perf_counter())
                peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1])
            finally:
                server.terminate()
    if not all("MovieLens" in answer.text for answer in relay.received):
        sys.exit("an answer named no similar viewer, so it was no full report")
    trips = [1000 * (end - start) for start, end in pairwise(moments[1:])]
    return [
        ("Restart, to the first answer", moments[1] - moments[0], "s", 2),
        ("Serving, peak memory", peak / 1024, "MB", 2048),
        ("SMTP round trip, median", statistics.median(trips), "ms", None),
    ]


def advise(database):
    with store.connect(str(database)) as db:
        view = Adviser(db, Settings(db=str(database))).current()
    times = []
    for ratings in newcomers():
        opinions = {film.id: Opinion(11 - rating) for film, rating in ratings.items()}  # unlike those that were mailed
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
        rows = [*import_and_fit(folder, database), *serve(database), *advise(database)]
    print(f"\n{'Synthetic ratings':32}{'Measured':>13}{'Target':>13}")
    for name, value, unit, target in rows:
        print(f"{name:32}{value:>10,.1f} {unit:2}" + (f"{target:>10,} {unit}" if target else ""))


if __name__ == "__main__":
    main()
