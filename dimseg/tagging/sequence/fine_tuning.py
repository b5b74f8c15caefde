"""Training the encoder tagger on random windows, with a checkpoint to go on from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from dimseg.dialogue import Dialogue
from dimseg.runtime.progress import track
from dimseg.tagging.partial_labels import OpenLabels
from dimseg.tagging.sequence.network import Network
from dimseg.tagging.sequence.outputs import LINK, MEMBERSHIP, Outputs
from dimseg.tagging.sequence.pieces import N_CUES, WINDOW, Pieces
from dimseg.tagging.sequence.view import CUES, View, as_typed, view_of

WINDOWS_PER_STEP = 16
_ENCODER_RATE, _NEW_RATE = 2.5e-4, 1e-3
_UNTIMED_SHARE, _UNPUNCTUATED_SHARE, _GIVEN_SHARE = 0.3, 0.55, 0.06
_STEPS_BETWEEN_CHECKPOINTS = 100


@dataclass(eq=False)
class _Text:
    """A dialogue as one kind of transcript, and how often to draw from it."""

    view: View
    given: View
    pieces: Pieces
    allowed: NDArray[np.bool_]
    weight: float


def _texts(
    dialogues: Sequence[Dialogue], weights: Sequence[float], outputs: Outputs, tokenizer: Any
) -> list[_Text]:
    texts, open_labels, known = [], OpenLabels(dialogues), dict[str, list[int]]()
    for dialogue, weight in track(
        zip(dialogues, weights, strict=True), "Preparing", len(dialogues)
    ):
        timed = (
            [(dialogue, 1 - _UNTIMED_SHARE), (as_typed(dialogue), _UNTIMED_SHARE)]
            if dialogue.words.timed
            else []
        )
        for variant, share in timed or [(dialogue, 1.0)]:
            if len(view := view_of(variant)):
                pieces = Pieces.of(view, tokenizer, known)
                given = view.with_boundaries(
                    variant.utterances or [s.words for s in variant.segments]
                )
                allowed = outputs.allowed(variant, open_labels)[view.positions]
                texts.append(_Text(view, given, pieces, allowed, weight * share * len(pieces)))
    return texts


def _batch(
    texts: Sequence[_Text], outputs: Outputs, random: np.random.Generator, given_share: float
) -> list[NDArray[Any]]:
    """Windows run on from one short dialogue into another, so none needs padding."""
    shares = np.array([text.weight for text in texts])
    columns: tuple[list[Any], ...] = ([], [], [])
    for _ in range(WINDOWS_PER_STEP):
        given, bare, room = (
            random.random() < given_share,
            random.random() < _UNPUNCTUATED_SHARE,
            WINDOW,
        )
        while room:
            text = texts[random.choice(len(texts), p=shares / shares.sum())]
            # Starts beyond the ends are pulled in,
            # so a dialogue's edges are seen as often as its middle.
            last = max(len(text.pieces) - room, 0)
            start = int(np.clip(random.integers(-room // 2, last + room // 2 + 1), 0, last))
            ids, cues = (
                part[:room]
                for part in text.pieces.window(text.given if given else text.view, start)
            )
            words = text.pieces.word_of[start : start + len(ids)]
            allowed = (
                text.allowed[words]
                | (text.pieces.first[words] != np.arange(start, start + len(ids)))[:, None]
            )
            if bare:
                column = CUES.index("punctuation")
                cues[:, column] -= text.view.cues[words, column]
            for dimension in outputs.functions if given else ():
                allowed[:, outputs.columns(dimension, LINK)] = True
            for column_of_batch, part in zip(columns, (ids, cues, allowed), strict=True):
                column_of_batch.append(part)
            room -= len(ids)
    ids, cues, allowed = map(np.concatenate, columns)
    return [ids.reshape(-1, WINDOW), cues.reshape(-1, WINDOW, N_CUES), allowed]


def _loss(logits: torch.Tensor, allowed: torch.Tensor, outputs: Outputs) -> torch.Tensor:
    """For each head, minus the log of the probability on the choices that the reference allows."""
    total = logits.new_zeros(())
    starts = outputs.head_starts.tolist()
    for start, stop in pairwise(starts):
        head = logits[:, start:stop]
        kept = head.masked_fill(~allowed[:, start:stop], -1e4)
        # Every word of a segment repeats its function, so that head would outweigh the boundaries.
        weight = 1.0 if starts.index(start) % 3 in (MEMBERSHIP, LINK) else 0.4
        total = total + weight * (head.logsumexp(1) - kept.logsumexp(1)).mean()
    return total


def fine_tune(
    network: Network,
    tokenizer: Any,
    outputs: Outputs,
    dialogues: Sequence[Dialogue],
    weights: Sequence[float],
    *,
    steps: int,
    seed: int,
    checkpoints: Path,
    given_share: float = _GIVEN_SHARE,
) -> None:
    """Train in place. Called again with the same data and settings, it goes on where it stopped."""
    texts = _texts(dialogues, weights, outputs, tokenizer)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device).train()
    network.encoder.get_input_embeddings().requires_grad_(False)
    trained = [
        (name.startswith("encoder."), value)
        for name, value in network.named_parameters()
        if value.requires_grad
    ]
    rates = {
        True: _ENCODER_RATE * min(384 / network.encoder.config.hidden_size, 1) ** 2,
        False: _NEW_RATE,
    }
    groups = [
        {"params": [value for old, value in trained if old == kind], "lr": rate}
        for kind, rate in rates.items()
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)

    digest = hashlib.sha256(repr((steps, seed, outputs, given_share, list(weights))).encode())
    for values in (
        *(part for text in texts for part in (text.pieces.ids, text.allowed)),
        trained[0][1].detach().cpu().numpy(),
    ):
        digest.update(values.tobytes())
    checkpoint, done = checkpoints / f"{digest.hexdigest()[:24]}.pt", 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["done"]

    fast_halves = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    for step in track(range(done, steps), "Training", steps - done):
        torch.manual_seed(seed * steps + step)
        batch = _batch(texts, outputs, np.random.default_rng([seed, step]), given_share)
        ids, cues, allowed = (torch.from_numpy(part).to(device) for part in batch)
        for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
            group["lr"] = rate * min(
                (step + 1) / (0.04 * steps + 1), (steps - step) / (0.8 * steps), 1.0
            )
        with torch.autocast(device, torch.bfloat16, enabled=fast_halves):
            logits = network(ids, cues)
        _loss(logits.float().flatten(0, 1), allowed, outputs).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if (step + 1) % _STEPS_BETWEEN_CHECKPOINTS == 0:
            checkpoints.mkdir(parents=True, exist_ok=True)
            state = {
                "network": network.state_dict(),
                "optimiser": optimiser.state_dict(),
                "done": step + 1,
            }
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.eval()


def default_steps(dialogues: Sequence[Dialogue]) -> int:
    """About eight passes over the words, within bounds."""
    words = sum(len(dialogue.words) for dialogue in dialogues)
    return int(np.clip(8 * words / (WINDOW * WINDOWS_PER_STEP), 60, 3000))
