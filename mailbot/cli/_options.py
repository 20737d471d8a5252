"""Options that the subcommands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mailbot.settings import Settings, load


def with_settings(function: Callable[..., None]) -> Callable[..., None]:
    """Add --config and --db, and pass `settings` in place of them and of every option that is named as a setting."""

    @click.option(
        "--config",
        type=click.Path(path_type=Path),
        envvar="MAILBOT_CONFIG",
        help="The settings file. [default: mailbot.toml, if there is one]",
    )
    @click.option("--db", metavar="FILE", help="A SQLite file or a postgresql:// URL. [default: mailbot.db]")
    @functools.wraps(function)
    def wrapper(config: Path | None, **options: Any) -> None:
        flags = {name: options.pop(name) for name in Settings.__struct_fields__ if name in options}
        function(settings=load(config, flags), **options)

    return wrapper
