"""The shipped tagger beside a base-size encoder in PyTorch, and the cascade beside TiMBL."""

import importlib.util
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.measuring import Clock, Options, measure, row
from dimseg import api
from dimseg.dialogue import Dialogue, Words
from dimseg.tagging.registry import load_model
from dimseg.tagging.tagger import TagOptions

_MEETING = "IS1009b"
_ROBERTA = "FacebookAI/roberta-base"


def shipped(clock: Clock, data: Path, copies: int) -> int:
    words = api.read(data / "ami", only=_MEETING)[0].words
    shift = np.repeat(np.arange(copies) * 3000.0, len(words))
    columns = [
        np.tile(column, copies) for column in (words.start, words.end, words.vocal, words.estimated)
    ]
    dialogue = Dialogue(
        "long",
        Words(
            words.text * copies,
            words.speaker * copies,
            columns[0] + shift,
            columns[1] + shift,
            *columns[2:],
        ),
    )
    model = load_model()
    model.tag(api.read("example")[0])
    with clock.running():
        model.tag(dialogue, TagOptions(jobs=2))
    return len(dialogue.words)


def roberta(clock: Clock, data: Path) -> None:
    """Only the encoder, once over the words, with no overlap of windows and no decoding."""
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    words = api.read(data / "ami", only=_MEETING)[0].words
    encoder, tokenizer = (
        AutoModel.from_pretrained(_ROBERTA).eval(),
        AutoTokenizer.from_pretrained(_ROBERTA),
    )
    with clock.running(), torch.inference_mode():
        ids = tokenizer(
            " ".join(t for t, vocal in zip(words.tokens, words.vocal, strict=True) if not vocal)
        )["input_ids"]
        for batch in torch.tensor(ids[: len(ids) // 128 * 128]).view(-1, 128).split(8):
            encoder(batch)


class ThroughTimbl:
    """IB1 as a learner of the cascade, by files and a run of TiMBL for each batch of units."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __sklearn_clone__(self) -> "ThroughTimbl":
        return ThroughTimbl(self.folder)

    def fit(self, table: Any, labels: Any) -> "ThroughTimbl":
        self.training = self.folder / f"training{id(self)}.csv"
        np.savetxt(self.training, np.column_stack([table.categories, labels]), "%d", ",")
        return self

    def predict(self, table: Any) -> Any:
        np.savetxt(
            test := self.folder / "units.csv",
            np.column_stack([table.categories, np.zeros(len(table))]),
            "%d",
            ",",
        )
        return np.array(peers.timbl(self.training, test), dtype=int)


def cascade(clock: Clock, data: Path, folder: Path | None) -> Any:
    """Train on 100 calls and tag 100 others, with predicted history."""
    from dimseg.classifiers import IB1
    from dimseg.features.entities import Entities
    from dimseg.segmentation import Segmenter
    from dimseg.tagging.cascade.chain import Chain, encode_tags
    from dimseg.tagging.cascade.settings import CascadeSettings
    from dimseg.tagging.cascade.units import UnitFeatures

    calls, settings = api.read(data / "oasis", split="train")[:200], CascadeSettings()
    learner: Any = IB1() if folder is None else ThroughTimbl(folder)
    IB1().fit([["a"], ["b"]], [0, 1]).predict([["a"]])
    with clock.running():
        segmenters = [Segmenter(call) for call in calls]
        units = UnitFeatures.of(
            segmenters, [each.uniform for each in segmenters], settings, Entities.load(["en"]), 1
        )
        labels, codes = encode_tags(
            {"act": [segment.function for call in calls for segment in call.segments]}
        )
        training, tested = (
            np.flatnonzero(units.dialogue_of < 100),
            np.flatnonzero(units.dialogue_of >= 100),
        )
        chain = Chain.fit(units, codes, training, labels, learner, settings)
        return chain.predict(units, tested)[tested]


def run(options: Options) -> None:
    if peers.HAS_TIMBL:
        ours, theirs = (
            measure(cascade, options.data, None),
            measure(cascade, options.data, options.scratch),
        )
        row(
            "cascade, training on 100 calls and tagging 100",
            ours,
            "through TiMBL",
            theirs,
            f"the same tag on {np.mean(ours.result == theirs.result):.1%} of units",
        )
    ours = measure(shipped, options.data, 1, cores=2)
    theirs = (
        measure(roberta, options.data, cores=2)
        if importlib.util.find_spec("transformers")
        else None
    )
    row(f"tagging {ours.result:,} words, two cores", ours, "roberta-base, PyTorch", theirs)
    long = measure(shipped, options.data, 100 if options.full else 20, cores=2)
    row(f"tagging {long.result:,} words, two cores", long)
