"""The options of `dimseg train`."""

from dimseg.cli.command import Command
from dimseg.cli.options import JOBS, READING, SEED, SOURCES, option, output_file
from dimseg.cli.running import say
from dimseg.cli.tagger_options import tagger_options
from dimseg.tagging.cascade.settings import CascadeSettings
from dimseg.tagging.sequence.settings import EncoderSettings, LightSettings

COMMAND = Command(
    "train",
    "Train a model on your annotations.",
    [
        SOURCES,
        output_file("The model file to write.", required=True),
        option(
            "--classifier", "NAME", "light (default), encoder, cascade, nb, ripper, ib1 or linear."
        ),
        *tagger_options(LightSettings),
    ],
    {
        "The encoder": tagger_options(EncoderSettings),
        "The cascade, nb, ripper, ib1 and linear": tagger_options(
            CascadeSettings, skip=["without"]
        ),
        "Reading": READING,
        "Running": [SEED, JOBS],
    },
    present=lambda model, output: say(f"Wrote {output}: a {repr(model).strip('<>')}."),
)
