"""The list of commands, made from the commands themselves."""

from mailbot import commands
from mailbot.conversation.command import Command, Topic
from mailbot.conversation.turn import Turn
from mailbot.domain import Request, Syntax


def run(turn: Turn, request: Request) -> None:
    everything = sorted(commands.COMMANDS.values(), key=lambda command: command.name)
    turn.say("help", topics={topic.value: [one for one in everything if one.topic is topic] for topic in Topic})


COMMANDS = [Command(Syntax("help", ("help", "commands")), run, Topic.ACCOUNT, "help", "This list.")]
