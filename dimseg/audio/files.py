"""Finding audio files, and making them readable for soundfile."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from dimseg.errors import InputError
from dimseg.runtime.cache import Entry, file_stamp

_DIRECT = (".wav", ".flac", ".sph", ".aiff", ".aif", ".ogg", ".opus", ".mp3")
_THROUGH_FFMPEG = (".m4a", ".mp4", ".mov", ".aac", ".webm", ".mkv")
AUDIO_SUFFIXES = _DIRECT + _THROUGH_FFMPEG
"""In order of preference, where a recording is there in several forms."""


def audio_named(folder: Path, *stems: str) -> Path | None:
    """The audio file in ``folder`` with the first of these names that has one."""
    for stem in stems:
        for suffix in AUDIO_SUFFIXES:
            for spelling in (suffix, suffix.upper()):
                path = folder / f"{stem}{spelling}"
                if len(stem) < 200 and path.is_file():
                    return path
    return None


def decodable(path: Path) -> Path:
    """The file itself, or a cached WAV of its first audio track if it needs ffmpeg."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such audio file. Check the path.")
    if path.suffix.lower() not in _THROUGH_FFMPEG:
        return path
    decoded = Entry("decoded", file_stamp(path)).path.with_suffix(".wav")
    if decoded.is_file():
        return decoded
    if not shutil.which("ffmpeg"):
        raise InputError(
            f"{path}: {path.suffix} audio needs ffmpeg. Install it, or save the sound as WAV."
        )
    decoded.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=decoded.parent) as scratch:
        draft = Path(scratch, decoded.name)
        # Only these containers: a playlist under a video's name would make ffmpeg open other files.
        command = ["ffmpeg", "-nostdin", "-v", "error", "-format_whitelist", "mov,matroska,aac"]
        command += ["-i", f"file:{path.resolve()}", "-map", "0:a:0", "-rf64", "auto", str(draft)]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise InputError(f"{path}: ffmpeg finds no audio track in it. Check that it plays.")
        draft.replace(decoded)
    return decoded
