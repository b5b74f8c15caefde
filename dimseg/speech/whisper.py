"""Whisper, for up to 30 seconds of sound at a time.

Its own word times are not asked for: they take most of its running time and can be seconds out.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from dimseg.audio.channel import ANALYSIS_RATE
from dimseg.dialogue import Interval
from dimseg.errors import UsageError
from dimseg.speech.microphones import Sound
from dimseg.speech.pretrained import loading_model, require_extra

ENGLISH = "en"
_TOKENS_PER_SECOND, _SPARE_TOKENS = 10, 20  # more than anyone says; it ends a loop
_SECONDS_PER_TIMESTAMP = 0.02


class Whisper:
    def __init__(self, name: str) -> None:
        require_extra("A recording with no transcript", "torch", "transformers")
        import torch
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        with loading_model(name, "--recogniser", "Whisper"):
            self.processor = WhisperProcessor.from_pretrained(name)
            self.network = WhisperForConditionalGeneration.from_pretrained(
                name, use_safetensors=True, dtype=torch.float32
            ).eval()
        settings = self.network.generation_config
        self.name, self.first_timestamp = name, settings.no_timestamps_token_id + 1
        codes = settings.lang_to_id if getattr(settings, "is_multilingual", False) else {}
        self.languages = {number: code.strip("<|>") for code, number in codes.items()}

    def _features(self, sounds: Sequence[Sound]) -> Any:
        features = self.processor(list(sounds), sampling_rate=ANALYSIS_RATE, return_tensors="pt")
        return features.input_features

    def detect_language(self, sound: Sound) -> str:
        if not self.languages:
            return ENGLISH
        return self.languages[int(self.network.detect_language(self._features([sound]))[0])]

    def recognise(
        self, sounds: Sequence[Sound], language: str, prompt: str, timed: bool
    ) -> list[list[Interval]]:
        """Each sound's text; if ``timed``, in stretches with rough times, at a cost in accuracy."""
        if language not in (self.languages.values() or [ENGLISH]):
            raise UsageError(
                f"{self.name} does not know the language {language!r}. Give --language a code such "
                "as en, de or fr, and --recogniser a multilingual model."
            )
        durations = [len(sound) / ANALYSIS_RATE for sound in sounds]
        tokens = self.network.generate(
            self._features(sounds),
            language=language if self.languages else None,
            prompt_ids=self.processor.get_prompt_ids(prompt, "pt") if prompt else None,
            return_timestamps=timed,
            force_unique_generate_call=True,
            num_beams=1,
            max_new_tokens=round(max(durations) * _TOKENS_PER_SECOND) + _SPARE_TOKENS,
        ).tolist()
        after_prompt = tokens[0].index(self.network.config.decoder_start_token_id)
        return list(map(self._split, (row[after_prompt:] for row in tokens), durations))

    def _split(self, tokens: list[int], duration: float) -> list[Interval]:
        stretches, start, pending = [], 0.0, []
        for token in [*tokens, self.first_timestamp + round(duration / _SECONDS_PER_TIMESTAMP)]:
            if token < self.first_timestamp:
                pending.append(token)
                continue
            end = min(max((token - self.first_timestamp) * _SECONDS_PER_TIMESTAMP, start), duration)
            if text := self.processor.decode(pending, skip_special_tokens=True).strip():
                stretches.append(Interval(start, end, text))
            start, pending = end, []
        return stretches


load_whisper = lru_cache(maxsize=1)(Whisper)
