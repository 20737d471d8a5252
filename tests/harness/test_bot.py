from email import message_from_bytes, policy

import pytest

from mailbot.harness import compose

ANN = "ann@example.org"


def test_a_reply_is_threaded_and_quoted(bot):
    answer = bot.ask(f"Ann <{ANN}>", "Alien 9", subject="Films")
    sent = message_from_bytes(bot.send_reply(answer, "Casablanca 8"), policy=policy.default)
    assert (sent["From"], sent["In-Reply-To"]) == (ANN, answer.message_id)
    assert sent["References"].split() == [answer.header("In-Reply-To"), answer.message_id]
    assert sent.get_content().startswith("Casablanca 8")
    assert f"> {answer.text.splitlines()[0]}" in sent.get_content()
    assert bot.wait(ANN).header("In-Reply-To") == sent["Message-ID"]


def test_each_mail_is_read_once_and_by_its_recipient(bot):
    for sender in (ANN, "bob@example.org", ANN):
        bot.send(sender, "help")
    assert bot.wait("Bob@example.org").to == "bob@example.org"
    with pytest.raises(AssertionError, match="expected no mail"):
        bot.assert_silent()
    assert [answer.to for answer in bot.collect()] == [ANN, ANN]
    bot.assert_silent()


def test_silence_is_noticed_without_a_time_out(bot):
    bot.send_raw(compose(ANN, bot.settings.address, "Alien 9"), envelope_sender="")
    bot.assert_silent()
    with pytest.raises(AssertionError, match="no mail came"):
        bot.wait(timeout=10**6)


def test_html_and_attachments_go_both_ways(bot):
    table = "Title,Year,Rating10\nFargo,1996,8\n"
    assert "<html" in bot.ask(ANN, None, html="<p>Alien 9</p>", attachments={"ratings.csv": table}).html
    [exported] = bot.ask(ANN, "export").attachments.values()
    assert b"Alien" in exported
    assert b"Fargo" in exported


def test_any_setting_can_be_given(start_bot):
    bot = start_bot(daily_limit=1, club_name="Reel People")
    assert "Reel People" in bot.ask(ANN, "help").header("From")
    bot.send(ANN, "help")
    bot.assert_silent()
