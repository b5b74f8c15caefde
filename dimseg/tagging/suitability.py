"""Whether a transcript suits a model: is it in its language, and does it have its fillers?"""

from collections.abc import Sequence
from dataclasses import replace

from dimseg.dialogue import Dialogue
from dimseg.errors import listed, warn
from dimseg.tagging.sequence.english import is_plainly_not_english, is_tidied
from dimseg.tagging.tagger import Tagger

# What a recogniser drops: fillers, repairs and backchannels. Turns are mostly kept by fillers too.
_NEED_VERBATIM = ("autoFeedback", "turnManagement", "timeManagement", "ownCommunicationManagement")


def withhold_unmeasurable(tagged: Dialogue, model: Tagger, verbatim: bool | None) -> Dialogue:
    """Leave unannotated the dimensions that need a verbatim transcript, if this is none.

    Where ``verbatim`` is None, an English model judges it from the words.
    """
    if verbatim is None:
        verbatim = not (_is_english(model) and is_tidied(tagged.words, suspected=tagged.recognised))
    if verbatim:
        return tagged
    lost = tuple(name for name in tagged.dimensions if name in _NEED_VERBATIM)
    return replace(tagged.in_dimensions(set(tagged.dimensions) - set(lost)), unmeasurable=lost)


def warn_of_unsuitable(tagged: Sequence[Dialogue], model: Tagger) -> None:
    if _is_english(model) and (
        foreign := [d.id for d in tagged if is_plainly_not_english(d.words)]
    ):
        warn(
            f"The text of {listed(foreign, 4)} is not English, and the model is. "
            "Do not trust its labels; `dimseg train` makes a model for your language."
        )
    if tidied := [dialogue for dialogue in tagged if dialogue.unmeasurable]:
        warn(
            f"{listed((dialogue.id for dialogue in tidied), 4)}: the transcript is not verbatim, "
            f"so {listed(tidied[0].unmeasurable)} are left unannotated. To measure them, restore "
            "the fillers, repairs and backchannels; if they are all there, give --verbatim yes."
        )


def _is_english(model: Tagger) -> bool:
    return model.card.settings.get("language") == "en"
