from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from mailbot.engine.algorithms import algorithm
from mailbot.engine.ballot import questions
from mailbot.engine.base import Community
from tests.engine.communities import camps, catalogue, consult


def ask(community, count, films=(), ratings=(), allowed=None, name="default"):
    return questions(consult(algorithm(name).fit(community), community, films, ratings), count, allowed)


def community_of(table):
    return Community(csr_array(table.astype(np.float32)), np.arange(len(table)) + 1, catalogue(table.shape[1]))


def test_films_that_divide_people_come_before_films_that_everyone_rates_alike():
    random = np.random.default_rng(0)
    leaning = random.choice([-3, 3], (300, 1)) * (np.arange(40) % 4 == 1)
    table = np.rint(6 + leaning + random.normal(0, 0.6, leaning.shape)).clip(1, 10) * (random.random((300, 40)) < 0.7)
    assert ask(community_of(table), 1)[0] % 4 == 1


def test_a_ballot_has_something_for_each_audience_and_then_follows_the_answers():
    table = np.random.default_rng(0).integers(1, 11, (100, 60))
    table[:65, 30:] = table[65:, :30] = 0
    for name in ("default", "user-knn"):
        assert 2 <= (ask(community_of(table), 10, name=name) >= 30).sum() <= 8
        assert (ask(community_of(table), 5, range(40, 52), [7, 3] * 6, name=name) >= 30).all()


def test_a_long_ballot_repeats_nothing_and_keeps_to_the_allowed_films():
    allowed = np.arange(900) % 3 > 0
    asked = ask(camps(60, 900), 500, [1, 2], [9, 4], allowed)
    assert len(set(asked) - {1, 2}) == 500
    assert allowed[asked].all()


def test_a_club_with_no_ratings_is_asked_about_famous_films():
    empty = camps(0, 500)
    films = [film._replace(fame=0.3 * (film.id % 25 == 7)) for film in empty.films]
    assert (ask(replace(empty, films=films), 10) % 25 == 7).all()


def test_which_of_a_ballots_films_were_seen_tells_the_camp():
    community, ballot = camps(300), np.arange(20)
    model = algorithm("default").fit(community)
    for camp in (0, 1):
        taste = consult(model, community, [], [], watched=ballot[camp::2], asked=ballot)
        comedies, horrors = taste.predict(np.arange(20, 120)).reshape(-1, 2).mean(axis=0)
        assert (horrors - comedies if camp else comedies - horrors) > 1


def test_someone_who_has_seen_most_of_a_ballot_is_taken_for_a_keen_viewer():
    random = np.random.default_rng(0)
    keen = np.arange(400)[:, None] % 2 == 0
    table = np.rint(random.normal(np.where(keen, 5, 8), 1, (400, 200))).clip(1, 10)
    community = community_of(table * (random.random(table.shape) < np.where(keen, 0.8, 0.1)))
    model, ballot, rest = algorithm("default").fit(community), np.arange(20), np.arange(20, 200)
    few, most = (consult(model, community, [], [], watched=ballot[:seen], asked=ballot) for seen in (2, 18))
    assert most.predict(rest).mean() < few.predict(rest).mean() - 0.5


def test_an_unanswered_ballot_changes_no_prediction():
    community, films = camps(), np.arange(120)
    model = algorithm("default").fit(community)
    before = consult(model, community, [], []).predict(films)
    for ballot in (films[:20], np.array([3, 500]), np.array([500])):
        assert np.allclose(consult(model, community, [], [], asked=ballot).predict(films), before)
