"""`mailbot restore`: put a backup, or any SQLite club, into the database."""

from pathlib import Path

import click

from mailbot.cli._options import with_settings
from mailbot.settings import Settings


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite a club that has members or mail.")
@with_settings
def command(settings: Settings, file: Path, replace: bool) -> None:
    """Load a backup, or copy a SQLite club into PostgreSQL.

    Stop the servers first. FILE is not changed.
    """
    from mailbot.store import connect, copying

    with connect(settings.db) as db:
        copying.restore(file, db, replace=replace)
    click.echo(f"Restored {file} into {db.name}.")
