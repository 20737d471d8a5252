"""`mailbot audit`: review the profiles that look fake."""

import click

from mailbot.cli._club import existing_club, find_member, print_table, when
from mailbot.cli._options import with_settings
from mailbot.settings import Settings


@click.command()
@click.option("--clear", "cleared", metavar="MEMBER", multiple=True, help="Count this member again, for good.")
@click.option("--check", is_flag=True, help="Look now, with a refit. A running server does so by itself.")
@with_settings
def command(settings: Settings, cleared: tuple[str, ...], check: bool) -> None:
    """Review profiles that look fake.

    They still get advice, but influence nobody until they are cleared. `mailbot members remove` erases one.
    """
    from mailbot.store import members, opinions, state

    with existing_club(settings) as db:
        if cleared:
            with db.transaction():
                state.demand_refit(db)
                for who in cleared:
                    members.save(db, find_member(db, who)._replace(flagged="", vouched=True))
            click.echo(f"Cleared {', '.join(cleared)}.")
        if check:
            from mailbot.advice.snapshot import refit

            refit(db, settings)
        counts = opinions.rating_counts(db)
        rows = [
            (member.handle, member.address, counts.get(member.id, 0), when(member.joined_at), member.flagged)
            for member in members.changed_since(db, 0)
            if member.flagged
        ]
    print_table(("MEMBER", "ADDRESS", "RATINGS", "JOINED", "WHY"), rows, "No profile is flagged.")
