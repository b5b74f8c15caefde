"""One function per command, with the command's name, options and defaults.

Each takes sources (files, folders, corpora, ``"example"`` or dialogues in memory) and the reading
options of :class:`ReadOptions`, and returns dialogues, a DataFrame or a result that prints itself.
Input that cannot be used raises :class:`dimseg.errors.InputError`, and a wrong call
:class:`dimseg.errors.UsageError`; both are ValueErrors.
"""

from dimseg.api.files import check, convert, count, features, fetch
from dimseg.api.models import schemes, score, tag, train
from dimseg.api.pages import view
from dimseg.api.reading import ReadOptions, read
from dimseg.api.studies import compare, demo, evaluate, rules

__all__ = [
    "ReadOptions",
    "check",
    "compare",
    "convert",
    "count",
    "demo",
    "evaluate",
    "features",
    "fetch",
    "read",
    "rules",
    "schemes",
    "score",
    "tag",
    "train",
    "view",
]
