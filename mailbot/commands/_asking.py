"""Writing to a third person on a member's behalf."""

import time

import msgspec

from mailbot.conversation.records import Hold
from mailbot.conversation.turn import Note, Turn
from mailbot.domain import DAY, Request
from mailbot.replies import Section
from mailbot.store import holds, log

MOST_OPEN = 25  # questions that one member may have waiting
MOST_A_DAY = 5  # questions to one address


def ask(turn: Turn, address: str, template: str, request: Request) -> bool:
    """Mail a question whose yes runs the request's next step. False if a cap stops us. Nobody is asked twice."""
    if not turn.member.id:
        return False
    awaited = Request(request.name, request.argument, request.step + 1)
    waiting = [
        (to, msgspec.json.decode(body, type=Hold).requests[0]) for to, body in holds.asked_by(turn.db, turn.member.id)
    ]
    waiting += [(note.address, note.awaits) for note in turn.notes if note.awaits]
    if (address, awaited) in waiting:
        return True
    today = sum(row.event == log.Event.ASKED for row in log.of_address(turn.db, address, time.time() - DAY))
    if len(waiting) >= MOST_OPEN or today >= MOST_A_DAY:
        return False
    turn.notes.append(Note(address, Section(template, {"asker": turn.member.handle}), awaited))
    return True
