from mailbot.app import relief
from tests.people import ANN, stored_ratings


def test_a_relief_worker_answers_mail_and_ends_with_the_server(start_bot, monkeypatch):
    monkeypatch.setattr(relief.os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(relief, "BUSY", -1)
    monkeypatch.setattr(relief, "QUIET", -1)
    monkeypatch.setattr(relief, "STEADY", 0)
    # The server's own worker claims nothing, so any answer is the other process's.
    monkeypatch.setattr(relief.Worker, "drain", lambda _: 0)
    children, popen = [], relief.subprocess.Popen
    monkeypatch.setattr(relief.subprocess, "Popen", lambda *a, **k: children.append(popen(*a, **k)) or children[-1])

    bot = start_bot()
    assert "must-see" in bot.ask(ANN, "Alien 9").text and stored_ratings(bot.db, ANN) == {"Alien (1979)": 9}
    bot.__exit__()
    assert [child.returncode for child in children] == [0]
