"""`mailbot status`: the club at a glance."""

import time

import click

from mailbot.cli._club import existing_club, when
from mailbot.cli._options import with_settings
from mailbot.domain import DAY
from mailbot.settings import Settings


@click.command()
@with_settings
def command(settings: Settings) -> None:
    """Show the members, the data, the model and the queues."""
    from mailbot.store import datasets, films, log, members, models, opinions, schema
    from mailbot.store.queues import inbox, outbox

    with existing_club(settings) as db, db.snapshot():
        roster = members.changed_since(db, 0)
        flagged = sum(bool(member.flagged) for member in roster)
        notes = models.notes(db)
        rated = [one for one in datasets.installed(db) if one.ratings]
        today = log.totals(db, time.time() - DAY)
        lines = {
            "Database": f"{db.name} (schema {schema.VERSION})",
            "Members": f"{len(roster):,}, with {sum(opinions.rating_counts(db).values()):,} ratings"
            + (f"; {flagged} flagged, see `mailbot audit`" if flagged else ""),
            "Films": f"{films.count(db):,}",
            "Public data": "; ".join(
                f"{one.label} ({one.viewers:,} viewers, {one.ratings:,} ratings)" for one in rated
            ),
            "Model": f"{notes.predictor}, fitted {when(notes.fitted_at)} in {notes.seconds:.1f} s" if notes else "",
            "Last 24 hours": ", ".join(f"{count:,} {event}" for event, count in today.items() if count),
        }
        for queue in (inbox, outbox):
            depth = queue.depth(db)
            since = f" (since {when(depth.oldest)})" if depth.oldest else ""
            lines[queue.table.capitalize()] = f"{depth.waiting:,} waiting{since}, {depth.parked:,} parked"
    for name, text in lines.items():
        click.echo(f"{name + ':':15}{text or 'none'}")
