"""One message from start to finish. All the work happens here, outside the write lock, and ends in one write."""

from collections.abc import Callable
from functools import partial

from mailbot import reading
from mailbot.advice.adviser import Adviser
from mailbot.commands import GRAMMAR
from mailbot.conversation.turn import Turn
from mailbot.dialogue import converse
from mailbot.dialogue.holding import find_hold
from mailbot.domain import MAX_MESSAGE_BYTES, Letter, Problem, Proof, Request, Scope
from mailbot.outgoing import Outgoing
from mailbot.reading.message import Headers, parse_headers
from mailbot.reading.silence import silence
from mailbot.settings import Settings
from mailbot.store import Database, log, state
from mailbot.store.log import Event
from mailbot.store.queues import Arrival, Queued
from mailbot.trust import caps
from mailbot.trust.proof import prove
from mailbot.trust.tokens import Signer

Write = Callable[[], object]  # to be called inside a transaction


class Club:
    """What every exchange needs."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self.db = db
        self.settings = settings
        self.adviser = Adviser(db, settings)
        self.signer = Signer(state.get(db, "secret") or "")

    def turn(self, address: str, proof: Proof) -> Turn:
        return Turn(self.db, self.settings, self.adviser.current(), address, proof)


def handle(club: Club, mail: Queued[Arrival], raw: bytes) -> Write:
    """Work out the answer, and return the write that stores its effects. Raises caps.MustWait or caps.MustPark."""
    db, headers = club.db, parse_headers(raw)
    keep_silent = partial(partial, log.add, db, headers.sender, Event.SILENCED)
    proof = prove(headers, mail.details.door, club.settings, club.signer)
    # Some clients mark the mail from their Unsubscribe button as automatic. No robot's reply can hold that token.
    is_unsubscribing = proof.scope == Scope.STOP
    if not is_unsubscribing and (rule := silence(headers, mail.details.envelope_sender, club.settings.own_address)):
        return keep_silent(rule)

    turn = club.turn(headers.sender, proof)
    is_outsider = (club.settings.invite_only or is_unsubscribing) and not turn.member.id and find_hold(turn) is None
    if is_outsider and (is_unsubscribing or not club.settings.join_phrase):
        return keep_silent("not a member")
    letter = Letter(requests=[Request("stop")]) if is_unsubscribing else _read(turn, mail, raw, headers)
    if is_outsider and not _joins(turn, letter):
        return keep_silent("not a member")

    thread = (*headers.references, headers.message_id)[0]
    if not proof.trusted:
        if proof.scope is None:
            caps.check_unproven(db, headers.sender, is_member=bool(turn.member.id))
        elif not is_unsubscribing:
            caps.check_proven(db, headers.sender, thread)
    is_useful = converse(turn, letter, mail.queued_at, is_reply=headers.is_reply)
    if not is_useful and headers.is_reply and caps.is_looping(db, headers.sender):
        return keep_silent("keeps replying with nothing to say")

    event = Event.UNPROVEN if proof.scope is None else Event.ANSWERED if is_useful else Event.EMPTY
    outgoing = Outgoing(turn, club.signer)
    outgoing.reply(headers, mail.queued_at)
    return partial(outgoing.save, event, _summary(letter), thread)


def _read(turn: Turn, mail: Queued[Arrival], raw: bytes, headers: Headers) -> Letter:
    if mail.details.oversize:
        return Letter(problems=[Problem("your mail", f"it is larger than {MAX_MESSAGE_BYTES >> 20} MB")])
    return reading.read(raw, headers, turn.catalogue.titles, GRAMMAR)


def _joins(turn: Turn, letter: Letter) -> bool:
    """Admit a stranger to a closed club if their mail has the join phrase."""
    phrase = " ".join(turn.settings.join_phrase.casefold().split())
    if phrase not in " ".join(letter.own_text.casefold().split()):
        return False
    turn.account.member = turn.member._replace(invited=True)
    letter.problems = [problem for problem in letter.problems if phrase not in problem.text.casefold()]
    return True


def _summary(letter: Letter) -> str:
    """For the log, so with none of the sender's own words."""
    commands = ", ".join(dict.fromkeys(request.name for request in letter.requests)) or "none"
    return f"films: {len(letter.entries)}; problems: {len(letter.problems)}; commands: {commands}"
