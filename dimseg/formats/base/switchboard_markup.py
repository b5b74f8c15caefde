"""Switchboard's disfluency markup (Meteer et al. 1995), which DialogBank's tables also carry.

``{F uh }`` is a filler, ``[ reparandum + repair ]`` a repair, ``<laughter>`` a sound; ``/`` ends a
unit, ``(( ))`` is uncertain, ``# #`` overlapped, and ``*[[ ]]`` and ``<< >>`` are comments.
"""

import re
from collections.abc import Iterator
from typing import Literal

Kind = Literal["word", "sound", "{", "}", "[", "+", "]", "end"]

_COMMENT = re.compile(r"\*+\s*\[\[.*?(?:\]\]|$)|<<.*?>>|<\+.*?\+?>|\*.*$")
_PIECE = re.compile(r"\{[A-Z](?=\s)|-/|<[^<>]+>|[{}\[\]+/]|(?:(?!-/)[^\s{}\[\]+/<#()])+")


def split_markup(text: str) -> Iterator[tuple[Kind, str]]:
    """
    >>> parts = split_markup("{F Uh, } [ th-, + the ] ((end)). /")
    >>> [text for kind, text in parts if kind == "word"]
    ['Uh,', 'th-,', 'the', 'end', '.']
    """
    for piece in _PIECE.findall(_COMMENT.sub(" ", text)):
        if piece[0] in "{}[]+":
            yield piece[0], piece[1:]
        elif piece in ("/", "-/"):
            yield "end", piece
        elif piece.strip("-"):
            yield "sound" if piece[0] == "<" else "word", piece
