"""Recordings that libsndfile alone would cut, shift or refuse."""

import os
import shutil
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
import soundfile

from dimseg.audio.channel import Channel
from dimseg.audio.files import audio_named
from dimseg.errors import DimsegWarning, InputError

RATE = 16_000
pytestmark = pytest.mark.filterwarnings("error::dimseg.errors.DimsegWarning")


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Eight seconds: noise in the first, which costs an MP3 most bits, and a tone in the seventh."""
    monkeypatch.setenv("DIMSEG_CACHE", str(tmp_path / "cache"))
    sound = np.random.default_rng(0).uniform(-0.2, 0.2, 8 * RATE)
    sound[RATE:] *= 0.02
    sound[6 * RATE : 7 * RATE] = 0.8 * np.sin(np.arange(RATE) * 0.1)
    soundfile.write(tmp_path / "source.wav", sound, RATE)
    return tmp_path / "source.wav"


@pytest.fixture
def encode(source):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")

    def run(name, *after, before=()):
        path = source.with_name(name)
        subprocess.run(["ffmpeg", "-v", "error", *before, "-i", source, *after, path], check=True)
        return path

    return run


def duration_and_tone(path):
    with Channel(path) as channel:
        loud = np.abs(np.concatenate(list(channel.blocks()))) > 0.6
        return channel.duration, loud.argmax() / channel.native_rate


def halved(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("variable.mp3", ["-q:a", "4", "-write_xing", "0"]),
        ("constant.mp3", ["-b:a", "64k", "-write_xing", "0"]),
        ("m4a.wav", ["-c:a", "aac", "-f", "mp4"]),
        ("unknown length.flac", ["-seekable", "0"]),
        ("unknown length.wav", ["-seekable", "0"]),
    ],
)
def test_all_of_the_sound_is_read(encode, name, options):
    assert duration_and_tone(encode(name, *options)) == pytest.approx((8, 6), abs=0.15)


@pytest.mark.parametrize("video", [["-f", "lavfi", "-i", "color=s=16x16:r=1:d=10"], []])
def test_sound_that_starts_late_keeps_its_time(encode, video):
    path = encode("late.mp4", "-c:v", "mpeg4", before=[*video, "-itsoffset", "2"])
    assert duration_and_tone(path)[1] == pytest.approx(8, abs=0.01)


def test_a_header_that_a_crashed_recorder_left_empty(encode, source):
    data = source.read_bytes()
    size = data.index(b"data") + 4
    source.write_bytes(data[:size] + bytes(4) + data[size + 4 :])
    assert duration_and_tone(source) == pytest.approx((8, 6), abs=0.01)


@pytest.mark.parametrize("name", ["x.wav", "x.aiff", "x.flac", "x.ogg", "x.mp3", "x.webm", "x.m4a"])
def test_a_truncated_file_gives_what_it_has_with_a_warning_every_time(encode, name):
    path = halved(encode(name, *["-movflags", "faststart"] * (name == "x.m4a")))
    for _ in range(2):
        with pytest.warns(DimsegWarning, match=f"{name}: is cut short"):
            assert 1 < duration_and_tone(path)[0] < 6


def test_a_truncated_sphere_file(source):
    soundfile.write(path := source.with_suffix(".sph"), np.zeros((RATE, 2)), RATE, format="NIST")
    assert duration_and_tone(path)[0] == 1
    with pytest.warns(DimsegWarning, match="cut short"):
        duration_and_tone(halved(path))


def shorten(samples):
    """Mono 16-bit samples in blocks of 256, each coded without prediction (Robinson 1994)."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + format(value % (1 << bits), f"0{bits}b")

    header = "".join(rice(9, 2) + rice(value, 9) for value in (5, 1, 256, 0, 0, 0))
    blocks = (
        rice(0, 2) + rice(13, 3) + "".join(rice(2 * s if s >= 0 else -2 * s - 1, 14) for s in block)
        for block in samples.reshape(-1, 256).tolist()
    )
    bits = header + "".join(blocks) + rice(4, 2)
    bits += "0" * (-len(bits) % 32)
    return b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8)


def test_sphere_compressed_with_shorten(encode, source):
    samples = soundfile.read(source, dtype="int16")[0][: 20 * 256]
    fields = (
        f"NIST_1A\n   1024\nsample_count -i {len(samples)}\nsample_rate -i {RATE}\nchannel_count -i 1\n"
        "sample_n_bytes -i 2\nsample_byte_format -s2 01\nsample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    )
    (path := source.with_suffix(".sph")).write_bytes(fields.ljust(1024).encode() + shorten(samples))
    with Channel(path) as channel:
        assert np.array_equal(next(channel.blocks()) * 32768, samples)


@pytest.mark.parametrize("name", ["x.mp3", "x.wav", "x.m4a"])
def test_a_broken_file_is_called_damaged(encode, write, name):
    with pytest.raises(InputError, match=f"{name}: is damaged, or holds no sound"):
        Channel(write(name, b"not sound " * 500))


def test_without_ffmpeg_a_file_is_read_in_full_or_refused(encode, monkeypatch):
    constant = encode("constant.mp3", "-b:a", "64k", "-write_xing", "0")
    variable, usual = (
        encode("variable.mp3", "-q:a", "4", "-write_xing", "0"),
        encode("x.mp3", "-q:a", "4"),
    )
    monkeypatch.setenv("PATH", "")
    for path in (constant, usual):
        assert duration_and_tone(path) == pytest.approx((8, 6), abs=0.15)
    with pytest.raises(InputError, match=r"variable\.mp3: .* needs ffmpeg"):
        Channel(variable)


def test_decoding_needs_no_writable_cache(encode, source, monkeypatch):
    monkeypatch.setenv("DIMSEG_CACHE", str(source / "under a file"))
    assert duration_and_tone(encode("x.m4a")) == pytest.approx((8, 6), abs=0.07)


def test_a_name_is_found_in_either_unicode_form(write, tmp_path):
    path = write(unicodedata.normalize("NFD", "café.wav"), b"")
    assert audio_named(tmp_path, "café").samefile(path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8(source):
    path = source.rename(source.with_name(os.fsdecode(b"caf\xe9.wav")))
    assert duration_and_tone(path)[0] == 8
