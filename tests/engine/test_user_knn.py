"""The worked example in Derek Bridge's lecture on user-based kNN, and each variant against the formula."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from mailbot.domain import Film
from mailbot.engine.algorithms.user_knn import UserKnn
from mailbot.engine.base import Community, Query
from mailbot.engine.panel import Panel

TITLES = ["Alien", "Brazil", "Crash", "Dumbo", "E.T.", "Fargo"]
BEN, CLARE, DAN, EDD, FLO = TABLE = np.array(
    [[0, 2, 5, 3, 1, 2], [5, 5, 0, 3, 4, 0], [0, 0, 0, 0, 3, 0], [5, 4, 2, 4, 3, 3], [2, 5, 4, 4, 0, 0]], np.float32
)
ANN = np.array([2, 0, 0, 4, 3, 5.0])
BRAZIL = np.array([1])


def ann(ratings=ANN, **variant):
    community = Community(csr_array(TABLE), np.arange(1, 6), [Film(*film) for film in enumerate(TITLES)])
    query = Query(np.flatnonzero(ratings), ratings[ratings > 0])
    model = UserKnn.restore(UserKnn.fit(community, **{"significance": 0, "k": 3} | variant).arrays())
    return model.consult(query, Panel(community.ratings, community.viewers).neighbours(query))


def spread(row):
    return row[row > 0].std()


def test_the_lectures_similarities():
    assert ann().similarities == pytest.approx([0.5, -1.0, 0.0, -0.6742, 1.0], abs=5e-5)


def test_the_lectures_prediction_for_brazil():
    assert ann().predict(BRAZIL) == pytest.approx([4.1333], abs=5e-5)


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ({"k": 1}, 3.5 + 1.25),
        ({"k": None, "threshold": 0.6}, 3.5 + 1.25),
        ({"weighted": False}, 3.5 + (-0.6 + 1.25) / 2),
        ({"mean_centred": False}, (0.5 * 2 + 5) / 1.5),
        ({"significance": 50}, 3.5 + (0.03 * -0.6 + 0.04 * 1.25) / 0.07),
        ({"positive_only": False, "k": None}, 3.5 + (-0.3 - 0.75 - 0.6742 * 0.5 + 1.25) / 3.1742),
        ({"z_scores": True}, 3.5 + spread(ANN) * (0.5 * -0.6 / spread(BEN) + 1.25 / spread(FLO)) / 1.5),
    ],
)
def test_variants(variant, expected):
    assert ann(**variant).predict(BRAZIL) == pytest.approx([expected], abs=1e-4)


def test_cosines_take_blanks_as_zero():
    def cosine(first, second):
        return first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1)

    def centred(row):
        return np.where(row > 0, row - row[row > 0].mean(), 0)

    assert ann(similarity="cosine").similarities == pytest.approx([cosine(ANN, row) for row in TABLE], abs=1e-6)
    adjusted = [cosine(centred(ANN), centred(row)) for row in TABLE]
    assert ann(similarity="adjusted-cosine").similarities == pytest.approx(adjusted, abs=1e-6)


@pytest.mark.parametrize("k", [1, 3, None])
def test_with_no_caution_it_ranks_by_its_predictions_on_a_panel_that_has_changed(k):
    before = ann(k=k, caution=0, clip=False)
    panel = before.neighbours.panel.replacing({1: None, 2: (np.array([0, 2, 3, 7]), np.array([1, 9, 6, 5]))})
    taste = before.model.consult(before.query, panel.neighbours(before.query))
    assert taste.appeal() == pytest.approx(taste.predict(np.arange(6)))
    assert taste.appeal() != pytest.approx(before.appeal())


def test_clipping():
    generous = np.array([9, 0, 0, 10, 0, 0.0])
    assert ann(generous, clip=False).predict(BRAZIL) == pytest.approx([10.75])
    assert ann(generous).predict(BRAZIL) == pytest.approx([10])
