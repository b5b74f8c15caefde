"""Users' own tables, with a row per word, utterance or segment and their own column names."""

import math
import re
from typing import Any

from dimseg.dialogue import Dialogue
from dimseg.errors import counted, listed, warn
from dimseg.formats.base.alignment import align, spelling
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.labels import CONTINUATION, NO_FUNCTION, parse_label
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.segment_parts import SegmentParts
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.tokens import split_words
from dimseg.formats.tables.layout import TableLayout
from dimseg.formats.tables.sheet import sheets_of

_BIO = re.compile(r"([BI])[-_](.+)|O")


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    layouts = [TableLayout(sheet, request) for sheet in sheets_of(file, request.mapping)]
    roles = {name: role for layout in layouts for name, role in layout.roles().items()}
    if not _holds_dialogue(layouts[0]):
        if file.path not in request.named:
            return ReadResult(roles=roles)
        raise file.error(
            f"has no column of words or text among {listed(map(repr, roles), 12)}. "
            "Name it with --tier 'COLUMN=words', or add a header row such as speaker,text."
        )
    dialogues, skipped = [], []
    for layout in layouts:
        _warn_of_guesses(layout)
        name = f"{file.stem}.{layout.sheet.name}" if len(layouts) > 1 else file.stem
        for dialogue_id, rows in layout.rows_by_dialogue(name).items():
            if request.wants(dialogue_id):
                builder = DialogueBuilder(dialogue_id, file.path)
                dialogues.append(_TableDialogue(layout, builder, rows).read())
            else:
                skipped.append(dialogue_id)
    return ReadResult(dialogues, roles=roles, skipped=skipped)


def _holds_dialogue(layout: TableLayout) -> bool:
    labelled = bool(layout.label_columns) or layout.has("function")
    return layout.has("word") or layout.has("text") or (labelled and layout.has("start"))


def _warn_of_guesses(layout: TableLayout) -> None:
    unknown = [layout.sheet.header[at] for at in layout.others]
    if unknown and not layout.has("speaker"):
        warn(
            f"{layout.sheet.place}: no column is known as the speaker, so all words are one "
            f"speaker's. If it is one of {listed(unknown)}, say so with --tier 'NAME=speaker'."
        )


