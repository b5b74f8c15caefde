"""The options of `dimseg convert`."""

import click

from dimseg.cli.command import Command
from dimseg.cli.options import FORMAT, OVERWRITE, READING, SOURCES, option, output_file

COMMAND = Command(
    "convert",
    "Write another file format; with --scheme, another tag set.",
    [SOURCES, output_file(required=True), FORMAT, OVERWRITE],
    {
        "Converting labels": [
            click.Option(
                ["--closest/--no-closest"],
                default=None,
                help="Guess a label that annotators use in place of a general one. "
                "The default towards a flat scheme.",
            ),
            option("--learn-from", "ONE OTHER", "The same dialogues in both schemes.", nargs=2),
            option(
                "--method", "KIND", "How to learn a conversion: context (default), nb or direct."
            ),
        ],
        "Reading": READING,
    },
)
