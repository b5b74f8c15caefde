"""Every format and corpus that can be read. A new one is a module and a line here."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dimseg.corpora import ami, harper_valley, miam, mrda, switchboard, tagged_lines
from dimseg.dialogue import Dialogue
from dimseg.formats import dialogue_json
from dimseg.formats.base.request import ReadRequest
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.dialogbank import diaml, multitab
from dimseg.formats.tables import in_text, segment_table, user_table, word_table
from dimseg.formats.tables.sheet import WORKBOOKS
from dimseg.formats.tiers import elan, textgrid
from dimseg.formats.transcripts import nist, plain_text, recognisers, rttm, subtitles, transcriber


class Reader(NamedTuple):
    """The first reader with the file's suffix that recognises its content reads it."""

    suffixes: tuple[str, ...]
    read: Callable[[SourceFile, ReadRequest], list[Dialogue]]
    recognises: Callable[[SourceFile, ReadRequest], bool] = lambda file, reading: True


class CorpusReader(NamedTuple):
    recognises: Callable[[Path], bool]
    read: Callable[[Path, ReadRequest], list[Dialogue]]


TABLES = (".csv", ".tsv", *WORKBOOKS)

READERS = (
    Reader((".json",), dialogue_json.read, dialogue_json.recognises),
    Reader((".json",), harper_valley.read, harper_valley.recognises),
    Reader((".json",), recognisers.read, recognisers.recognises),
    Reader(TABLES, multitab.read, multitab.recognises),
    Reader(TABLES, switchboard.read_table, switchboard.recognises_table),
    Reader(TABLES, miam.read, miam.recognises),
    Reader(TABLES, segment_table.read, segment_table.recognises),
    Reader(TABLES, word_table.read, word_table.recognises),
    Reader(TABLES, user_table.read, user_table.recognises),
    Reader((".textgrid",), textgrid.read),
    Reader((".eaf",), elan.read),
    Reader((".diaml", ".xml"), diaml.read, diaml.recognises),
    Reader((".trs",), transcriber.read),
    Reader((".ctm",), nist.read_ctm),
    Reader((".stm",), nist.read_stm),
    Reader((".rttm",), rttm.read),
    Reader((".vtt", ".srt"), subtitles.read),
    Reader((".dadb",), mrda.read),
    Reader((".utt",), switchboard.read),
    Reader((".txt",), tagged_lines.read, tagged_lines.recognises),
    Reader((".txt",), plain_text.read, plain_text.recognises),
)

CORPUS_READERS = (
    CorpusReader(ami.recognises, ami.read),
    CorpusReader(harper_valley.recognises_folder, harper_valley.read_folder),
)

SUFFIXES = tuple(dict.fromkeys(suffix for reader in READERS for suffix in reader.suffixes))


def suffix_by_content(file: SourceFile, reading: ReadRequest) -> str:
    """The suffix that picks the file's readers: its own, but ``.csv`` for a table in a ``.txt``."""
    suffix = file.path.suffix.lower()
    is_text = suffix == ".txt" and not tagged_lines.recognises(file, reading)
    return ".csv" if is_text and in_text.holds_table(file) else suffix
