"""Placing each line of a transcript in text: its number, its time, its speaker and its speech."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dimseg.errors import InputError
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import seconds
from dimseg.formats.transcripts.layouts import CLOCK, first_match, load_layouts
from dimseg.formats.transcripts.names import clean_name, evident_names, shape_of

_ARROW = r"(?:[-=]+>|[→⇒➔])"
_NUMBER = re.compile(rf"(?:{_ARROW}\s*)?(\d{{1,6}})[.):]?(?:\s*{_ARROW}\s*|\s+|$)")
_SENTENCE_END = re.compile(r"[.?!…。\uff1f\uff01\u061f\u0964][\"'”»)\]]?$")
_HEADING_KEY = re.compile(
    r"(?:title|date|time|transcript\w*|participants|attendees|speakers|duration|length|location"
    r"|place|file(?:name)?|audio|recording|source|project|topic|subject|setting|language|interview"
    r"|extract|excerpt|example|titel|datum|ort|dauer|transkript\w*|aufnahme|beispiel|ausschnitt"
    r"|titre|lieu|durée|fecha|lugar)\b.*",
    re.IGNORECASE,
)
_NOTE_KEY = re.compile(r"notes?|comment|n\.?b\.?|anmerkung", re.IGNORECASE)
_WORDS = r"[^\s\[\]<>()|]{1,30}(?: [^\s\[\]<>()|]{1,30}){0,2}"
_UNKNOWN_OPENING = re.compile(rf"(?:[\[<(]{_WORDS}[\]>)]|{_WORDS}(?: ?>+| ?\|| [\u2013—-]))(?= )")
_UNKNOWN_TIME = re.compile(rf".{{0,30}}?(?<![\[\d:]){CLOCK}\W{{0,3}}(?:$|[\u2013|-] )")
_UNKNOWN_MARKER = re.compile(r"__\w+__|<\|\w+\|>|\[(?:SEP|EOS|EOT)\]|</?(?:eou|eot|sep)>")
_INDENT = 4


@dataclass(slots=True)
class Line:
    """`text` shrinks to the speech as the rest is taken off. It starts in `column`."""

    number: int
    text: str
    column: int = 0
    opens_block: bool = True
    numbered: bool = False
    start: float = math.nan
    end: float = math.nan
    speaker: str | None = None
    written: str = ""

    def take(self, match: re.Match[str]) -> None:
        groups = match.groupdict()
        self.text = (groups.get("text") or "").strip()
        if groups.get("start"):
            self.start, self.end = seconds(groups["start"]), seconds(groups.get("end") or "")


def split_lines(texts: Iterable[tuple[int, str]]) -> list[Line]:
    """The lines that hold something. A block is a run of lines with no empty one between."""
    lines, after_gap = [], True
    for number, text in texts:
        if stripped := text.strip().strip("\ufeff\u200b"):
            indent = text[: len(text) - len(text.lstrip())]
            lines.append(
                Line(number, stripped, len(indent.expandtabs()), after_gap, written=stripped)
            )
        after_gap = not stripped
    return lines


def take_numbers(lines: Sequence[Line]) -> None:
    """Take off the numbers of lines or turns. They count up, which a speaker's number does not."""
    numbered = [(line, match) for line in lines if (match := _NUMBER.match(line.text))]
    values = [int(match[1]) for _, match in numbered]
    steps = sum(0 < later - earlier <= 2 for earlier, later in pairwise(values))
    named = [_label(line.text[match.end() :]) is not None for line, match in numbered]
    counts_up = 3 * steps >= 2 * (len(values) - 1) and (
        sum(named) > 1 or (len(values) > 2 and 2 * len(values) > len(lines))
    )
    previous = None
    for (line, match), value, has_name in zip(numbered, values, named, strict=True):
        in_sequence = previous is None or 0 < value - previous <= 5 or value == 1
        if (counts_up and (has_name or in_sequence)) or (has_name and ":" not in match[0]):
            line.column += len(match[0].expandtabs())
            line.text, line.numbered, previous = line.text[match.end() :], True, value


def take_stamps(lines: Sequence[Line]) -> None:
    layouts, bare = load_layouts(), []
    for line in lines:
        if match := first_match(layouts.stamps, line.text):
            line.take(match)
        elif match := layouts.bare_stamp.fullmatch(line.text):
            bare.append((line, match))
    habitual = len(bare) > 1 and 4 * len(bare) > len(lines)
    for line, match in bare:
        if habitual or _label(match["text"]):
            line.take(match)


