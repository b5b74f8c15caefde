"""The notation of conversation analysis: Jefferson's, and GAT 2 (Selting et al. 2009).

The marks say how something was said, and are no part of its words::

    .hh we:ll (0.4) it's [gr]een=  ((gets up))     becomes     <breath> well it's green
"""

import re

from dimseg.formats.base.tokens import is_event

UNINTELLIGIBLE = "<unintelligible>"

_LETTER = r"[^\W\d_]"
_DISTINCTIVE_MARK = re.compile(
    rf"{_LETTER}:+(?!in\b|innen)[a-zà-ÿ]|[A-Z]:[A-Z]\b|{_LETTER}::"  # but not German "Leser:innen"
    r"|\((?:\.|-+|h|\d*[.,]\d+)\)|\(\(|<<\w|[↑↓⌈⌊]|(?<!\w)\.h+\b|(?<!\d)[°º]\w"
    r"|\S=$|:\s+=\S|\[[^\]\n]*$|\w\[\w",
    re.MULTILINE,
)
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


def has_notation(text: str) -> bool:
    """Whether the text has marks that ordinary writing lacks, and more than a stray one."""
    sample = text[:_SAMPLE_CHARACTERS]
    return len(_DISTINCTIVE_MARK.findall(sample)) * _LINES_PER_MARK > sample.count("\n")


def is_gat(text: str) -> bool:
    return _GAT_MARK.search(text) is not None


def without_level_pitch(line: str) -> str:
    """In GAT a dash at the end of a line is a pitch mark. For Jefferson it is a cut-off."""
    return re.sub(r"[\u2013-](?=[=\]> ]{0,9}$)", "", line)


def strip_notation(text: str, *, keep_case: bool = False) -> tuple[str, list[str]]:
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
