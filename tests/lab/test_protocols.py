import numpy as np
import pytest
from scipy.sparse import csr_array

from mailbot.lab import metrics
from mailbot.lab.protocols import all_but_one, given, holdout, reunited
from tests.engine.communities import camps, joined_by

COMMUNITY = joined_by(camps(30, 60, 25), {1: (np.arange(9), np.full(9, 7))})


def lengths(matrix):
    return np.diff(matrix.indptr)


@pytest.mark.parametrize("protocol", [holdout, all_but_one, lambda community, seed: given(community, 5, seed=seed)])
def test_a_split_is_seeded_and_puts_each_rating_on_one_side(protocol):
    split = protocol(COMMUNITY, seed=1)
    assert split.train.ratings.nnz + split.test.nnz == COMMUNITY.ratings.nnz
    assert (reunited(split).ratings != COMMUNITY.ratings).nnz == 0
    assert (split.test != protocol(COMMUNITY, seed=1).test).nnz == 0
    assert (split.test != protocol(COMMUNITY, seed=2).test).nnz > 0


def test_how_much_each_protocol_withholds():
    assert list(lengths(holdout(COMMUNITY).test)) == [2] * 30 + [0]
    assert holdout(COMMUNITY, most_viewers=4).test.nnz == 8
    assert sorted(lengths(given(COMMUNITY, 10).train.ratings)) == [9] + [10] * 10 + [25] * 20
    assert list(lengths(all_but_one(COMMUNITY).test)) == list(lengths(given(COMMUNITY, 10).test) > 0)


def test_metrics_by_hand():
    actual, predictions = np.array([5.0, 10.0]), np.array([8.0, 6.0])
    assert metrics.rmse(predictions, actual) == pytest.approx(12.5**0.5)
    assert metrics.mae(predictions, actual) == 3.5
    assert metrics.coverage(np.array([6.0, 7.0]), np.array([9.0, 10.0]), actual) == 0.5
    assert metrics.rmse(np.full(2, np.nan), actual) is None


def test_ndcg_counts_only_loved_films_and_viewers_who_have_one():
    test = csr_array(np.array([[8, 7, 0, 10], [3, 0, 0, 0]]))
    lists = {0: np.array([1, 2, 0]), 1: np.array([0, 1, 2])}
    assert metrics.ndcg(lists, test) == pytest.approx(0.5 / (1 + 1 / np.log2(3)))
