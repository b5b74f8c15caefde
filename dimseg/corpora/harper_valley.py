"""HarperValleyBank (Wu et al. 2020): bank calls with a sound file for each speaker.

Its dialogue acts are a model's output, so they are not read as a reference. The word times belong
to the machine transcript, and so do the words here.
"""

from pathlib import Path
from statistics import median_low
from typing import Any

from dimseg.audio.files import audio_named
from dimseg.dialogue import Dialogue, Speaker
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile


def recognises(file: SourceFile, request: ReadRequest) -> bool:
    first = file.json[0] if isinstance(file.json, list) and file.json else None
    return isinstance(first, dict) and {"speaker_role", "word_offsets_ms"} <= set(first)


def recognises_folder(folder: Path) -> bool:
    first = next((folder / "transcript").glob("*.json"), None)
    return first is not None and recognises(SourceFile(first), ReadRequest())


def read_folder(root: Path, request: ReadRequest) -> ReadResult:
    paths = sorted((root / "transcript").glob("*.json"))
    wanted = (SourceFile(path) for path in paths if request.wants(path.stem))
    dialogues = [dialogue for file in wanted for dialogue in read(file, request).dialogues]
    return ReadResult(dialogues, skipped=request.unwanted(path.stem for path in paths))


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    try:
        return ReadResult([_call(file)])
    except (KeyError, TypeError, IndexError) as error:
        raise file.error(f"is damaged at {error}. Download it again.") from error


def _call(file: SourceFile) -> Dialogue:
    """There are two clocks: ``offset_ms`` is the dialogue's, and ``start_ms`` the sound file's."""
    root = file.path.resolve().parent.parent
    listing = root / "metadata" / file.path.name
    metadata: dict[str, Any] = SourceFile(listing).json if listing.exists() else {}
    transcript, speakers = DialogueBuilder(file.stem, file.path), []
    for role in dict.fromkeys(utterance["speaker_role"] for utterance in file.json):
        own = [utterance for utterance in file.json if utterance["speaker_role"] == role]
        offset = median_low(utterance["offset_ms"] - utterance["start_ms"] for utterance in own)
        for utterance in sorted(own, key=lambda each: each["start_ms"]):
            for at, text in enumerate(utterance["transcript"].split()):
                start = offset + utterance["start_ms"] + utterance["word_offsets_ms"][at]
                transcript.add_word(
                    text, role, start / 1000, (start + utterance["word_durations_ms"][at]) / 1000
                )
        person = metadata.get(role, {}).get("speaker_id")
        audio = audio_named(root / "audio" / role, file.stem)
        speakers.append(
            Speaker(
                role, None if person is None else str(person), role, audio, offset=offset / 1000
            )
        )
    return transcript.dialogue(speakers=tuple(speakers))
