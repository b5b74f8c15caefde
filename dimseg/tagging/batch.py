"""Tagging many dialogues, of which some may fail."""

from collections.abc import Callable, Iterator, Sequence

from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, warn
from dimseg.runtime.progress import track
from dimseg.tagging.resuming import tag_with_cache
from dimseg.tagging.tagger import Tagger, TagOptions

Transcriber = Callable[[Dialogue], Dialogue]


def tag_dialogues(
    model: Tagger, dialogues: Sequence[Dialogue], options: TagOptions, transcribe: Transcriber
) -> Iterator[Dialogue]:
    """Yield each as it is done. One of several that cannot be tagged is left out with a warning.

    ``transcribe`` gives words to a recording that has none.
    """
    n_failed = 0
    for dialogue in track(dialogues, "Tagging", len(dialogues)):
        try:
            yield _tag(model, dialogue, options, transcribe)
        except InputError as error:
            if len(dialogues) == 1:
                raise
            warn(f"{error} It is left out.")
            n_failed += 1
    if n_failed == len(dialogues):
        raise InputError("No dialogue could be tagged; see the warnings above.")


def _tag(
    model: Tagger, dialogue: Dialogue, options: TagOptions, transcribe: Transcriber
) -> Dialogue:
    if not len(dialogue.words):
        dialogue = transcribe(dialogue)
    if options.keep_segments and not (dialogue.segments or dialogue.utterances):
        raise InputError(f"{dialogue.place}: has no segments to keep. Leave out --keep-segments.")
    return tag_with_cache(model, dialogue, options)
