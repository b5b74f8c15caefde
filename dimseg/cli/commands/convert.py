"""The options of `dimseg convert`."""

from dimseg.cli.command import Command
from dimseg.cli.options import FORMAT, OVERWRITE, READING, SOURCES, flag, option, output_file

COMMAND = Command(
    "convert",
    "Write another file format; with --scheme, another tag set.",
    [SOURCES, output_file(required=True), FORMAT, OVERWRITE],
    {
        "Converting labels": [
            flag("--closest", "Take the closest label in place of a more general one."),
            option("--learn-from", "ONE OTHER", "The same dialogues in both schemes.", nargs=2),
            option(
                "--method", "KIND", "How to learn a conversion: context (default), nb or direct."
            ),
        ],
        "Reading": READING,
    },
)
