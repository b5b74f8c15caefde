"""The options of `dimseg demo`."""

from dimseg.cli.command import Command
from dimseg.cli.options import JOBS, JSON, SEED

COMMAND = Command("demo", "Run the main job on the built-in example.", [SEED, JOBS, JSON])
