"""The sequence tagger with a pretrained encoder, run by onnxruntime."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, UsageError
from dimseg.runtime.cache import cache_folder
from dimseg.runtime.tasks import usable_cores
from dimseg.tagging.model import SHIPPED_MODEL, Card, load_model
from dimseg.tagging.sequence.decoding import Floats
from dimseg.tagging.sequence.outputs import FUNCTION, LINK, MEMBERSHIP, Outputs
from dimseg.tagging.sequence.pieces import Pieces
from dimseg.tagging.sequence.tagger import SequenceTagger
from dimseg.tagging.sequence.view import View

SHIPPED = "shipped"

# The encoder misreads the very first piece of a window, so no real word is put there.
_LEAD_IN = ("okay",)


class EncoderTagger(SequenceTagger):
    kind = "encoder"

    def __init__(
        self, card: Card, outputs: Outputs, graph: bytes, vocabulary: str, config: dict[str, Any]
    ) -> None:
        super().__init__(card, outputs)
        self.graph, self.vocabulary, self.config = graph, vocabulary, config
        self._pieces_of: dict[str, list[int]] = {}

    @cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self.vocabulary)

    @cached_property
    def session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        return onnxruntime.InferenceSession(self.graph, options, ["CPUExecutionProvider"])

    def word_logits(self, dialogue: Dialogue, view: View, jobs: int | None) -> Floats:
        """A window at a time: 8-bit scaling is per batch,
        so batches would sway each other's results.
        """
        from concurrent.futures import ThreadPoolExecutor

        view = view.after(_LEAD_IN)
        pieces, session = Pieces.of(view, self.tokenizer, self._pieces_of), self.session
        logits = np.empty((len(view), self.outputs.size), dtype=np.float32)

        def run(window: tuple[int, slice]) -> None:
            start, owned = window
            ids, cues = pieces.window(view, start)
            words = slice(*np.searchsorted(pieces.first, [owned.start, owned.stop]))
            logits[words] = session.run(None, {"ids": ids[None], "cues": cues[None]})[0][
                0, pieces.first[words] - start
            ]

        pool = ThreadPoolExecutor(usable_cores(jobs))
        try:
            list(pool.map(run, pieces.covering_windows()))
        finally:
            pool.shutdown(cancel_futures=True)
        return logits[len(_LEAD_IN) :]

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
            size, _ = tagger.session.get_outputs()[0].shape[-1], tagger.tokenizer
        except Exception as error:  # both libraries raise bare exceptions
            raise ValueError(str(error)) from error
        if size != tagger.outputs.size:
            raise ValueError("its network and its labels differ")
        return tagger

    @classmethod
    def trained(
        cls,
        dialogues: Sequence[Dialogue],
        base: str,
        *,
        steps: int | None,
        seed: int,
        weights: Sequence[float] | None = None,
        given_share: float | None = None,
        checkpoints: Path | None = None,
    ) -> Self:
        """Fine-tune ``base``: ``shipped``, an encoder model file, or a hub name or folder."""
        try:
            import torch

            from dimseg.tagging.sequence import fine_tuning, network
        except ImportError:
            raise UsageError(
                "Training an encoder needs PyTorch. "
                "Install dimseg with its extra: pip install '.[encoder]'"
            ) from None
        outputs = Outputs.of(dialogues)
        torch.manual_seed(seed)
        net, tokenizer = _starting_point(base, outputs)
        steps = steps or fine_tuning.default_steps(dialogues)
        shares = {} if given_share is None else {"given_share": given_share}
        fine_tuning.fine_tune(
            net,
            tokenizer,
            outputs,
            dialogues,
            weights or [1.0] * len(dialogues),
            steps=steps,
            seed=seed,
            checkpoints=checkpoints or cache_folder() / "checkpoints",
            **shares,
        )
        config = json.loads(net.encoder.config.to_json_string(use_diff=False))
        config.pop("_name_or_path", None)
        settings = {
            "classifier": cls.kind,
            "encoder": Path(base).name if Path(base).exists() else base,
            "steps": steps,
            "seed": seed,
        }
        return cls(
            Card.of(dialogues, settings), outputs, network.exported(net), tokenizer.to_str(), config
        )


def _starting_point(base: str, outputs: Outputs) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer, logging

    from dimseg.tagging.sequence import network

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    if base == SHIPPED or Path(base).is_file():
        earlier = load_model(SHIPPED_MODEL if base == SHIPPED else Path(base))
        if not isinstance(earlier, EncoderTagger):
            raise UsageError(f"{base} is a {earlier.kind} model. --encoder takes an encoder.")
        net = network.restored(earlier.graph, earlier.config, earlier.outputs.size)
        network.replace_heads(net, outputs.size, _shared_columns(earlier.outputs, outputs))
        return net, earlier.tokenizer
    try:
        encoder = AutoModel.from_pretrained(
            base, use_safetensors=True, trust_remote_code=False, **network.ENCODER_SETTINGS
        )
        tokenizer = AutoTokenizer.from_pretrained(base, trust_remote_code=False).backend_tokenizer
    except (OSError, ValueError) as error:
        raise InputError(
            f"{base}: cannot be loaded as an encoder ({str(error).splitlines()[0]}). "
            "Give a hub name or a folder with safetensors."
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return network.Network(encoder, outputs.size), tokenizer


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
