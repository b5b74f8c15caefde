"""Distillation: large networks' probabilities as targets for a small one.

The teachers also speak where the reference is silent, so the student learns every dimension from
every dialogue.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from dimseg.runtime.progress import track
from dimseg.tagging.fine_tuning.batches import Example
from dimseg.tagging.fine_tuning.network import Network, device, half_precision
from dimseg.tagging.sequence.outputs import OUTSIDE, Outputs
from dimseg.tagging.sequence.subwords import NO_WORD, Vocabulary, Window

_WINDOWS_AT_ONCE = 128


@torch.inference_mode()
def add_soft_targets(
    examples: Sequence[Example],
    teachers: Sequence[Network],
    vocabulary: Vocabulary,
    outputs: Outputs,
) -> list[Example]:
    """The examples with the teachers' mean probabilities."""
    soft_targets = [np.empty(example.allowed.shape, dtype=np.float16) for example in examples]
    for batch in _batches(examples, vocabulary):
        owners, windows = zip(*batch, strict=True)
        ids, cues, _ = (torch.from_numpy(np.stack(part)) for part in zip(*windows, strict=True))
        with half_precision():
            logits = torch.stack([each(ids.to(device()), cues.to(device())) for each in teachers])
        rows = _probabilities(logits.float(), outputs).mean(0).half().cpu().numpy()
        for owner, window, own in zip(owners, windows, rows, strict=True):
            begins = window.words != NO_WORD
            soft_targets[owner][window.words[begins]] = own[begins]
    return [
        replace(example, soft_targets=own)
        for example, own in zip(examples, soft_targets, strict=True)
    ]


def _batches(
    examples: Sequence[Example], vocabulary: Vocabulary
) -> Iterator[list[tuple[int, Window]]]:
    """Windows of one size, each with its example's index."""
    waiting: defaultdict[int, list[tuple[int, Window]]] = defaultdict(list)
    for owner, example in enumerate(track(examples, "Asking the teacher", len(examples))):
        for window in vocabulary.split(example.view).covering_windows(example.view):
            waiting[len(window.ids)].append((owner, window))
            if len(waiting[len(window.ids)]) == _WINDOWS_AT_ONCE:
                yield waiting.pop(len(window.ids))
    yield from waiting.values()


def _probabilities(logits: torch.Tensor, outputs: Outputs) -> torch.Tensor:
    """Links and functions count as far as the word is in a hull: elsewhere none was learned."""
    heads = [each.softmax(-1) for each in logits.split(np.diff(outputs.head_starts).tolist(), -1)]
    weighted = []
    for membership, link, function in zip(heads[::3], heads[1::3], heads[2::3], strict=True):
        held = 1 - membership[..., OUTSIDE, None]
        weighted += [membership, link * held, function * held]
    return torch.cat(weighted, -1)
