"""Features of the dialogue around an instance, and of who takes part."""

import numpy as np

from dimseg.features.columns import Columns
from dimseg.features.context import acts_of
from dimseg.features.instances import Instances

NO_UNIT = "nothing"


def history(instances: Instances) -> Columns:
    """The tags of the previous units, of the unit responded to and of the unit it lies within."""
    tags = np.array([*instances.context.tags, NO_UNIT], dtype=object)
    previous, reply, within = instances.neighbours
    earlier = {f"prev{back}": tags[column] for back, column in enumerate(previous.T, 1)}
    return {**earlier, "reply": tags[reply], "within": tags[within]}


def parties(instances: Instances) -> Columns:
    """The speaker and their role; the annotated addressee too, where links may be used."""
    dialogue, segmenter = instances.dialogue, instances.timeline.segmenter
    roles = {speaker.label: speaker.role for speaker in dialogue.speakers}
    columns: Columns = {"speaker": instances.timeline.speakers, "role": instances.by_speaker(roles)}
    if instances.annotated_links:
        named = (
            (dialogue.segments[index].addressee for index in acts_of(unit, segmenter))
            for unit in instances.timeline.units
        )
        addressees = [next(filter(None, names), None) for names in named]
        columns["addressee"] = np.array(addressees, dtype=object)
    return columns
