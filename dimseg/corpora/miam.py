"""The MIAM benchmark's CSV files (Colombo et al. 2021), one for each split."""

from dimseg.corpora.splits import split_named
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.tables.sheet import Sheet
from dimseg.schemes import FLAT_DIMENSION

_COLUMNS = ("dialogueid", "speaker", "utterance", "dialogueact")


def recognises(sheet: Sheet, request: ReadRequest) -> bool:
    return split_named(sheet.file.stem) is not None and sheet.has(*_COLUMNS)


def read(sheet: Sheet, request: ReadRequest) -> ReadResult:
    """Each file numbers its dialogues anew, so ids are like ``train-12``."""
    builders: dict[str, DialogueBuilder] = {}
    rows = zip(*map(sheet.column, _COLUMNS), strict=True)
    for row, (number, speaker, text, tag) in enumerate(rows):
        if not (number and speaker):
            raise sheet.error("needs a Dialogue_ID and a Speaker. Fill them in or delete it.", row)
        if number not in builders:
            builders[number] = DialogueBuilder(f"{sheet.file.stem}-{number}", sheet.file.path)
        builder = builders[number]
        # A typed "?" or ":)" is a whole message.
        words = builder.add_text(text, speaker) if any(map(str.isalnum, text)) else []
        words = words or builder.add_word(f"<{text or 'nonverbal'}>", speaker, vocal=True)
        if tag:
            builder.add_act(speaker, FLAT_DIMENSION, tag, words)
        else:
            builder.unlabelled += words
    wanted = (builder for builder in builders.values() if request.wants(builder.id))
    dialogues = [builder.dialogue(split=split_named(sheet.file.stem)) for builder in wanted]
    skipped = request.unwanted(builder.id for builder in builders.values())
    return ReadResult(dialogues, skipped=skipped)
