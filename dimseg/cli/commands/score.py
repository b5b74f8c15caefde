"""The options of `dimseg score`."""

from pathlib import Path

import click

from dimseg.cli.command import Command
from dimseg.cli.options import JSON, OVERWRITE, READING, flag, option, output_file

COMMAND = Command(
    "score",
    "Measure agreement between annotators, or a tagger's errors.\n\n"
    "Give each annotation, the reference first; or one source that names its annotators.",
    [
        click.Argument(["annotation"], nargs=-1, required=True),
        output_file("A folder for a report, or a table for the disagreements."),
        option("--majority", "FILE", "Write the majority annotation, ties marked.", type=Path),
        OVERWRITE,
        flag("--hierarchy", "Also give credit for labels that are close in the scheme."),
        option("--predicted", "COLUMN", "The labels to score, in a table of predictions."),
        JSON,
    ],
    {"Reading": READING},
)
