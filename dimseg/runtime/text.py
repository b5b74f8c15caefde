"""Turning a user's bytes into text."""

import os
from unicodedata import normalize

import chardet

# What editors and spreadsheets save: Unicode, and the Windows code pages.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii"),
    *(f"cp{page}" for page in (1252, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 874, 932, 949)),
    *("gb18030", "big5"),
)


def detect_encoding(data: bytes) -> str | None:
    """None for what is not text."""
    data = data.replace(b"\x15", b" ")  # CHAT marks times with this control character
    return chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """With accents composed, as macOS often leaves them apart. Empty for what is not text."""
    encoding = encoding or detect_encoding(data)
    return normalize("NFC", data.decode(encoding, "replace")) if encoding else ""


def decode_name(name: str) -> str:
    """A file's name as text that can be written, also where its bytes are not UTF-8."""
    return name if name.isascii() else decode_text(os.fsencode(name)) or ascii(name)[1:-1]
