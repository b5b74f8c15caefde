"""Opening a recording so that all of its sound is read, at the times at which it plays.

libsndfile reads most files directly. What it cannot open, or would stop reading before the end,
ffmpeg decodes once to a WAV file in the cache.
"""

import os
import re
import shutil
import subprocess
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import soundfile

from dimseg.errors import InputError, warn
from dimseg.runtime.cache import Entry, cache_folder, cached_file, file_stamp

# Only these containers: a playlist under a recording's name would make ffmpeg open other files.
_CONTAINERS = "mov,matroska,aac,mp3,wav,w64,flac,ogg,aiff,nistsphere,caf,au,asf,amr,avi"
_HEAD_BYTES = 1 << 16
_MP3_TAG_BYTES, _MP3_FRAME_SAMPLES = 4096, 1152
_XING_BYTE_COUNT = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)
_SPHERE_LENGTH = re.compile(rb"sample_count -i (\d+)")
_DATA_SIZE_IN_LOG = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")
_UNKNOWN_SIZE = 0x7FFF0000  # a recorder that writes to a stream states this size or more
_decoded_copies: dict[object, Path] = {}


class _Inspection(NamedTuple):
    """Whether libsndfile reads all the sound and knows its length, and the file ends early."""

    reads_all: bool
    knows_length: bool = True
    cut_short: bool = False


def open_sound(path: Path) -> soundfile.SoundFile:
    """Open a recording's first audio track, with a warning if some of it is missing."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such audio file. Check the path.")
    inspection = _inspect(path, file_stamp(path))
    damaged = inspection.cut_short
    if inspection.reads_all and (inspection.knows_length or not shutil.which("ffmpeg")):
        sound = _open(path)
    else:
        sound = _open(_decoded_copy(path))
        damaged |= Entry("damaged", file_stamp(path)).load() is not None
    if damaged:
        warn(f"{path}: is cut short or damaged, so some of its sound is missing. Copy it again.")
    return sound


def _decoded_copy(path: Path) -> Path:
    """Remembered, since the cache reads the whole copy to check it."""
    key = (cache_folder(), file_stamp(path))
    if key not in _decoded_copies or not _decoded_copies[key].is_file():
        _decoded_copies[key] = cached_file("decoded", key[1], ".wav", partial(_decode, path))
    return _decoded_copies[key]


def _open(path: Path) -> soundfile.SoundFile:
    # soundfile cannot encode a name that is not UTF-8, and on Windows it needs a string.
    return soundfile.SoundFile(os.fsencode(path) if os.name == "posix" else path)


@lru_cache(maxsize=1024)
def _inspect(path: Path, stamp: object) -> _Inspection:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            file.seek(0)
            with soundfile.SoundFile(file) as sound:
                if not sound.frames:  # a recorder that crashed leaves a size of 0 in the header
                    return _Inspection(reads_all=len(head) < 1024)
                sound.seek(sound.frames - 1)  # raises in a FLAC that is shorter than it says
                if sound.format == "MP3":
                    return _inspect_mp3(file, head, sound.frames)
                chained = sound.format == "OGG" and _ends_in_another_stream(file, head)
                return _Inspection(not chained, cut_short=_states_more(sound, head))
    except soundfile.LibsndfileError:
        return _Inspection(reads_all=False)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error


def _inspect_mp3(file: BinaryIO, head: bytes, length: int) -> _Inspection:
    """Without a Xing header libsndfile guesses the length from the first frame, and stops there.

    ``file`` stands where the decoder left it, a few frames before that supposed end.
    """
    reached, size = file.tell(), file.seek(0, os.SEEK_END)
    tag_size = sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1]))
    start = file.seek(10 + tag_size if head.startswith(b"ID3") else 0)
    if xing := _XING_BYTE_COUNT.search(file.read(_MP3_TAG_BYTES)):
        surplus = size - start - int.from_bytes(xing[1])
        if surplus <= _MP3_TAG_BYTES:
            cut_short = surplus < -_MP3_TAG_BYTES / 4
            return _Inspection(True, knows_length=not cut_short, cut_short=cut_short)
    last_frames = 10 * _MP3_FRAME_SAMPLES * (size - start) / length
    return _Inspection(size - reached <= last_frames, knows_length=reached < size)


def _ends_in_another_stream(file: BinaryIO, head: bytes) -> bool:
    """libsndfile reads only the first of several Ogg streams. Each has its own serial number."""
    file.seek(max(file.seek(0, os.SEEK_END) - _HEAD_BYTES, 0))
    serials = re.findall(rb"OggS\0.{9}(.{4})", file.read(), re.DOTALL)
    return bool(serials) and serials[-1] != head[14:18]


def _states_more(sound: soundfile.SoundFile, head: bytes) -> bool:
    """Whether the file promises sound that it lacks. libsndfile says so only in its log."""
    if sound.format == "NIST":
        stated = _SPHERE_LENGTH.search(head[:1024])
        return stated is not None and int(stated[1]) > sound.frames * sound.channels
    sizes = _DATA_SIZE_IN_LOG.search(sound.extra_info)
    return "lacks an end-of-stream bit" in sound.extra_info or (
        sizes is not None and int(sizes[2]) + 1024 < int(sizes[1]) < _UNKNOWN_SIZE
    )


def _decode(path: Path, draft: Path) -> None:
    if not shutil.which("ffmpeg"):
        raise InputError(
            f"{path}: reading all of this recording needs ffmpeg. Install it, or check that the "
            "file plays and save its sound as WAV."
        )
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    # An MP4 plays from time 0, unless it is a fragment of a stream; others, from their first track.
    plays_from_zero = head[4:8] == b"ftyp" and b"mvex" not in head
    command = ["ffmpeg", "-nostdin", "-y", "-v", "error", "-format_whitelist", _CONTAINERS]
    command += ["-copyts"] * plays_from_zero + ["-i", f"file:{path.resolve()}", "-map", "0:a:0"]
    # Silence fills a late start and any gap, so that the sound keeps its place in time.
    command += ["-af", "aresample=async=1:first_pts=0"]
    command += ["-f", "wav", "-rf64", "auto", f"file:{draft}"]
    finished = subprocess.run(command, capture_output=True, check=False)
    if finished.returncode:
        raise InputError(
            f"{path}: is damaged, or holds no sound. Check that it plays, and save it as WAV."
        )
    if finished.stderr:  # noted beside the decoded sound, so that later runs warn too
        Entry("damaged", file_stamp(path)).store({})
