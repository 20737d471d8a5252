"""The catalogue. Films are never deleted, so that ids stay dense and stored arrays stay valid."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from mailbot.domain import NEW_FILM, Film, MailbotError
from mailbot.store import opinions, state
from mailbot.store.database import Database, Row

_COLUMNS = ", ".join(Film._fields)


def changed_since(db: Database, revision: int) -> list[Film]:
    """In order of id. Since revision 0, that is the whole catalogue."""
    return sorted(map(_film, db.rows(f"SELECT {_COLUMNS} FROM films WHERE revision > ?", revision)))


def catalogue(db: Database) -> list[Film]:
    return changed_since(db, 0)


def count(db: Database) -> int:
    return int(db.value("SELECT COALESCE(MAX(id) + 1, 0) FROM films"))


def get(db: Database, film_id: int) -> Film:
    return _film(db.rows(f"SELECT {_COLUMNS} FROM films WHERE id = ?", film_id)[0])


def save(db: Database, films: Sequence[Film]) -> list[int]:
    """Replace the films that have an id, add those whose id is NEW_FILM, and return every id."""
    revision = state.next_revision(db)
    free_ids = iter(range(count(db), 2**31))
    ids = [next(free_ids) if film.id == NEW_FILM else film.id for film in films]
    rows = ((film_id, *_row(film), revision) for film_id, film in dict(zip(ids, films, strict=True)).items())
    db.upsert("films", ("id",), (*Film._fields[1:], "revision"), rows)
    return ids


def merge(db: Database, duplicate_id: int, kept_id: int) -> None:
    """Make two films one. Where a member has rated both, the later rating stands."""
    revision = state.next_revision(db)
    duplicate, kept = get(db, duplicate_id), get(db, kept_id)
    if duplicate.id == kept.id or duplicate.merged_into is not None or kept.merged_into is not None:
        raise MailbotError("only two different films, neither of them merged already, can be merged")
    names = dict.fromkeys([*kept.aliases, duplicate.title, *duplicate.aliases])
    kept = kept._replace(
        year=kept.year or duplicate.year,
        genres=kept.genres or duplicate.genres,
        imdb=kept.imdb or duplicate.imdb,
        aliases=tuple(name for name in names if name != kept.title),
        fame=max(kept.fame, duplicate.fame),
        widely_seen=kept.widely_seen or duplicate.widely_seen,
    )
    save(db, [duplicate._replace(imdb=None, merged_into=kept.id), kept])
    db.run("UPDATE films SET merged_into = ?, revision = ? WHERE merged_into = ?", kept.id, revision, duplicate.id)
    db.run(
        "UPDATE members SET revision = ? WHERE id IN (SELECT member FROM opinions WHERE film = ?)",
        *(revision, duplicate.id),
    )
    opinions.absorb(db, "film", duplicate.id, kept.id)
    db.run(
        "INSERT INTO film_texts SELECT ?, field, text FROM film_texts WHERE film = ? ON CONFLICT DO NOTHING",
        *(kept.id, duplicate.id),
    )
    db.run("DELETE FROM film_texts WHERE film = ?", duplicate.id)


def texts(db: Database) -> dict[str, dict[int, str]]:
    """Each field ("cast", "director", "tags"...), with the text of every film that has it."""
    fields: dict[str, dict[int, str]] = defaultdict(dict)
    for film, field, text in db.rows("SELECT film, field, text FROM film_texts"):
        fields[field][film] = text
    return dict(fields)


def save_texts(db: Database, rows: Iterable[tuple[int, str, str]], *, replace: bool) -> None:
    """Store (film, field, text) rows."""
    action = "UPDATE SET text = excluded.text" if replace else "NOTHING"
    db.many(f"INSERT INTO film_texts VALUES (?, ?, ?) ON CONFLICT (film, field) DO {action}", rows)


def programme(db: Database) -> list[int]:
    """The films that the organiser has pinned to the top of every ballot."""
    return [int(film) for film in (state.get(db, "programme") or "").split()]


def set_programme(db: Database, film_ids: Iterable[int]) -> None:
    state.put(db, "programme", " ".join(map(str, film_ids)))


@cache
def _genres(text: str) -> tuple[str, ...]:
    """Cached, because a large catalogue repeats a few thousand combinations."""
    return tuple(text.split("|")) if text else ()


def _film(row: Row) -> Film:
    film_id, title, year, genres, imdb, aliases, fame, widely_seen, merged_into = row
    names = tuple(aliases.split("\n")) if aliases else ()
    return Film(film_id, title, year, _genres(genres), imdb, names, fame, bool(widely_seen), merged_into)


def _row(film: Film) -> Row:
    genres, aliases = "|".join(film.genres), "\n".join(film.aliases)
    return film.title, film.year, genres, film.imdb, aliases, float(film.fame), int(film.widely_seen), film.merged_into
