"""From a title as someone wrote it to a film in the catalogue."""

from mailbot.titles.index import TitleIndex
from mailbot.titles.keys import title_key
from mailbot.titles.ranking import Match
from mailbot.titles.typed import find_typed, split_titles

__all__ = ["Match", "TitleIndex", "find_typed", "split_titles", "title_key"]
