"""The time for all of one newcomer's advice, beside LensKit's user kNN.

    python benchmarks/newcomer.py --data FOLDER [--peers FOLDER] [--brief]

A newcomer has 50 ratings. Ours is the neighbours, ten must-sees with their predictions and intervals, and the accuracy
figure. LensKit scores the candidates and each held-out tenth. The 10M ratings are synthetic, and --brief skips them.
Times are the median CPU time on one thread.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import peers
import synthetic
from threadpoolctl import threadpool_limits

from mailbot.engine.accuracy import estimate
from mailbot.engine.algorithms.default import Default
from mailbot.engine.base import Community, Query
from mailbot.engine.matrices import without
from mailbot.engine.ranking import must_sees
from mailbot.lab.data import read_files
from mailbot.lab.evaluation import SAMPLE_SIZE, panel_of
from mailbot.lab.protocols import reunited

NEWCOMERS, RATINGS = 20, 50


def communities(data, brief):
    folder = data / "splits" / "movielens"
    files = read_files(folder / "holdout10-train.csv", folder / "holdout10-test.csv", folder / "movies.csv")
    yield reunited(files.split)
    if not brief:
        ratings = synthetic.synthetic_ratings(data, 100_000, 10_000_000)
        yield Community(ratings, np.arange(1, ratings.shape[0] + 1), synthetic.catalogue(data))


def newcomers(community):
    """Some viewers' films and ratings, and the community without those viewers."""
    random, ratings = np.random.default_rng(0), community.ratings
    rows = random.choice(np.flatnonzero(np.diff(ratings.indptr) >= RATINGS), NEWCOMERS, replace=False)
    places = np.array([random.choice(np.arange(*ratings.indptr[row : row + 2]), RATINGS, False) for row in rows])
    return ratings.indices[places], ratings.data[places], without(community, community.viewers[rows].tolist())


def advise(model, panel, query):
    taste = model.consult(query, panel.neighbours(query))
    films = must_sees(taste, 10)
    return taste.predict(films), taste.interval(films), estimate(taste)


def milliseconds(model, panel, queries):
    seconds = []
    for query in queries * 5:
        started = time.process_time()
        advise(model, panel, query)
        seconds.append(time.process_time() - started)
    return 1000 * np.median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--brief", action="store_true")
    peers.add_option(parser)
    options = parser.parse_args()
    print("| Ratings | Films | Viewers consulted | mailbot, ms | LensKit, ms | Faster by |\n|---|---|---|---|---|---|")
    for everyone in communities(options.data, options.brief):
        films, ratings, community = newcomers(everyone)
        arrays = peers.matrix_arguments(community.ratings)
        theirs = peers.run(options.peers, "lenskit_advice", **arrays, films=films, ratings=ratings)["seconds"]
        theirs, size = 1000 * np.median(theirs), f"{community.ratings.nnz / 1e6:.1f}M | {len(community.films):,}"
        with threadpool_limits(1):
            model = Default.fit(community)
            for count in sorted({min(SAMPLE_SIZE, len(community.viewers)), len(community.viewers)}):
                ours = milliseconds(model, panel_of(community, count), list(map(Query, films, ratings)))
                print(f"| {size} | {count:,} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.0f}x |", flush=True)


if __name__ == "__main__":
    main()
