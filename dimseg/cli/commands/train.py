"""The options of `dimseg train`."""

from dimseg.cli.command import Command
from dimseg.cli.options import (
    CASCADE,
    FEATURES,
    JOBS,
    READING,
    SEED,
    SOURCES,
    WITHOUT,
    option,
    output_file,
)
from dimseg.cli.running import say

COMMAND = Command(
    "train",
    "Train a model on your annotations.",
    [
        SOURCES,
        output_file("The model file to write.", required=True),
        option(
            "--classifier", "NAME", "light (default), encoder, cascade, nb, ripper, ib1 or linear."
        ),
        FEATURES,
        WITHOUT,
    ],
    {
        "The encoder": [
            option(
                "--encoder", "NAME", "Fine-tune this: shipped, a model, a hub name or a folder."
            ),
            option("--steps", "N", "The encoder's training steps.", type=int),
        ],
        "The cascade": CASCADE,
        "Reading": READING,
        "Running": [SEED, JOBS],
    },
    present=lambda model, output: say(f"Wrote {output}: a {repr(model).strip('<>')}."),
)
