"""How much a ballot teaches: replay held-out real viewers, who answer only for the films that they have rated.

    python benchmarks/ballots.py --data FOLDER [--folds 5] [--sets movielens tweetings] [--validate]

The viewers with 20 ratings or more are dealt into five groups, and each group in turn is left out of the fit. A fifth
of each such viewer's ratings is never asked for, and every ballot is scored on those.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from mailbot.engine.algorithms.default import Default
from mailbot.engine.ballot import questions
from mailbot.engine.base import Query
from mailbot.engine.crowd import film_counts
from mailbot.engine.matrices import without
from mailbot.engine.panel import Panel
from mailbot.lab.data import read_files
from mailbot.lab.evaluation import query_of
from mailbot.lab.protocols import holdout, reunited

GROUPS = 5
BELLCORE_SIZES = (20, 40, 60, 80, 100)


class Newcomer:
    def __init__(self, model, panel, known):
        self.model, self.panel, self.known = model, panel, known

    def after(self, asked):
        answered = np.isin(self.known.films, asked)
        query = Query(self.known.films[answered], self.known.ratings[answered], asked=np.asarray(asked, int))
        return self.model.consult(query, self.panel.neighbours(query))


def ballots(newcomer, popular, random, seconds):
    yield "no questions", popular[:0]
    yield "20 most popular", popular[:20]
    well_known, others = random.permutation(popular[:250]), random.choice(popular[250:], 250, replace=False)
    for size in BELLCORE_SIZES:
        yield f"{size} of Bellcore's 250 popular and 250 random", np.r_[well_known[: size // 2], others[: size // 2]]
    yield "40 most popular and 40 random", np.r_[popular[:40], others[:40]]
    first = questions(newcomer.after([]), 20)
    yield "our 20", first
    allowed = np.ones(len(newcomer.model.fitted.table), bool)
    allowed[first[:10]] = False
    started = time.process_time()
    second = questions(newcomer.after(first[:10]), 10, allowed)
    seconds.append(time.process_time() - started)
    yield "our 10, then 10 more", np.concatenate([first[:10], second])


def rmse(misses):
    return np.sqrt(np.mean(misses**2))


def replay(community, folds):
    random, split = np.random.default_rng(0), holdout(community, 0.2)
    eligible = random.permutation(np.flatnonzero(np.diff(community.ratings.indptr) >= 20))
    misses, answers, seconds = {}, {}, []
    for fold in range(folds):
        others = without(community, community.viewers[eligible[fold::GROUPS]].tolist())
        model, panel = Default.fit(others), Panel(others.ratings, others.viewers)
        counts = film_counts(others.ratings)
        popular = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        for row in eligible[fold::GROUPS]:
            newcomer, test = Newcomer(model, panel, query_of(split.train, row)), split.test[[row]]
            for name, asked in ballots(newcomer, popular, random, seconds):
                taste = newcomer.after(asked)
                misses.setdefault(name, []).append(taste.predict(test.indices) - test.data)
                answers.setdefault(name, []).append(len(taste.query.films))
    rows = {
        name: (rmse(np.concatenate(misses[name])), np.mean([*map(rmse, misses[name])]), np.mean(answers[name]))
        for name in misses
    }
    return rows, len(seconds), np.median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--folds", type=int, choices=range(1, GROUPS + 1), default=GROUPS, help="1 for a brief run")
    parser.add_argument("--sets", nargs="+", default=["movielens", "tweetings"])
    parser.add_argument("--validate", action="store_true", help="use the training file alone, as when tuning")
    options = parser.parse_args()
    for name in options.sets:
        folder = options.data / "splits" / name
        test = None if options.validate else folder / "holdout10-test.csv"
        community = reunited(read_files(folder / "holdout10-train.csv", test, folder / "movies.csv").split)
        rows, viewers, seconds = replay(community, options.folds)
        print(f"\n{name}: {viewers} viewers; choosing a ballot takes {seconds * 1000:.1f} ms\n")
        print("| Ballot | RMSE, pooled | RMSE, mean by viewer | Films answered |\n|---|---|---|---|")
        for ballot, (pooled, by_viewer, answered) in rows.items():
            print(f"| {ballot} | {pooled:.4f} | {by_viewer:.4f} | {answered:.1f} |")


if __name__ == "__main__":
    main()
