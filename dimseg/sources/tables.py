"""Choosing among the kinds of table, which their header tells apart."""

from dimseg.corpora import miam, switchboard
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.dialogbank import multitab
from dimseg.formats.tables import segment_table, user_table, word_table
from dimseg.formats.tables.sheet import WORKBOOKS

SUFFIXES = (".csv", ".tsv", *WORKBOOKS)
_KINDS = (
    (multitab.recognises, multitab.read),
    (switchboard.recognises_table, switchboard.read_table),
    (miam.recognises, miam.read),
    (segment_table.recognises, segment_table.read),
    (word_table.recognises, word_table.read),
)


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    known = (read for recognises, read in _KINDS if recognises(file, request))
    return next(known, user_table.read)(file, request)
