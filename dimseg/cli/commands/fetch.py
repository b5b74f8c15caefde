"""The options of `dimseg fetch`."""

import click

from dimseg.cli.command import Command
from dimseg.cli.options import flag, option, output_folder

COMMAND = Command(
    "fetch",
    "Download a public corpus: ami, mrda or swda.",
    [
        click.Argument(["corpus"]),
        output_folder("The folder; by default the corpus's name."),
        option(
            "--audio", "GLOB", "AMI meetings to get sound for, such as 'ES2002*'.", multiple=True
        ),
        flag("--mix", "Fetch the mix of all headsets in place of each one."),
        option("--mirror", "URL", "A server with the official hosts' paths."),
    ],
)
