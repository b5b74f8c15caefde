"""The notation of conversation analysis: Jefferson's, and GAT 2 (Selting et al. 2009).

The marks say how something was said, and are no part of its words::

    .hh we:ll (0.4) it's [gr]een=  ((gets up))     becomes     <breath> well it's green

In other transcripts, square brackets hold the transcriber's notes, which become events.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dimseg.formats.base.tokens import as_event, is_event, is_pause_mark

UNINTELLIGIBLE = "<unintelligible>"

_LETTER = r"[^\W\d_]"
_LENGTHENING = re.compile(
    rf":(?<={_LETTER}:)(?::|(?!in\b|innen)[a-zà-ÿ]|(?<=[A-Z]:)[A-Z]\b)"  # not German "Leser:innen"
)
_DISTINCTIVE_MARK = re.compile(
    r"\((?:\.|-+|h|\d*[.,]\d+)\)|<<\w|[↑↓⌈⌊]|\.(?<!\w\.)h+\b|[°º](?<!\d.)\w"
    r"|=(?<=\S=)$|:\s+=\S|\[[^\]\n]*$|\[(?<=\w\[)\w",
    re.MULTILINE,
)
_NOTE = re.compile(r"\(\([^()]{1,500}\)\)|\[(?=[^\[\]]*?[^\W\d])[^\[\]]{1,200}\]|[♪♫][♪♫ ]*")
_OPENS_SPEECH = re.compile(r"\[(?![\d:.]+\])")  # and not a time stamp
_LINES_PER_MARK, _SAMPLE_CHARACTERS = 20, 50_000
_GAT_MARK = re.compile(r"°h+\b|\bh+°|<<\w|\(-+\)|\w;$|\b[a-zäöü]+[A-ZÄÖÜ]{2}", re.MULTILINE)

_COMMENT = re.compile(r"\(\(([^()]{0,500})\)\)|\[([^\[\]]{1,40})\]|(?<!<)<([\w -]{1,40})>")
_PAUSE = re.compile(r"\(\s*(?:\.+|-+|\d*[.,]?\d+\s*s?)\s*\)|\[\d+[.,]\d+\]|•")
_UNHEARD = re.compile(r"\((?:[\sx?]*|unverständlich)\)", re.IGNORECASE)
_DOUBTED = re.compile(r"\(([^()/]{0,200})/[^()]{0,200}\)")
_MANNER = re.compile(r"<<[^<>]{0,60}>|\(h+\)")
_BREATH = re.compile(r"(?<!\S)(?:[.°º·∙]h+|h+[°º]|hh+)[.,]?(?!\S)", re.IGNORECASE)
_CLICK = re.compile(r"(?<!\S)\.(?:tch|pt|tk|mt|t)\.?h*(?!\S)")
_MARKS = re.compile(
    r"[\[\]⌈⌉⌊⌋()<>°º↑↓↗↘→⇗⇘≈≋∆∇◉☺\u204e⁇∬▁▔∙*^~`\u00b4\u02c6ˇ¯\u0294|]"
    rf"|(?<={_LETTER}):+|(?<!\S):+|[£$#@](?!\d)|(?<!\S)[!_]++(?=\w)|(?<!_)_++(?!\w)"
)
_TWO_SYLLABLES = re.compile(r"\b(h?m+|ja|ne+|nei|[aeäu]h)_(h?m+|a|e+|ein|h?[aeäu]h)\b", re.I)
_ACCENTED = re.compile(rf"{_LETTER}+(?:!+{_LETTER}+)*")
_EVENT = "\0"


class Notation(NamedTuple):
    """Whether a transcript has the marks of conversation analysis, and brackets for overlap."""

    marks: bool
    overlaps: bool

    def strip(self, text: str) -> tuple[str, list[str]]:
        """The words and events of a text, and the comments that were taken out of it."""
        if self.marks or self.overlaps:
            return strip_notation(text, overlaps=self.overlaps)
        return mark_notes(text), []


def has_marks(text: str, *, lengthening: bool = True) -> bool:
    """Whether the text has marks that ordinary writing lacks, and more than a stray one."""
    sample = text[:_SAMPLE_CHARACTERS]
    count = len(_DISTINCTIVE_MARK.findall(sample)) + lengthening * len(_LENGTHENING.findall(sample))
    return count * _LINES_PER_MARK > sample.count("\n")


def find_notation(texts: Sequence[str], *, marks: bool) -> Notation:
    """Brackets mark overlap where they stay open, or come in pairs of neighbouring utterances."""
    bare = {n: _NOTE.sub(_drop_event, text).strip() for n, text in enumerate(texts) if "[" in text}
    opened = {n: text for n, text in bare.items() if _OPENS_SPEECH.search(text)}
    later = {n for n, text in opened.items() if n - 1 in opened and (marks or text[0] == "[")}
    unclosed = {n for n, text in opened.items() if marks and text.count("[") > text.count("]")}
    return Notation(marks, 3 * len(later | {n - 1 for n in later} | unclosed) > len(opened))


def _drop_event(note: re.Match[str]) -> str:
    return "" if is_event(note[0]) or is_pause_mark(note[0]) else note[0]


def mark_notes(text: str) -> str:
    """
    >>> mark_notes("is it [phone rings] green [laughs]")
    'is it <phone_rings> green [laughs]'
    """
    if not ("[" in text or "((" in text or "♪" in text or "♫" in text):
        return text
    return " ".join(_NOTE.sub(_note_as_event, text).split())


def _note_as_event(note: re.Match[str]) -> str:
    before, after = note.string[: note.start()][-1:], note.string[note.end() :][:1]
    if before.isascii() and after.isascii() and (before + after).strip().isalpha():
        return note[0]  # part of a word, as in "walk[ed]"
    return f" {as_event(note[0])}{' ' * after.isalnum()}" if _drop_event(note) else note[0]


def strip_utterances(texts: Sequence[str]) -> list[str]:
    """The cells of a table or the labels of tiers, in order of time, as words and events.

    A colon alone shows no notation here, since many spellings have one for a long vowel.
    """
    notation = find_notation(texts, marks=has_marks("\n".join(texts), lengthening=False))
    stripped = map(notation.strip, texts)
    return [
        " ".join([text, *map(as_event, notes)]).strip() if notes else text
        for text, notes in stripped
    ]


def is_gat(text: str) -> bool:
    return _GAT_MARK.search(text) is not None


def without_level_pitch(line: str) -> str:
    """In GAT a dash at the end of a line is a pitch mark. For Jefferson it is a cut-off."""
    return re.sub(r"[\u2013-](?=[=\]> ]{0,9}$)", "", line)


def strip_notation(
    text: str, *, keep_case: bool = False, overlaps: bool = True
) -> tuple[str, list[str]]:
    """The words and vocal events of transcribed text, and the transcriber's comments in it.

    >>> strip_notation("°h <<p> und_äh (-) the KETtle's> ((laughs)) gr[ee:n.] ((gets up))")
    ("<breath> und äh the kettle's <laughs> green.", ['gets up'])
    """
    comments: list[str] = []
    events: list[str] = []

    def hold(event: str) -> str:
        """Take an event out of the text while the marks, its own brackets too, are removed."""
        events.append(event)
        return f" {_EVENT}{len(events) - 1} "

    def take_comment(match: re.Match[str]) -> str:
        remark = " ".join((match[1] or match[2] or match[3] or "").split())
        if remark and is_event(f"[{remark}]"):
            return hold(f"<{remark}>" if match[1] else match[0])
        if match[2] and not overlaps and _NOTE.fullmatch(match[0]):
            return hold(as_event(remark))
        if match[1] is None:
            return match[0]
        comments.append(remark)
        return " "

    text = _COMMENT.sub(take_comment, text)
    text = _DOUBTED.sub(r"\1", _PAUSE.sub(" ", _MANNER.sub("", text)))
    text = _UNHEARD.sub(lambda _: hold(UNINTELLIGIBLE), text)
    text = re.sub(r"[\[\]⌈⌉⌊⌋<>]", "", text).replace("=", " ")
    text = _BREATH.sub(lambda _: hold("<breath>"), text)
    text = _CLICK.sub(lambda _: hold("<click>"), text)
    text = _TWO_SYLLABLES.sub(r"\1-\2", _MARKS.sub("", text)).replace("_", " ")
    text = re.sub(r"(?<=\w)¿", "?", text if keep_case else _ACCENTED.sub(_without_accent, text))
    words = (events[int(word[1:])] if word[0] == _EVENT else word for word in text.split())
    return " ".join(words), comments


def _without_accent(match: re.Match[str]) -> str:
    """Capitals in part of a word mark stress. A word wholly in capitals may be spelled so."""
    word = match[0].replace("!", "")
    return word.lower() if not word.isupper() and re.search(r"[A-ZÀ-Þ]{2}", word) else word
