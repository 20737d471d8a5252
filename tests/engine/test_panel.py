import numpy as np
import pytest
from scipy.sparse import csr_array

from mailbot.domain import Film
from mailbot.engine.base import Community, Query
from mailbot.engine.panel import NEIGHBOURS, Panel, sample


def random_row(random, width):
    films = random.choice(width, random.integers(0, 25), replace=False)
    return films, random.integers(2, 21, len(films)) / 2


def empty_panel():
    return Panel(csr_array((0, 10), dtype=np.float32), np.zeros(0, int))


def plain_neighbours(rows, query):
    found = {}
    own = dict(zip(query.films, query.ratings, strict=True))
    for viewer, row in rows.items():
        pairs = np.array([(own[film], row[film]) for film in row if film in own]).reshape(-1, 2)
        if viewer != query.viewer and len(pairs) > 1 and pairs.std(axis=0).all():
            found[viewer] = np.corrcoef(pairs.T)[0, 1], len(pairs)
    return {viewer: pair for viewer, pair in found.items() if pair[0] > 1e-9}


def test_a_changing_panel_agrees_with_pearson_worked_out_one_pair_at_a_time():
    random, panel, rows = np.random.default_rng(0), empty_panel(), {}
    for step in range(600):
        viewer, row = int(random.integers(-20, 25)), random_row(random, 30 + step // 20)
        removed = random.random() < 0.1
        panel = panel.replacing({viewer: None if removed else row})
        rows[viewer] = {} if removed else dict(zip(*row, strict=True))
        assert dict(zip(*panel.row(viewer), strict=True)) == rows[viewer]
        if step % 15:
            continue
        query = Query(*random_row(random, 70), viewer=int(random.integers(-20, 25)))
        neighbours, expected = panel.neighbours(query), plain_neighbours(rows, query)
        assert neighbours.consulted == sum(bool(row) for viewer, row in rows.items() if viewer != query.viewer)
        assert sorted(neighbours.viewers) == sorted(expected)
        assert neighbours.correlation == pytest.approx([expected[viewer][0] for viewer in neighbours.viewers])
        assert list(neighbours.common) == [expected[viewer][1] for viewer in neighbours.viewers]
        assert (np.diff(neighbours.weights) < 1e-12).all()
        films = random.integers(0, 80, 30)
        table = [[rows[viewer].get(film, np.nan) for film in films] for viewer in neighbours.viewers]
        np.testing.assert_array_equal(neighbours.ratings_of(films), np.reshape(table, (-1, 30)))


def test_three_shared_films_do_not_make_a_soulmate():
    films, ratings = np.arange(30), np.arange(30) % 10 + 1.0
    panel = empty_panel().replacing({1: (films[:3], ratings[:3]), 2: (films, np.minimum(ratings, 6))})
    neighbours = panel.neighbours(Query(films, ratings))
    assert list(neighbours.viewers) == [2, 1]
    assert neighbours.correlation[1] == pytest.approx(1)


def test_equal_ratings_that_floats_cannot_hold_exactly_have_no_variance():
    films = np.arange(40)
    panel = empty_panel().replacing({1: (films, np.full(40, 7.3)), 2: (films, films % 10 + 1.0)})
    assert list(panel.neighbours(Query(films, films % 10 + 1.0)).viewers) == [2]
    assert not len(panel.neighbours(Query(films, np.full(40, 7.3))).viewers)


def test_replacing_leaves_the_old_panel_alone_and_does_not_grow():
    row = np.arange(20), np.arange(20) % 10 + 1.0
    first = panel = empty_panel().replacing(dict.fromkeys(range(100), row))
    for step in range(2000):
        panel = panel.replacing({step % 100: (row[0], 11 - row[1])})
    assert len(panel) == 100
    assert len(panel.ids) < 300
    assert len(first.neighbours(Query(*row)).viewers) == NEIGHBOURS
    assert not len(panel.neighbours(Query(*row)).viewers)


def test_a_sample_is_seeded_and_keeps_every_member():
    ratings = csr_array(np.arange(1, 101, dtype=np.float32)[:, None])
    community = Community(ratings, np.arange(1, 101), [Film(0, "Alien")], members=np.array([3, 77]))
    drawn = sample(community, 10)
    assert len(drawn.viewers) == 12
    assert {3, 77} <= set(drawn.viewers)
    assert list(drawn.ratings.data) == list(drawn.viewers) == list(sample(community, 10).viewers)
    assert len(sample(community, 100).viewers) == 100
