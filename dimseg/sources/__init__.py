"""Paths in, dialogues out, and what a script needs to add a format of its own."""

from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult, SetAside
from dimseg.formats.base.source_file import SourceFile
from dimseg.sources.readers import register_reader

__all__ = [
    "DialogueBuilder",
    "ReadRequest",
    "ReadResult",
    "SetAside",
    "SourceFile",
    "register_reader",
]