class _TableDialogue:
    def __init__(self, layout: TableLayout, transcript: DialogueBuilder, rows: list[int]) -> None:
        self.layout, self.transcript, self.rows = layout, transcript, rows
        self.parts = SegmentParts(transcript)
        self.by_word = layout.has("word")
        self.text = layout.cells("word" if self.by_word else "text")
        self.start, self.end = (
            dict(zip(rows, times[rows].tolist(), strict=True)) for times in layout.times
        )

    def read(self) -> Dialogue:
        layout, rows = self.layout, self.rows
        if not math.isnan(sum(self.start[row] for row in rows)):
            rows = sorted(rows, key=self.start.__getitem__)
            self._end_at_next_start(rows)
        overlapping = layout.has("dimension", "function") and not self.by_word
        words = self._shared_words(rows) if overlapping else {r: self._words(r) for r in rows}
        wordless = [
            row
            for row in rows
            for label in self._labels(row)
            if not self._add(row, words[row], *label)
        ]
        if wordless:
            warn(
                f"{layout.sheet.at(wordless[0])}: {counted(len(wordless), 'label')} with neither "
                "words nor times left out."
            )
        if (
            not self.by_word
            and not overlapping
            and self.transcript.segments
            and not self.parts.continued
        ):
            self.transcript.utterances = [words[row] for row in rows]
        used = {segment.dimension for segment in self.transcript.segments}
        dimensions = [
            d for d in layout.label_columns if d in used or layout.mapping.empty_is_annotated
        ]
        return self.transcript.dialogue(dimensions=tuple(dimensions))

    def _end_at_next_start(self, rows: list[int]) -> None:
        """With starts alone, a row lasts until the next, but no longer than its words could."""
        for row, following in zip(rows, [*rows[1:], None], strict=True):
            if math.isnan(self.end[row]):
                longest = self.start[row] + 0.6 * max(len(self.text[row].split()), 1)
                self.end[row] = (
                    longest if following is None else min(longest, self.start[following])
                )

    def _words(self, row: int) -> list[int]:
        text, speaker = self.text[row], self.layout.speakers[row]
        if self.layout.mapping.is_silence(text):
            return []
        if not self.by_word:
            return self.transcript.add_text(text, speaker, self.start[row], self.end[row])
        vocal = self.layout.cells("kind")[row].lower() == "vocal" or None
        guessed = self.layout.has("start") and not (
            self.layout.has("end") or self.layout.has("duration")
        )
        return self.transcript.add_word(
            text, speaker, self.start[row], self.end[row], vocal=vocal, estimated=guessed
        )

    def _shared_words(self, rows: list[int]) -> dict[int, list[int]]:
        """Rows of different dimensions quote the same speech, which must become words only once."""
        words: dict[int, list[int]] = {}
        for cluster in self._clusters(rows):
            sequence: list[tuple[str, dict[str, int]]] = []  # each word, and its row per dimension
            for row in sorted(cluster, key=lambda row: -len(self.text[row].split())):
                self._merge(row, sequence)
            speaker = self.layout.speakers[cluster[0]]
            added = [self.transcript.add_word(text, speaker) for text, _ in sequence]
            start, end = min(self.start[r] for r in cluster), max(self.end[r] for r in cluster)
            self.transcript.spread([at for each in added for at in each], start, end)
            for row in cluster:
                own = (
                    each
                    for each, (_, held) in zip(added, sequence, strict=True)
                    if row in held.values()
                )
                words[row] = [at for each in own for at in each]
        return words

    def _clusters(self, rows: list[int]) -> list[list[int]]:
        """One speaker's rows that overlap in time or, without times, follow each other."""
        clusters: list[list[int]] = []
        open_cluster: dict[str, list[int]] = {}
        for row in rows:
            cluster = open_cluster.get(self.layout.speakers[row])
            if cluster and math.isnan(self.start[row]):
                joins = cluster is clusters[-1]
            else:
                joins = any(self.start[row] < self.end[other] - 1e-6 for other in cluster or ())
            if not joins or cluster is None:
                clusters.append(cluster := [])
                open_cluster[self.layout.speakers[row]] = cluster
            cluster.append(row)
        return clusters

    def _merge(self, row: int, sequence: list[tuple[str, dict[str, int]]]) -> None:
        dimension, quoted = self.layout.cells("dimension")[row], split_words(self.text[row])
        spelled = ["" if dimension in held else spelling(text) for text, held in sequence]
        place = self._expected_place(row, sequence)
        distances = [0.01 * abs(index - place) for index in range(len(sequence))]
        found = list(
            align([spelling(word) for word in quoted], spelled, [0] * len(spelled), distances)
        )
        if len(found) < len(quoted) and math.isnan(self.start[row]):
            found = []  # without times, only a whole match shows that it is the same speech
        matched = [sequence[index] for index in found]
        at = found[0] if found else place
        for word in quoted:
            if matched and spelling(matched[0][0]) == spelling(word):
                entry = matched.pop(0)
                at = next(index for index, each in enumerate(sequence) if each is entry)
            else:
                sequence.insert(at, entry := (word, {}))
            entry[1][dimension] = row
            at += 1

    def _expected_place(self, row: int, sequence: list[tuple[str, dict[str, int]]]) -> int:
        """Where among the words so far the row begins, by time or else by the order of the rows."""
        if math.isnan(self.start[row]) or not sequence:
            return sum(min(held.values()) < row for _, held in sequence)
        others = {other for _, held in sequence for other in held.values()}
        start, end = min(self.start[r] for r in others), max(self.end[r] for r in others)
        room = max(end - start - (self.end[row] - self.start[row]), 1e-6)
        return round(len(sequence) * min(max((self.start[row] - start) / room, 0), 1))

    def _labels(self, row: int) -> list[tuple[str, str]]:
        layout = self.layout
        labels = [
            (name, layout.sheet.columns[at][row]) for name, at in layout.label_columns.items()
        ]
        if layout.has("dimension", "function") and layout.cells("dimension")[row]:
            labels.append((layout.cells("dimension")[row], layout.cells("function")[row]))
        return [
            (name, cell)
            for name, cell in labels
            if cell.lower() not in NO_FUNCTION and cell != "NA"
        ]

    def _add(self, row: int, words: list[int], dimension: str, cell: str) -> bool:
        layout, speaker = self.layout, self.layout.speakers[row]
        if self.by_word:
            if not words or cell == "O":
                return True
            cell = self._continued(speaker, dimension, cell, words[0])
        timed = not math.isnan(self.start[row] + self.end[row])
        if not words and not timed:
            return False
        label = parse_label(cell)
        fields: dict[str, Any] = {"extra": None if self.by_word else layout.extra(row)}
        if len(layout.label_columns) < 2 and not self.by_word:
            given = {
                key: layout.cells(key)[row] or None for key in ("id", "responds_to", "addressee")
            }
            label = label._replace(**{key: value for key, value in given.items() if value})  # type: ignore[arg-type]
        exact = words and (self.by_word or not layout.has("dimension"))
        drawn = (self.start[row], self.end[row]) if timed and not exact else None
        self.parts.add(speaker, dimension, label, words, drawn, layout.sheet.at(row), **fields)
        return True

    def _continued(self, speaker: str, dimension: str, cell: str, word: int) -> str:
        """In a table of words, a run of one label is a segment, unless B- and I- say otherwise."""
        latest = self.parts.latest(speaker, dimension)
        if (marked := _BIO.fullmatch(cell)) is not None:
            return (
                CONTINUATION
                if marked[1] == "I" and latest and latest.function == marked[2]
                else marked[2]
            )
        if latest is None or latest.function != cell:
            return cell
        between = self.transcript.speaker[latest.words[-1] + 1 : word]
        silence = self.transcript.start[word] - self.transcript.end[latest.words[-1]]
        same_turn = not between if math.isnan(silence) else speaker not in between and silence <= 1
        return CONTINUATION if same_turn else cell
