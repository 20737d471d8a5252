import pytest

from mailbot import store


@pytest.fixture
def club(tmp_path):
    """An empty SQLite database, for tests of reading, which is the same on either kind."""
    with store.connect(str(tmp_path / "club.db")) as db:
        yield db