def _label(text: str) -> str | None:
    """The name before a colon at the start of the text, if it could be one."""
    match = first_match(load_layouts().openings["colon"], text)
    name = match and _name_in(match)
    return name if name and shape_of(name) != "speech" else None


def _name_in(match: re.Match[str]) -> str:
    groups = match.groupdict()
    return clean_name(groups.get("speaker") or groups["label"])


def opens_turn(text: str) -> bool:
    """Whether the line starts with a speaker's name or a time stamp."""
    lines = [Line(1, text)]
    take_numbers(lines)
    take_stamps(lines)
    timed = not math.isnan(lines[0].start) and "\t" not in lines[0].text
    return timed or any(_openings(lines, way) for way in ("colon", "time", "number"))


Opening = tuple[Line, re.Match[str], str]


def _openings(lines: Sequence[Line], way: str) -> list[Opening]:
    """The lines that evidently name their speaker in this way."""
    candidates = _candidates(lines, way)
    names = evident_names(name for _, _, name in candidates)
    return [
        (line, match, name)
        for line, match, name in candidates
        if name in names or "speaker" in match.re.groupindex
    ]


def _candidates(lines: Sequence[Line], way: str) -> list[Opening]:
    patterns = load_layouts().openings[way]
    if way == "column":
        margin = min((line.column for line in lines if line.numbered and line.text), default=0)
        lines = [line for line in lines if line.numbered and line.column < margin + _INDENT]
    return [
        (line, match, name)
        for line in lines
        if (match := first_match(patterns, line.text))
        and (name := _name_in(match))
        # "3 March 2031, 09:30" is a date.
        and not (way == "time" and re.search(r"\b(?:19|20)\d\d\b,?$|,$", name))
    ]


def take_speakers(file: SourceFile, lines: Sequence[Line], *, notation: bool) -> None:
    """Take off the speakers' names, in the one way in which the file gives them."""
    ways = {way: _openings(lines, way) for way in load_layouts().openings}
    fit = {way: sum(not is_key(name) for *_, name in ways[way]) for way in ways}
    # Speech has colons more often than it has the look of any other way.
    way = max(fit, key=lambda way: (fit[way], (way != "colon") == (fit[way] > 0)))
    if len(alone := _names_alone(lines)) > fit[way]:
        for line in alone:
            line.speaker, line.text = clean_name(line.text), ""
        return
    openings = _with_colons(file, lines, notation) if way == "colon" else ways[way]
    if way == "time":  # "Ivo smith 0:04" could be speech, but not between speech and speech
        openings += [
            (line, match, name)
            for line, match, name in _candidates(lines, way)
            if line.opens_block and shape_of(name) == "doubtful"
        ]
    for line, match, name in openings:
        line.speaker = name
        line.take(match)
    names = {name for *_, name in openings}
    unplaced = [line for line in lines if line.speaker is None]
    for line, match, name in _candidates(unplaced, "time" if way == "colon" else "colon"):
        if name in names:
            line.speaker = name
            line.take(match)


