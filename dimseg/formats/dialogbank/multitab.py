"""DiAML's tabular forms: MultiTab, with a column per dimension, and TabSW, with one for all acts.

A row quotes its segment as text, which has to be found among the words of the turns around it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from dimseg.dialogue import Dialogue, Segment
from dimseg.errors import warn
from dimseg.formats.base.alignment import align, spelling
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.output import write_csv
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.switchboard_markup import pieces
from dimseg.formats.base.tokens import bracketed
from dimseg.formats.dialogbank.events import PAUSES, event_text
from dimseg.formats.tables.columns import iso_dimension
from dimseg.formats.tables.sheet import Sheet, sheets_of
from dimseg.schemes import UNSPECIFIED, load_scheme

SUFFIX = ".multitab.csv"
_POSITIONS = "Word numbers"
_CELLS_BACK, _CELLS_AHEAD = 1, 3
_NAME_ENDING = re.compile(r"[\s_-]*(gold[\s_]?standard|diaml-|multitab|tabsw).*", re.IGNORECASE)
_ACT_SEPARATOR = re.compile(r";(?![^(\[{]*[)\]}])")
_NOTES = re.compile(r"\(\s*F([ue])\s*:([^)]*)\)|\[([^\]]*)\]|\{([^}]*)\}")

# What makes a word an unlikely match. An unmatched word costs 10 and a gap 1.
_OTHER_CELL = 0.3
_BEGINS_IN_OTHER_CELL = 3.0
_USED_IN_DIMENSION = 2.5
_USED_AT_ALL = 0.2
_BEGINS_BEFORE_PREVIOUS_ROW = 1.5
_PER_WORD_AHEAD = 0.01


class _Act(NamedTuple):
    id: str
    dimension: str
    function: str
    responds_to: str | None
    notes: dict[str, str]


@dataclass
class _Speech:
    """One speaker's turn cells, and what earlier rows have taken from them."""

    cells: list[list[int]] = field(default_factory=list)
    taken: dict[int, set[str]] = field(default_factory=dict)
    previous_start: int = -1


def recognises(file: SourceFile, request: ReadRequest) -> bool:
    return sheets_of(file, request.mapping)[0].has("fstext", "turntranscription")


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    name = _NAME_ENDING.sub("", file.stem) or file.stem
    if not request.wants(name):
        return ReadResult(skipped=[name])
    sheet = sheets_of(file, request.mapping)[0]
    transcript, senders = DialogueBuilder(name, file.path), sheet.column("sender", "speaker")
    speech: dict[str, _Speech] = {}
    cell_of_row = []
    for row, (sender, turn) in enumerate(
        zip(senders, sheet.column("turntranscription"), strict=True)
    ):
        if not sender and (turn or sheet.column("fstext")[row]):
            raise sheet.error("has no sender. Fill in who speaks.", row)
        own = speech.setdefault(sender, _Speech())
        if turn:
            own.cells.append(_add_turn(transcript, turn, sender, plain=sheet.has("wordnumbers")))
        cell_of_row.append(len(own.cells) - 1)

    first_act: dict[str, str] = {}
    rows = [(row, acts) for row in range(len(sheet)) if (acts := list(_acts(sheet, row)))]
    for row, acts in rows:
        first_act |= dict.fromkeys(
            map(str.strip, sheet.column("markables")[row].split(";")), acts[0].id
        )
    ids = {act.id: act.id for _, acts in rows for act in acts}
    for row, acts in rows:
        words = _given_words(sheet, row, transcript) or _find_words(
            sheet, row, transcript, speech[senders[row]], cell_of_row[row], acts
        )
        for act in acts if words else ():
            # Feedback may point at a stretch that the table does not list; the note keeps that.
            target = ids.get(act.responds_to or "") or first_act.get(act.responds_to or "")
            notes = act.notes | (
                {"about": act.responds_to} if act.responds_to and not target else {}
            )
            transcript.add_segment(
                senders[row],
                act.dimension,
                act.function,
                words,
                id=act.id,
                addressee=sheet.column("addressee")[row] or None,
                responds_to=target,
                extra=notes or None,
            )
    columns = tuple(filter(None, map(iso_dimension, sheet.header)))
    nine = tuple(load_scheme("iso").dimensions)[:9] if sheet.has("dialogueacts") else ()
    return ReadResult([transcript.dialogue(dimensions=columns or nine)])


def _add_turn(transcript: DialogueBuilder, text: str, speaker: str, *, plain: bool) -> list[int]:
    if plain:
        return [
            at
            for word in text.split(" ")
            for at in transcript.add_word(word.replace("\xa0", " "), speaker)
        ]
    words = (
        piece for kind, piece in pieces(text) if kind in ("word", "sound") and piece not in PAUSES
    )
    return [at for word in words for at in transcript.add_word(event_text(word) or word, speaker)]


def _acts(sheet: Sheet, row: int) -> Iterator[_Act]:
    for header, key, cells in zip(sheet.header, sheet.keys, sheet.columns, strict=True):
        dimension = iso_dimension(header)
        if not cells[row] or not (dimension or key in ("other", "dialogueacts")):
            continue
        texts = [text for text in _ACT_SEPARATOR.split(cells[row]) if text.strip()]
        ids = re.findall(r"[^\s;,]+", sheet.column("daid")[row]) if key == "dialogueacts" else []
        for text, name in zip_longest(texts, ids[: len(texts)]):
            if (act := _parse_act(text, dimension, name, has_id=key != "dialogueacts")) is None:
                warn(f"{sheet.at(row)}: left out {text.strip()!r}, which names no dimension.")
            else:
                yield act


