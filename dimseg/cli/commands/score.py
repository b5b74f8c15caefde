"""The options of `dimseg score`."""

import click

from dimseg.cli.command import Command
from dimseg.cli.options import JSON, READING

COMMAND = Command(
    "score",
    "Score one annotation against another.",
    [click.Argument(["reference"]), click.Argument(["other"]), JSON],
    {"Reading": READING},
)
