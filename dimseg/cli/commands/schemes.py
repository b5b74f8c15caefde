"""The options of `dimseg schemes`."""

import click

from dimseg.cli.command import Command
from dimseg.cli.options import JSON

COMMAND = Command(
    "schemes",
    "List tag sets, show one, or relate two labels or tag sets.\n\n"
    "A NAME is like swda, iso:answer or mine.toml.",
    [click.Argument(["name"], nargs=-1), JSON],
)
