import pytest

from mailbot.datasets.merging import NOWHERE, plan
from mailbot.domain import NEW_FILM, Film


def film(title, year=None, imdb=None, genres="", **more):
    return Film(NEW_FILM, title, year, tuple(genres.split()), imdb, **more)


def planned(catalogue, *incoming):
    return plan([film._replace(id=id) for id, film in enumerate(catalogue)], incoming, sets_fame=False)


def test_the_imdb_id_outranks_the_title_and_brings_an_alias():
    result = planned([film("Parasite", 2019, "tt1")], film("Gisaengchung", 2019, "tt1"), film("Parasite", 2019, "tt2"))
    assert result.targets == [0, 1]
    assert [(f.title, f.aliases) for f in result.films] == [("Parasite", ("Gisaengchung",)), ("Parasite", ())]


@pytest.mark.parametrize("year", [2021, 2022, 2020, None])
def test_a_members_film_gains_its_id_and_spelling(year):
    result = planned([film("night ferry", year)], film("Night Ferry", 2021, "tt1", "Drama"))
    assert result.targets == [0]
    assert result.films == [Film(0, "Night Ferry", year or 2021, ("Drama",), "tt1")]


@pytest.mark.parametrize(
    ("stray", "incoming"),
    [
        (film("Ferry", 2019), [film("Ferry", 2021, "tt1")]),
        (film("Ferry", 2020), [film("Ferry", 2019, "tt1"), film("Ferry", 2021, "tt2")]),
        (film("Ferry", 2020), [film("Ferry", 2020, "tt1"), film("Ferry", 2020, "tt2")]),
        (film("Ferry", 2020, genres="Horror"), [film("Ferry", 2021, "tt1", "Comedy")]),
        (film("Ferry", 2020), [film("The Ferry", 2021, "tt1")]),
        (film("Ferry", 2020, widely_seen=True), [film("Ferry", 2019, "tt1", fame=0.00001)]),
    ],
)
def test_doubt_keeps_films_apart(stray, incoming):
    assert 0 not in planned([stray], *incoming).targets


@pytest.mark.parametrize("year", [2017, None])
def test_a_widely_seen_film_is_its_famous_namesake(year):
    obscure, famous = film("Split", 2016, "tt1", fame=0.0001), film("Split", year, "tt2", fame=0.02)
    assert planned([film("Split", 2016, widely_seen=True)], obscure, famous).targets == [1, 0]


def test_a_stray_whose_film_exists_is_merged_into_it():
    result = planned([film("Seven", 1995, "tt1"), film("Se7en", 1995)], film("Se7en", 1995, "tt1"))
    assert (result.targets, result.merges) == ([0], [(1, 0)])


def test_two_strays_of_one_film_end_as_one():
    result = planned([film("dune", 2021), film("Dune", 2021, widely_seen=True)], film("Dune", 2021, "tt1"))
    assert (result.targets, result.merges) == ([1], [(0, 1)])


def test_titles_without_ids_find_their_films():
    catalogue = [
        film("Dune", 1984, "tt1", fame=0.1),
        film("Dune", 2021, widely_seen=True),
        film("Dr. Strangelove or: How I Learned to Stop Worrying", 1964, "tt2", fame=0.2),
        film("The Lodger", 1927, "tt3"),
    ]
    asked = [film("DUNE", 2021), film("Dune"), film("Dr. Strangelove"), film("The Lodger", 1926), film("New", 2030)]
    assert planned(catalogue, *asked, film("new", 2030)).targets == [1, NOWHERE, 2, 3, 4, 4]


def test_a_title_under_two_years_is_two_films():
    assert planned([film("Gala", 2020, "tt1")], film("Gala", 2021), film("Gala", 2020)).targets == [1, 0]


def test_an_alias_counts_against_a_title_but_not_against_another_alias():
    catalogue = [film("Seven", 1995, "tt1", aliases=("Se7en", "DVD"))]
    asked = [film("Se7en", 1995), film("Sieben", 1995, aliases=("Seven",)), film("Babe", 1995, aliases=("DVD",))]
    assert planned(catalogue, *asked).targets == [0, 0, 1]
