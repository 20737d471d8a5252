"""Reverse the last mail that changed anything."""

from mailbot.conversation.command import Command, Topic
from mailbot.conversation.turn import Turn
from mailbot.domain import Request, Scope, Syntax


def run(turn: Turn, request: Request) -> None:
    before = turn.account.undo()
    restored = [(turn.account.film(film), old) for film, old in before.opinions.items()] if before else []
    turn.say("undo", before=before, restored=restored)


COMMANDS = [
    Command(
        Syntax("undo", ("undo", "undo that")),
        run,
        Topic.ACCOUNT,
        "undo",
        "Take back your last mail that changed anything.",
        needs=Scope.FULL,
    )
]