def _with_colons(file: SourceFile, lines: Sequence[Line], notation: bool) -> list[Opening]:
    """Tell the names before colons from speech that runs on from the line before."""
    candidates = _candidates(lines, "colon")
    if notation:  # the colon of "sto:ve" lengthens a sound
        candidates = [c for c in candidates if not (c[2][0].islower() and _is_inside_word(c[1]))]
    counts = Counter(name for *_, name in candidates)
    evident = evident_names(counts.elements())
    named = [(line, name) for line, _, name in candidates if name in evident]
    margin = min((line.column for line, _ in named), default=0)
    capitals = 2 * sum(not name[0].islower() for _, name in named) > len(named)
    in_blocks = len(named) > 2 and sum(line.opens_block for line, _ in named) > 0.7 * len(named)
    stand_alone = 2 * sum(not m["text"] for _, m, name in candidates if name in evident) > len(
        named
    )
    labelled = {id(line) for line, *_ in candidates}
    body = [line for line in lines if named and line.number >= named[0][0].number and line.text]
    wraps = not all(id(line) in labelled for line in body)
    before = {id(line): earlier.text for earlier, line in pairwise(lines)}

    def is_speaker(line: Line, match: re.Match[str], name: str) -> bool:
        shape, out_of_style = shape_of(name), capitals and name[0].islower()
        if notation and (out_of_style or line.column >= margin + _INDENT):
            return shape == "name" and counts[name] > 1 and not _is_inside_word(match)
        if name in evident and counts[name] > 1:
            return True
        if shape == "speech" or (stand_alone and match["text"]):
            return False
        if line.column >= margin + (_INDENT if shape == "name" else 1):
            return False
        mid_sentence = not (line.opens_block or _SENTENCE_END.search(before.get(id(line), ".")))
        if shape == "name":
            return not (in_blocks and mid_sentence)
        if not wraps or (out_of_style and not in_blocks) or mid_sentence:
            return not wraps or not (capitals or " " in name)
        if name[0].islower() and (not capitals or line.opens_block):
            return True
        raise file.error(
            f"{name!r} could be a speaker or speech. If it is a speaker, give each word of the "
            "name a capital; if it is speech, put a space before the line.",
            line.number,
        )

    openings = [candidate for candidate in candidates if is_speaker(*candidate)]
    # A stray "Listen:" after some sentences does not make those a heading.
    if openings and len({name for *_, name in openings}) == len(openings) <= 1 + len(lines) // 30:
        above = (line.text for line in lines if line.number < openings[0][0].number)
        return [] if any(map(_SENTENCE_END.search, above)) else openings
    return openings


def _is_inside_word(match: re.Match[str]) -> bool:
    return bool(match["text"]) and not match.string[match.start("text") - 1].isspace()


def _names_alone(lines: Sequence[Line]) -> list[Line]:
    """Names on lines of their own, if the file is laid out so: each above its speaker's text."""
    texts = [line for line in lines if line.text]
    blocks = sum(line.opens_block for line in texts)
    spaced = 5 * blocks > len(texts)
    names: list[Line] = []
    below_name = False
    for line in texts[:-1]:
        below_name = not below_name and (line.opens_block or not spaced) and _is_bare_name(line)
        if below_name:
            names.append(line)
    # A title could pass for a name, and so could "Okay", but neither heads turn after turn.
    recurring = sum(count for count in Counter(line.text for line in names).values() if count > 1)
    alternating = len(names) > 1 and 2 * len(names) >= len(texts) - 1
    regular = 2 * len(names) >= blocks - 2 if spaced else 4 * len(names) >= len(texts)
    set_off = spaced or not any(math.isnan(line.start) for line in names)
    return names if regular and (2 * recurring > len(names) or (set_off and alternating)) else []


def _is_bare_name(line: Line) -> bool:
    text = line.text
    is_plain = text[0].isalnum() and text[-1] not in ".,?!-" and ":" not in text
    return is_plain and len(text) <= 40 and shape_of(text) == "name"


def is_key(name: str) -> bool:
    """Whether it is the key of a heading's line, such as ``Date``."""
    return _HEADING_KEY.fullmatch(name) is not None or is_note(name)


def is_note(name: str) -> bool:
    return _NOTE_KEY.fullmatch(name) is not None


def refuse_unknown_layout(file: SourceFile, lines: Sequence[Line]) -> None:
    """Raise where what would be read as speech has the marks of some other layout."""
    for line in lines:
        if marker := _UNKNOWN_MARKER.search(line.text):
            raise _unknown_layout(file, line, f"has the unknown marker {marker[0]!r}")
    bare = [line for line in lines if line.speaker is None and line.text]
    timed = [line for line in bare if _UNKNOWN_TIME.match(line.text)]
    opened = [(line, match[0]) for line in bare if (match := _UNKNOWN_OPENING.match(line.text))]
    opened = [(line, opening) for line, opening in opened if shape_of(opening[:-1]) != "speech"]
    recurs = len({opening for _, opening in opened}) < len(opened) or len(opened) == len(lines)
    for suspects in (timed, [line for line, _ in opened if recurs]):
        if len(suspects) > 1 and 3 * len(suspects) >= len(lines):
            line = suspects[0]
            raise _unknown_layout(file, line, f"{line.text[:40]!r} is in an unknown layout")


def _unknown_layout(file: SourceFile, line: Line, problem: str) -> InputError:
    return file.error(
        f"{problem}. Write each turn as 'Name: text', with or without a time such as [01:02] "
        "before it, or save the transcript as a table with a header row.",
        line.number,
    )
