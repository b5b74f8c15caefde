"""Finding audio files."""

import os
from pathlib import Path
from unicodedata import normalize

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".sph", ".aiff", ".aif", ".ogg", ".opus", ".mp3"),
    *(".m4a", ".mp4", ".mov", ".aac", ".webm", ".mkv"),
)
"""In order of preference, where a recording is there in several forms."""


def audio_named(folder: Path, *stems: str) -> Path | None:
    """The audio file in ``folder`` with the first of these names that has one.

    macOS stores a letter and its accent apart, so a name is tried in both forms.
    """
    for stem in stems:
        for form in dict.fromkeys([stem, normalize("NFC", stem), normalize("NFD", stem)]):
            for suffix in AUDIO_SUFFIXES:
                for spelling in (suffix, suffix.upper()):
                    # Path.is_file raises on a name that is too long.
                    if os.path.isfile(path := os.path.join(folder, form + spelling)):  # noqa: PTH113, PTH118
                        return Path(path)
    return None
