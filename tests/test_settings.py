import pytest

from mailbot.domain import MailbotError
from mailbot.settings import Settings, load


def test_a_flag_outranks_the_environment_which_outranks_the_file(tmp_path, monkeypatch):
    file = tmp_path / "club.toml"
    file.write_text(
        '\ufeffdb = "club.db"\r\nClub-Name = "File"\nsample_size = 5\nrelay = "file:25"\n', encoding="utf-8"
    )
    monkeypatch.setenv("MAILBOT_SAMPLE_SIZE", "7")
    monkeypatch.setenv("MAILBOT_RELAY", "environment:25")
    monkeypatch.setenv("MAILBOT_TRUST_SENDERS", "Yes")
    settings = load(file, {"relay": "flag:25", "address": None})
    assert (settings.club_name, settings.sample_size, settings.relay) == ("File", 7, "flag:25")
    assert settings.trust_senders and settings.db == str(tmp_path / "club.db")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('realy = "a:1"', "did you mean 'relay'"),
        ('listen = "8025"', "HOST:PORT"),
        ("sample_size = 0", "sample_size"),
        ('address = "a b"', "not a mail address"),
        ("db = ", "cannot read the settings"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    (tmp_path / "club.toml").write_text(text)
    with pytest.raises(MailbotError, match=cause):
        load(tmp_path / "club.toml")


def test_a_password_file_must_be_private(tmp_path):
    file = tmp_path / "password"
    file.write_text("hunter2\n")
    settings = Settings(login="club", password_file=str(file))
    file.chmod(0o644)
    with pytest.raises(MailbotError, match="chmod 600"):
        settings.password()
    file.chmod(0o600)
    assert settings.password() == "hunter2" and "hunter2" not in repr(settings)
