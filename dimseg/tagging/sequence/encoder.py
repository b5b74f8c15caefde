"""The sequence tagger with a pretrained encoder, run by onnxruntime."""

from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from dimseg.dialogue import Dialogue
from dimseg.runtime.tasks import usable_cores
from dimseg.tagging.model import Card
from dimseg.tagging.sequence.decoding import Floats
from dimseg.tagging.sequence.outputs import Outputs
from dimseg.tagging.sequence.pieces import NO_WORD, Vocabulary, Window
from dimseg.tagging.sequence.tagger import SequenceTagger
from dimseg.tagging.sequence.view import View

_WINDOWS_AT_ONCE = 200


class EncoderTagger(SequenceTagger):
    kind = "encoder"

    def __init__(
        self, card: Card, outputs: Outputs, graph: bytes, vocabulary: str, config: dict[str, Any]
    ) -> None:
        super().__init__(card, outputs)
        self.graph, self.vocabulary, self.config = graph, vocabulary, config

    @cached_property
    def splitter(self) -> Vocabulary:
        from tokenizers import Tokenizer

        return Vocabulary(Tokenizer.from_str(self.vocabulary))

    @cached_property
    def session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        return onnxruntime.InferenceSession(self.graph, options, ["CPUExecutionProvider"])

    def word_logits(self, dialogue: Dialogue, view: View, jobs: int | None) -> Floats:
        from concurrent.futures import ThreadPoolExecutor

        session, logits = self.session, np.empty((len(view), self.outputs.size), dtype=np.float32)

        # One window at a time: 8-bit scaling is per batch, so windows would sway each other.
        def run(window: Window) -> None:
            (found,) = session.run(None, {"ids": window.ids[None], "cues": window.cues[None]})
            begins = window.words != NO_WORD
            logits[window.words[begins]] = found[0, begins]

        windows = self.splitter.pieces(view).covering_windows(view)
        pool = ThreadPoolExecutor(usable_cores(jobs))
        try:
            while some := list(islice(windows, _WINDOWS_AT_ONCE)):
                list(pool.map(run, some))
        finally:
            pool.shutdown(cancel_futures=True)
        return logits

    def state(self) -> dict[str, Any]:
        return self.shared_state() | {
            "graph": self.graph,
            "vocabulary": self.vocabulary.encode(),
            "config": self.config,
        }

    @classmethod
    def from_state(cls, card: Card, state: dict[str, Any]) -> Self:
        tagger = cls(
            card,
            Outputs(state["functions"]),
            state["graph"],
            state["vocabulary"].decode(),
            state["config"],
        )
        tagger.restore(state)
        try:
            size, _ = tagger.session.get_outputs()[0].shape[-1], tagger.splitter
        except Exception as error:  # both libraries raise bare exceptions
            raise ValueError(str(error)) from error
        if size != tagger.outputs.size:
            raise ValueError("its network and its labels differ")
        return tagger
