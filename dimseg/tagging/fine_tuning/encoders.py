"""From a pretrained encoder and annotated dialogues to an encoder tagger."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModel, AutoTokenizer, logging

from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, UsageError
from dimseg.runtime.cache import cache_folder
from dimseg.tagging.fine_tuning.lessons import Lesson, lessons_of
from dimseg.tagging.fine_tuning.loop import Schedule, fine_tune
from dimseg.tagging.fine_tuning.network import (
    Network,
    encoder_settings,
    exported,
    replace_heads,
    restored,
)
from dimseg.tagging.model import SHIPPED_MODEL, Card, load_model
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.outputs import FUNCTION, LINK, MEMBERSHIP, Outputs
from dimseg.tagging.sequence.pieces import Vocabulary

SHIPPED = "shipped"


class Trained(NamedTuple):
    network: Network
    vocabulary: Vocabulary
    checkpoint: Path


def trained_encoder(
    dialogues: Sequence[Dialogue], base: str, *, steps: int | None, seed: int
) -> EncoderTagger:
    outputs = Outputs.of(dialogues)
    lessons = lessons_of(dialogues, [1.0] * len(dialogues), outputs)
    schedule = Schedule.for_words(sum(len(each.words) for each in dialogues), steps, seed)
    trained = fine_tuned(base, outputs, lessons, schedule)
    tagger = as_tagger(trained, outputs, card_of(dialogues, base, schedule))
    trained.checkpoint.unlink(missing_ok=True)
    return tagger


def fine_tuned(
    base: str, outputs: Outputs, lessons: Sequence[Lesson], schedule: Schedule
) -> Trained:
    """``base`` is ``shipped``, an encoder model file, or a hub name or folder."""
    torch.manual_seed(schedule.seed)
    net, vocabulary = _starting_point(base, outputs)
    folder = cache_folder() / "checkpoints"
    return Trained(net, vocabulary, fine_tune(net, vocabulary, outputs, lessons, schedule, folder))


def card_of(dialogues: Sequence[Dialogue], base: str, schedule: Schedule) -> Card:
    name = Path(base).name if Path(base).exists() else base
    return Card.of(dialogues, {"classifier": EncoderTagger.kind, "encoder": name, **vars(schedule)})


def as_tagger(trained: Trained, outputs: Outputs, card: Card) -> EncoderTagger:
    net, vocabulary, _ = trained
    config = json.loads(net.encoder.config.to_json_string(use_diff=False))
    config.pop("_name_or_path", None)
    graph = exported(net)
    return EncoderTagger(card, outputs, graph, vocabulary.tokenizer.to_str(), config)


def _starting_point(base: str, outputs: Outputs) -> tuple[Network, Vocabulary]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    if base == SHIPPED or Path(base).is_file():
        earlier = load_model(SHIPPED_MODEL if base == SHIPPED else Path(base))
        if not isinstance(earlier, EncoderTagger):
            raise UsageError(f"{base} is a {earlier.kind} model. --encoder takes an encoder.")
        net = restored(earlier.graph, earlier.config, earlier.outputs.size)
        replace_heads(net, outputs.size, _shared_columns(earlier.outputs, outputs))
        return net, earlier.splitter
    try:
        encoder = AutoModel.from_pretrained(
            base, use_safetensors=True, trust_remote_code=False, **encoder_settings()
        )
        tokenizer = AutoTokenizer.from_pretrained(base, trust_remote_code=False).backend_tokenizer
    except (OSError, ValueError) as error:
        raise InputError(
            f"{base}: cannot be loaded as an encoder ({str(error).splitlines()[0]}). "
            "Give a hub name or a folder with safetensors."
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Network(encoder, outputs.size), Vocabulary(tokenizer)


def _shared_columns(old: Outputs, new: Outputs) -> dict[int, int]:
    """For each new output that the earlier model had too, its column there."""
    shared: dict[int, int] = {}
    for dimension in new.functions.keys() & old.functions.keys():
        for head in (MEMBERSHIP, LINK):
            shared |= {
                new.columns(dimension, head).start + at: old.columns(dimension, head).start + at
                for at in range(3)
            }
        for at, function in enumerate(
            new.functions[dimension], new.columns(dimension, FUNCTION).start
        ):
            if function in old.functions[dimension]:
                shared[at] = old.columns(dimension, FUNCTION).start + list(
                    old.functions[dimension]
                ).index(function)
    return shared
