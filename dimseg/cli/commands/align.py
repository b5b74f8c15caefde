"""The options of `dimseg align`."""

from dimseg.cli.command import Command
from dimseg.cli.options import (
    FORMAT,
    JOBS,
    OVERWRITE,
    READING,
    SCHEDULER,
    SOURCES,
    option,
    output_file,
)

COMMAND = Command(
    "align",
    "Measure in the sound when each word was said.",
    [
        SOURCES,
        output_file(required=True),
        FORMAT,
        OVERWRITE,
        option(
            "--speaker-count",
            "N",
            "Tell N voices apart, where the transcript names nobody.",
            type=int,
        ),
    ],
    {"Reading": READING, "Running": [JOBS, SCHEDULER]},
)
