"""Train the shipped model: ``make model``. Run again after an interruption, it goes on.

Several large encoders learn from the references, and the small one that ships learns from them.
"""

import argparse
import json
from pathlib import Path

from dimseg.tagging.fine_tuning.batches import make_examples
from dimseg.tagging.fine_tuning.encoders import export_encoder, train_network
from dimseg.tagging.fine_tuning.loop import FineTuningSchedule
from dimseg.tagging.links import WEIGHTS
from dimseg.tagging.model_file import SHIPPED_MODEL
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.outputs import Outputs
from dimseg.tagging.tagger import Card
from tools.model.distillation import add_soft_targets
from tools.model.link_weights import link_weights
from tools.model.training_data import corpora, training_set
from tools.model.turn_rules import TURN

TEACHER, STUDENT = "FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"
TEACHER_SCHEDULES = [FineTuningSchedule(steps=1300, windows=32, seed=seed) for seed in (1, 2, 3)]
STUDENT_SCHEDULE = FineTuningSchedule(steps=3000, windows=64, seed=0)
# The meetings mark few turn signals, so this is chosen on DialogBank's development dialogues.
TURN_BIAS = 1.5


def train_student(data: Path) -> EncoderTagger:
    dialogues, weights = training_set(corpora(data, "train"))
    outputs = Outputs.of(dialogues)
    examples = make_examples(dialogues, weights, outputs)
    teachers = [
        train_network(TEACHER, outputs, examples, schedule) for schedule in TEACHER_SCHEDULES
    ]
    examples = add_soft_targets(
        examples, [teacher.network for teacher in teachers], teachers[0].vocabulary, outputs
    )
    tagger = EncoderTagger()
    settings = {"classifier": tagger.kind, "encoder": STUDENT, **vars(STUDENT_SCHEDULE)}
    tagger.card = Card.of(dialogues, settings | {"teacher": TEACHER, "language": "en"})
    student = train_network(STUDENT, outputs, examples, STUDENT_SCHEDULE)
    tagger.outputs, tagger.encoder = outputs, export_encoder(student)
    return tagger


def calibrate(tagger: EncoderTagger, data: Path) -> EncoderTagger:
    held_out = corpora(data, "dev")
    tagger.membership_bias = {TURN: TURN_BIAS}
    tagger.calibrate(held_out)
    tagger.card.training["calibrated_on_dialogues"] = len(held_out)
    return tagger


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ami and mrda-original")
    folder = parser.parse_args().data
    calibrate(train_student(folder), folder).save(SHIPPED_MODEL)
    WEIGHTS.write_text(json.dumps(link_weights(corpora(folder, "train")), indent=1) + "\n", "utf-8")
