"""What is needed to repeat a run: its command, seed, versions and the checksums of its input."""

import hashlib
import platform
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dimseg import __version__
from dimseg.dialogue import Dialogue

_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "praat-parselmouth", "soundfile")


def describe_run(
    command: str,
    sources: Sequence[Any],
    options: Mapping[str, Any],
    files: Collection[Path],
    dialogues: Sequence[Dialogue],
) -> dict[str, Any]:
    """``options`` are those of the call; empty ones are left out."""
    words = [
        "dimseg",
        command,
        *map(str, sources),
        *(word for item in options.items() for word in _flags(*item)),
    ]
    return {
        "command": shlex.join(words),
        "seed": options.get("seed"),
        "versions": {
            "dimseg": __version__,
            "python": platform.python_version(),
            **{name: version(name) for name in _PACKAGES},
        },
        "files": {str(path): _file_digest(path) for path in sorted(files) if path.is_file()},
        "dialogues": {dialogue.id: _dialogue_digest(dialogue) for dialogue in dialogues},
    }


def _flags(name: str, value: Any) -> Iterator[str]:
    flag = name.replace("_", "-")
    if value is None:
        return
    if isinstance(value, bool):
        yield f"--{flag}" if value else f"--no-{flag}"
    elif name == "pitch_range":
        yield from (f"--{flag}", *map(str, value))
    else:
        for each in value if isinstance(value, list | tuple) else [value]:
            yield from (f"--{flag}", getattr(each, "__name__", str(each)))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def _dialogue_digest(dialogue: Dialogue) -> str:
    """Of its words and segments as they were read, which also covers a corpus of many files."""
    words = dialogue.words
    content = (
        words.text,
        words.speaker,
        words.start.tolist(),
        words.end.tolist(),
        [(s.dimension, s.function, s.words) for s in dialogue.segments],
    )
    return "sha256:" + hashlib.sha256(repr(content).encode()).hexdigest()
