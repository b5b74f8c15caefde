"""Finding audio files."""

import time
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".sph", ".aiff", ".aif", ".ogg", ".opus", ".mp3"),
    *(".m4a", ".mp4", ".mov", ".aac", ".webm", ".mkv"),
)
"""In order of preference, where a recording is there in several forms."""

_CLOCK_TICK_SECONDS = 2  # of the coarsest file systems


def audio_named(folder: Path, *stems: str) -> Path | None:
    """The audio file in ``folder`` with the first of these names that has one.

    Letter case may differ, and so may Unicode form: macOS stores a letter and its accent apart.
    """
    try:
        changed = folder.stat().st_mtime
        # A folder that has only just changed may change again and keep its time.
        is_settled = abs(time.time() - changed) > _CLOCK_TICK_SECONDS
        recordings = _recordings(folder.absolute(), changed if is_settled else time.time_ns())
    except (OSError, ValueError):
        return None
    for stem in stems:
        names = recordings.get(_comparable(stem), ())
        for name in sorted(names, key=lambda name: not name.startswith(stem)):
            if (folder / name).is_file():
                return folder / name
    return None


@lru_cache(maxsize=16)
def _recordings(folder: Path, changed: float) -> dict[str, list[str]]:
    """The names of the folder's audio files by their stems, the preferred form first."""
    sounds = (path for path in folder.iterdir() if path.suffix.lower() in AUDIO_SUFFIXES)
    recordings: dict[str, list[str]] = {}
    for path in sorted(sounds, key=lambda path: (AUDIO_SUFFIXES.index(path.suffix.lower()), path)):
        recordings.setdefault(_comparable(path.stem), []).append(path.name)
    return recordings


def _comparable(name: str) -> str:
    return normalize("NFC", name).casefold()
