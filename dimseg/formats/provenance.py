"""Telling dimseg's own output by its layout, which outlasts corrections and renaming."""

import re
from pathlib import Path

_OPENING_BYTES = 1 << 16
_OWN_LAYOUT = {
    ".json": rb'\A\s*\{\s*"format":\s*"dimseg-dialogues"',
    ".eaf": rb'NAME="dimseg\.speakers"',
    ".diaml": rb"<particDescr [^>]*\bn=",
    ".textgrid": rb'\A[^"]*(?:"[^"]*"[^"]*){3}"[^"]* - words(?: \(\w+\))?"',
    ".csv": rb"\A\W*(?:dialogue\W+speaker\W+(?:start\W+end\W+word\W+kind|dimension\W+function\W+"
    rb"start\W+end\W+words\W+text\W+id)|Markables[^\n]*Word numbers)",
}


def was_written_by_dimseg(path: Path) -> bool:
    """An aligner's TextGrid passes too, since it names its first tier as dimseg does."""
    if not (layout := _OWN_LAYOUT.get(path.suffix.lower())) or not path.is_file():
        return False
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES).replace(b"\0", b"")  # Praat saves as UTF-16
    return re.search(layout, opening) is not None
