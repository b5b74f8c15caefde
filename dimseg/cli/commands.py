"""The commands. Each is one call to the function of its name in :mod:`dimseg.api`."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from dimseg.cli.options import CASCADE, LEARNING, READING, RUNNING

REQUIRED = ...


class Argument(NamedTuple):
    name: str
    help: str
    many: bool = False
    required: bool = True


class Command(NamedTuple):
    """``changes`` gives, by option, the fields that differ from the usual for this command."""

    help: str
    arguments: tuple[Argument, ...]
    options: tuple[str, ...]
    changes: Mapping[str, Mapping[str, Any]] = MappingProxyType({})


SOURCES = (
    Argument("source", "Files, folders, a corpus's folder, or the word example.", many=True),
)
_REPORT = {
    "output": {"help": "A folder for a report, with tables and figures.", "metavar": "FOLDER"}
}
_MUST_WRITE = {"output": {"default": REQUIRED}}

COMMANDS = {
    "demo": Command("Run the main job on the built-in example.", (), ("seed", "jobs", "json")),
    "features": Command(
        "Write one row of features per segment, as CSV, Parquet or ARFF.",
        SOURCES,
        (
            *("output", "unit", "features", "without", "words", "contour", "pitch_range", "level"),
            *("links", "pause", "turn_pause", *READING, "jobs", "scheduler"),
        ),
        _MUST_WRITE | {"links": {"default": "latest"}},
    ),
    "compare": Command(
        "Compare per-dimension with uniform segmentation.",
        SOURCES,
        ("classifier", "history", "boundaries", *LEARNING, *READING, "output", *RUNNING),
        _REPORT,
    ),
    "evaluate": Command(
        "Score classifiers side by side.",
        SOURCES,
        (
            *("classifier", "test", "segmentation", "ablation", "history"),
            *(*LEARNING, *CASCADE, *READING, "output", *RUNNING),
        ),
        _REPORT
        | {
            "history": {
                "default": None,
                "help": "Earlier tags: reference, predicted (the cascade's default) or none.",
            },
            "classifier": {
                "help": "nb, ripper, ib1, linear, wittgenstein, cascade, system-a or system-b."
            },
        },
    ),
    "rules": Command(
        "Show the rules that RIPPER induces, with examples.",
        SOURCES,
        ("segmentation", "whole_tag", "examples", *LEARNING, *READING, "output", *RUNNING),
        _REPORT | {"segmentation": {"default": "per-dimension"}},
    ),
    "train": Command(
        "Train a model on your annotations.",
        SOURCES,
        (
            "output",
            "classifier",
            "encoder",
            "steps",
            *CASCADE,
            "features",
            "without",
            *READING,
            "seed",
            "jobs",
        ),
        {
            "output": {"default": REQUIRED, "help": "The model file to write."},
            "classifier": {
                "type": str,
                "help": "light (default), encoder, cascade, nb, ripper, ib1 or linear.",
            },
        },
    ),
    "tag": Command(
        "Find and label segments in each dimension.",
        SOURCES,
        (
            *("output", "format", "model", "keep_segments", "back_off", "why", "verbatim"),
            *("recogniser", "entities", *READING, "jobs"),
        ),
        _MUST_WRITE | {"scheme": {"help": "Convert the model's labels to this tag set."}},
    ),
    "score": Command(
        "Score one annotation against another.",
        (
            Argument("reference", "The reference annotation."),
            Argument("other", "A tagger's, or another annotator's."),
        ),
        (*READING, "json"),
    ),
    "view": Command(
        "Write a page with a lane per dimension.",
        (
            Argument("source", "The dialogue or dialogues."),
            Argument("other", "Another annotation to lay over it.", required=False),
        ),
        ("output", "sound", *READING, "jobs"),
        {"output": {"default": REQUIRED, "help": "The .html file to write."}},
    ),
    "schemes": Command(
        "List tag sets, show one, or relate two labels or tag sets.",
        (
            Argument(
                "name",
                "None, one or two, such as swda, iso:answer or mine.toml.",
                many=True,
                required=False,
            ),
        ),
        ("json",),
    ),
    "count": Command(
        "Count functions, with rates, by dialogue, speaker or role.",
        SOURCES,
        ("by", *READING, "output", "json"),
    ),
    "convert": Command(
        "Write another file format; with --scheme, another tag set.",
        SOURCES,
        ("output", "format", "closest", "learn_from", "method", *READING),
        _MUST_WRITE,
    ),
    "check": Command(
        "Say what the files hold and what is wrong with them.", SOURCES, ("draft", *READING, "json")
    ),
    "fetch": Command(
        "Download a public corpus.",
        (Argument("corpus", "ami, mrda or swda."),),
        ("output", "audio", "mix", "mirror"),
        {
            "output": {"help": "The folder; by default the corpus's name.", "metavar": "FOLDER"},
            "audio": {
                "help": "AMI meetings to get sound for, such as 'ES2002*'.",
                "metavar": "GLOB",
            },
        },
    ),
}
