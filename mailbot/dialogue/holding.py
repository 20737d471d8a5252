"""Changes that wait for a reply: letting them go ahead or dropping them, and holding new ones back."""

import re
from dataclasses import dataclass, field

import msgspec

from mailbot.conversation.records import Hold
from mailbot.conversation.turn import Turn
from mailbot.domain import Entry, Letter, Request, Scope
from mailbot.replies import Section
from mailbot.store import holds

# Any reply confirms a newcomer, so a protest has to be recognised however it is put.
_PROTEST = re.compile(
    r"\b(?:was ?n.?t|is ?n.?t|not) (?:from )?(?:me|mine|my (?:mail|e-?mail|ratings?))\b"
    r"|\b(?:did ?n.?t|did not|never|have ?n.?t|have not) (?:sen[dt]|writ\w+|wrote|ask|sign|request|mail)"
    r"|\bwho (?:is this|are you)\b|\bwhat is this\b|\bwrong (?:person|address)\b|\bleave me alone\b"
    r"|\b(?:remove me|stop (?:e-?)?mailing|stop sending)\b",
    re.IGNORECASE,
)


@dataclass
class Waiting:
    entries: list[Entry] = field(default_factory=list)  # these two may now go ahead
    requests: list[Request] = field(default_factory=list)
    to_repeat: list[Hold] = field(default_factory=list)  # these are shown once more, in this answer
    was_settled: bool = False
    ends_turn: bool = False


def find_hold(turn: Turn) -> Hold | None:
    """What waits for a reply to the answer that this mail replies to."""
    body = None if turn.proof.answer is None else holds.get(turn.db, turn.member.address, turn.proof.answer)
    return None if body is None else msgspec.json.decode(body, type=Hold)


def settle(turn: Turn, letter: Letter) -> Waiting:
    account, waiting = turn.account, Waiting()
    is_newcomer = not account.stored.confirmed
    names = {request.name for request in letter.requests}
    hold = find_hold(turn)
    others = _other_holds(turn) if is_newcomer or turn.proof.scope is None else []
    # What an unproven mail was shown counts for the next unproven one, and for the member once they reply to it.
    for shown in others[-1:] if turn.proof.scope is None else [hold]:
        if shown is not None and shown.memo and shown.memo.at > account.memo.at:
            account.memo = shown.memo

    protests = "no" in names or bool(_PROTEST.search(letter.own_text)) or (is_newcomer and "stop" in names)
    agrees = "yes" in names and turn.may_change
    if hold is not None and turn.proof.answer is not None:
        if protests and (hold or is_newcomer) and ("no" in names or "yes" in names or not letter.entries):
            turn.used_holds.append(turn.proof.answer)
            turn.say("declined", is_newcomer=is_newcomer)
            turn.saves_account = False
            return Waiting(ends_turn=True)
        if agrees or (is_newcomer and not hold.needs_yes and not protests) or not hold:
            turn.used_holds.append(turn.proof.answer)
            waiting = Waiting(hold.entries, [one for one in hold.requests if agrees or not one.step], was_settled=True)
            turn.hold.requests += [request for request in hold.requests if request not in waiting.requests]
        elif any(request.step for request in hold.requests):
            turn.say("unconfirmed")  # a grave step is not carried into another mail, where a yes could mean less
        elif not hold.repeated:
            waiting.to_repeat.append(hold)
        turn.has_open_hold = not turn.used_holds
        if hold.invited:
            account.member = account.member._replace(invited=True)
    if names & {"yes", "no"} and not hold and not (is_newcomer and turn.saves_account):
        turn.say("nothing_waits")

    if turn.settings.invite_only and not account.stored.id and not account.member.invited:
        # Only a member's new address gets this far, and it may do nothing but confirm the move.
        turn.saves_account, waiting.ends_turn = False, not waiting.requests
    elif turn.proof.scope is not None:
        account.member = account.member._replace(confirmed=True, vouched=account.member.vouched or turn.proof.trusted)
        # Their other unproven mails may have been forged, so those need a yes of their own.
        waiting.to_repeat += [other for other in others if other and not other.repeated]
    return waiting


def hold_back(turn: Turn, entries: list[Entry], waiting: Waiting) -> None:
    """Put what this turn may not store into its hold, and say so at the top of the answer."""
    hold, account = turn.hold, turn.account
    earlier = [entry for other in waiting.to_repeat for entry in other.entries]
    hold.requests += [request for other in waiting.to_repeat for request in other.requests if not request.step]
    hold.requests = list(dict.fromkeys(hold.requests))
    hold.entries, hold.repeated = earlier, bool(waiting.to_repeat)
    is_unproven = not turn.proof.allows(Scope.RATE)
    if is_unproven:
        hold.entries, hold.memo = earlier + entries, account.memo
        hold.invited = account.member.invited and not account.stored.invited
        hold.needs_yes = account.stored.confirmed
    if hold:
        facts = {"requests": hold.requests, "earlier": earlier, "has_entries": is_unproven and bool(entries)}
        needs_yes = hold.needs_yes or any(request.step for request in hold.requests)
        turn.sections.insert(0, Section("confirm" if needs_yes else "newcomer", facts))


def _other_holds(turn: Turn) -> list[Hold]:
    bodies = holds.from_own_mail(turn.db, turn.member.address)
    return [msgspec.json.decode(body, type=Hold) for answer, body in bodies.items() if answer != turn.proof.answer]