def _parse_act(text: str, dimension: str | None, name: str | None, *, has_id: bool) -> _Act | None:
    """From ``da7: answer [uncertain] (Fu: da2)`` or ``da8:taskManagement:request``."""
    notes, links = {}, {}
    for kind, targets, qualifiers, relations in _NOTES.findall(text):
        if kind:
            links[kind] = targets.replace(",", " ").split()
        else:
            notes["qualifiers" if qualifiers else "relations"] = (qualifiers or relations).strip()
    fields = [
        part.strip() for part in _NOTES.sub("", text).split(":", has_id + (dimension is None))
    ]
    if has_id and len(fields) > 1 + (dimension is None):
        name = fields.pop(0)
    if dimension is None:
        if len(fields) < 2 or not fields[0]:
            return None
        dimension = load_scheme("iso").dimension_named(fields[0]) or fields[0]
    function = UNSPECIFIED if fields[-1] in ("", "NA") else fields[-1]
    targets = links.get("u") or links.get("e") or []
    if len(targets) > 1:
        notes["about"] = " ".join(targets)
    return _Act(name or "", dimension, function, targets[-1] if targets else None, notes)


def _given_words(sheet: Sheet, row: int, transcript: DialogueBuilder) -> list[int]:
    """The positions that dimseg wrote beside the text, unless someone has since edited either."""
    numbers = [int(number) for number in re.findall(r"\d{1,9}", sheet.column("wordnumbers")[row])]
    if not numbers or max(numbers) >= len(transcript.text):
        return []
    quoted = "".join(transcript.text[number] for number in numbers)
    return numbers if spelling(quoted) == spelling(sheet.column("fstext")[row]) else []


def _find_words(
    sheet: Sheet, row: int, transcript: DialogueBuilder, own: _Speech, cell: int, acts: list[_Act]
) -> list[int]:
    text = sheet.column("fstext")[row]
    parts = (
        piece for kind, piece in pieces(text) if kind in ("word", "sound") and piece not in PAUSES
    )
    quoted = [word for word in map(spelling, parts) if word]
    nearby = range(max(cell - _CELLS_BACK, 0), min(cell + _CELLS_AHEAD + 1, len(own.cells)))
    window = [(word, abs(near - cell)) for near in nearby for word in own.cells[near]]
    dimensions = {act.dimension for act in acts}
    costs, opening_costs = [], []
    for index, (word, distance) in enumerate(window):
        taken = own.taken.get(word, set())
        reuse = _USED_IN_DIMENSION if taken & dimensions else _USED_AT_ALL if taken else 0.0
        costs.append(reuse + _OTHER_CELL * distance)
        backwards = _BEGINS_BEFORE_PREVIOUS_ROW if word < own.previous_start else 0.0
        opening_costs.append(_BEGINS_IN_OTHER_CELL * distance + backwards + _PER_WORD_AHEAD * index)
    spelled = [spelling(transcript.text[word]) for word, _ in window]
    words = [window[index][0] for index in align(quoted, spelled, costs, opening_costs)]

    names = ", ".join(act.id or act.function for act in acts)
    if not words or len(words) < min(len(quoted) / 2, 3):
        warn(f"{sheet.at(row)}: left out {names}: the turns around it do not hold {text[:60]!r}.")
        return []
    if missing := len(quoted) - len(words):
        warn(
            f"{sheet.at(row)}: the turns around {names} lack {missing} of its {len(quoted)} words."
        )
    for word in words:
        own.taken.setdefault(word, set()).update(dimensions)
    own.previous_start = words[0]
    return words


def write(dialogues: Sequence[Dialogue], path: Path, folder: Path) -> None:
    """One dialogue. A further column gives word numbers, so that repeated words stay apart."""
    (dialogue,) = dialogues
    words = dialogue.words
    columns = [name for name in dialogue.dimensions if iso_dimension(name) == name]
    shown = [
        (bracketed(text) if vocal else text).replace(" ", "\xa0")
        for text, vocal in zip(words.text, words.vocal, strict=True)
    ]
    starting: dict[int, list[Segment]] = {}
    for segment in dialogue.segments:
        if segment.words:
            starting.setdefault(segment.words[0], []).append(segment)
    ids = {segment.id: f"da{number}" for number, segment in enumerate(dialogue.segments, 1)}
    rows = []
    for speaker, run in groupby(range(len(words)), words.speaker.__getitem__):
        positions = list(run)
        turn = " ".join(shown[position] for position in positions)
        segments = [segment for position in positions for segment in starting.get(position, [])]
        if not segments:
            rows.append(["", speaker, "", turn])
        for index, segment in enumerate(segments):
            where = segment.dimension if segment.dimension in columns else "other"
            quoted = " ".join(shown[position] for position in segment.words)
            cells = [
                _act_text(segment, ids, where) if name == where else ""
                for name in [*columns, "other"]
            ]
            opening = [
                f"fs{ids[segment.id][2:]}",
                speaker,
                segment.addressee or "",
                "" if index else turn,
            ]
            rows.append([*opening, quoted, *cells, " ".join(map(str, segment.words))])
    header = [
        "Markables",
        "Sender",
        "Addressee",
        "Turn transcription",
        "FS text",
        *columns,
        "other",
        _POSITIONS,
    ]
    write_csv(path, header, ([*row, *[""] * (len(header) - len(row))] for row in rows), ";")


def _act_text(segment: Segment, ids: dict[str, str], column: str) -> str:
    label = f"{segment.dimension}:{segment.function}" if column == "other" else segment.function
    kind = "Fe" if segment.dimension.endswith("Feedback") else "Fu"
    link = f" ({kind}: {ids[segment.responds_to]})" if segment.responds_to else ""
    qualifiers = (segment.extra or {}).get("qualifiers")
    return f"{ids[segment.id]}: {label}{f' [{qualifiers}]' if qualifiers else ''}{link}"
