"""The `mailbot` command. Each public module here defines one subcommand, as `command`.

Subcommands import the rest of mailbot inside their functions, so that `--help` does not wait for numpy.
"""

import os
import pkgutil
from importlib import import_module
from typing import Any

import click

from mailbot.domain import MailbotError


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as a pipe into `head` expects
        except (MailbotError, OSError) as error:
            raise click.ClickException(" ".join(str(error).split())) from None


@click.group(cls=_Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="movie-mailbot")
def main() -> None:
    """A film recommender that you talk to by email."""
    # Our matrices are small: BLAS threads cost more to wake than they save, and they starve the mail threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
