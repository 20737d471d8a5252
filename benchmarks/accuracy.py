"""Accuracy and fit time of the default algorithm beside myFM, LensKit, Surprise, implicit and EASE, on fixed splits.

    python benchmarks/accuracy.py --data FOLDER [--peers FOLDER] [--brief] [--splits movielens/holdout10 ...]

Everything runs on one thread, and seconds are CPU seconds. A peer with several settings is shown at its best on the
test file, which favours the peer. --brief runs myFM at rank 16 and one setting of EASE.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import peers
from threadpoolctl import threadpool_limits

from mailbot.engine.algorithms.default import Default
from mailbot.engine.numerics import on_scale
from mailbot.lab import metrics
from mailbot.lab.data import read_files
from mailbot.lab.evaluation import evaluate, tested_rows

SPLITS = [f"{name}/{protocol}" for name in ("movielens", "tweetings") for protocol in ("holdout10", "given10")]
TIMED = "myFM, rank 16"
FIRST_PEERS = [
    (TIMED, "myfm", {"rank": 16, "samples": 200, "ordinal": False}),
    ("EASE", "ease", {"least": 1, "ridges": [300]}),
]
OTHER_PEERS = [
    ("myFM, rank 32", "myfm", {"rank": 32, "samples": 400, "ordinal": False}),
    ("myFM, ordered probit", "myfm", {"rank": 16, "samples": 200, "ordinal": True}),
    ("LensKit BiasedMF", "lenskit_mf", {}),
    ("Surprise SVD", "surprise_svd", {}),
    ("EASE", "ease", {"least": 8, "ridges": [30, 100, 300]}),
    ("EASE", "ease", {"least": 7, "ridges": [100, 300]}),
    ("implicit ALS", "implicit_als", {"least": 8, "factors": 16, "ridge": 10}),
    ("implicit ALS", "implicit_als", {"least": 1, "factors": 64, "ridge": 60}),
]


def ours(split):
    started = time.process_time()
    model = Default.fit(split.train)
    seconds = time.process_time() - started
    return evaluate(lambda _: model, split).scores(), seconds


def theirs(split, options):
    """Each peer's RMSE or nDCG, and its seconds."""
    films, test, rows = split.train.films, split.test.tocoo(), tested_rows(split)
    genres = sorted({genre for film in films for genre in film.genres})
    arrays = peers.matrix_arguments(split.train.ratings) | {
        "genres": [[genre in film.genres for genre in genres] for film in films],
        "years": [film.year or 0 for film in films],
        "viewers": test.row,
        "films": test.col,
        "rows": rows,
    }
    predictors, rankers = {}, {}
    for name, function, settings in FIRST_PEERS if options.brief else FIRST_PEERS + OTHER_PEERS:
        result = peers.run(options.peers, function, **arrays, **settings)
        seconds = float(result["seconds"])
        if "predictions" in result:
            predictors[name] = metrics.rmse(on_scale(result["predictions"]), test.data), seconds
            continue
        for lists in np.reshape(result["top"], (-1, len(rows), metrics.TOP)):
            score = metrics.ndcg(dict(zip(rows, lists, strict=True)), split.test), seconds
            rankers[name] = max(rankers.get(name, score), score)
    return predictors, rankers


def column(split, options):
    (scores, seconds), (predictors, rankers) = ours(split), theirs(split, options)
    best_myfm = min(rmse for name, (rmse, _) in predictors.items() if name.startswith("myFM"))
    return {
        **{f"RMSE: {name}": f"{rmse:.4f}" for name, (rmse, _) in predictors.items()},
        "RMSE: mailbot": f"{scores.rmse:.4f}",
        "RMSE against myFM's best": f"{scores.rmse / best_myfm - 1:+.1%}",
        **{f"nDCG@10: {name}": f"{ndcg:.4f}" for name, (ndcg, _) in rankers.items()},
        "nDCG@10: mailbot": f"{scores.ndcg:.4f}",
        "nDCG@10 against the best peer": f"{scores.ndcg / max(rankers.values())[0] - 1:+.1%}",
        "80% intervals cover": f"{scores.coverage:.1%}",
        **{f"Fit seconds: {name}": f"{spent:.1f}" for name, (_, spent) in (predictors | rankers).items()},
        "Fit seconds: mailbot": f"{seconds:.2f}",
        f"Fit speed against {TIMED}": f"{predictors[TIMED][1] / seconds:.1f}x",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--splits", nargs="+", default=SPLITS)
    parser.add_argument("--brief", action="store_true")
    peers.add_option(parser)
    options = parser.parse_args()
    columns = []
    for name in options.splits:
        stem = options.data / "splits" / name
        files = read_files(Path(f"{stem}-train.csv"), Path(f"{stem}-test.csv"), stem.with_name("movies.csv"))
        with threadpool_limits(1):
            columns.append(column(files.split, options))
    print(f"| | {' | '.join(options.splits)} |\n{'|---' * (len(columns) + 1)}|")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(cells[row] for cells in columns)} |")


if __name__ == "__main__":
    main()
