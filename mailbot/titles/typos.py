"""Finding the keys that are a slip of the finger away from a given one."""

import re
from collections import defaultdict

from rapidfuzz import process
from rapidfuzz.distance import OSA

_END = 3  # letters; a typo rarely spoils both ends of a title
_SHORTEST = 4
_DIGITS = re.compile(r"\d+")
_REPEATS = re.compile(r"(.)\1")


class Speller:
    """Keys filed under their first and last letters, so that a search compares hundreds and not all of them."""

    def __init__(self) -> None:
        self._starts: defaultdict[str, list[str]] = defaultdict(list)
        self._ends: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, key: str) -> None:
        self._starts[key[:_END]].append(key)
        self._ends[key[-_END:]].append(key)

    def near(self, key: str) -> dict[str, int]:
        """Nearby keys and the edits that lead to each. Numbers must agree: another number is another film."""
        if len(key) < _SHORTEST:
            return {}
        reach = 1 if len(key) < 8 else 2 if len(key) < 18 else 3
        numbers = _DIGITS.findall(key)
        # In a short word one swap can spoil both ends, so the swapped start is searched too.
        swapped = key[:2] + key[3] if len(key) < 2 * _END + 1 else None
        shelves = (self._starts.get(key[:_END]), self._ends.get(key[-_END:]), self._starts.get(swapped or ""))
        return {
            other: int(edits)
            for shelf in shelves
            if shelf
            for other, edits, _ in process.extract(key, shelf, scorer=OSA.distance, score_cutoff=reach, limit=None)
            if edits and _DIGITS.findall(other) == numbers
        }


def is_surely_a_typo(typed: str, key: str, edits: int, *, same_year: bool, well_known: bool) -> bool:
    """Whether `typed` is a slip for `key`, and not the title of a film that the catalogue lacks."""
    if typed.startswith(key):  # "Aliens", "Predators": a longer title is often a sequel
        return False
    if edits == 1 and len(key) >= 5 and (sorted(typed) == sorted(key) or _undoubled(typed) == _undoubled(key)):
        return same_year or well_known
    letters_per_edit = 5 if same_year else 7 if well_known else 12
    return len(key) >= edits * letters_per_edit


def _undoubled(key: str) -> str:
    return _REPEATS.sub(r"\1", key)
