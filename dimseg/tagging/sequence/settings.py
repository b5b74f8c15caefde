"""The options of the light tagger and of the encoder tagger."""

from dataclasses import dataclass

from dimseg.errors import UsageError
from dimseg.tagging.settings import Settings, Several, option

SHIPPED = "shipped"
_GROUPS_FROM_SOUND = ("prosody", "intonation", "phonetics")


@dataclass(frozen=True)
class LightSettings(Settings):
    without: tuple[str, ...] = option(
        (), "Feature groups to leave out; for the light tagger, prosody.", "GROUPS", Several
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if others := [name for name in self.without if name.lower() not in _GROUPS_FROM_SOUND]:
            raise UsageError(
                f"The light tagger can leave out prosody, but not {others[0]}. "
                "To choose among feature groups, give --classifier linear."
            )

    @property
    def prosody(self) -> bool:
        """Whether to use the sound, where there is some."""
        return not self.without


@dataclass(frozen=True)
class EncoderSettings(Settings):
    encoder: str = option(
        SHIPPED, "Fine-tune this: shipped, a model, a hub name or a folder.", "NAME"
    )
    steps: int | None = option(None, "The encoder's training steps.", "N", int)

    def __post_init__(self) -> None:
        self._set("encoder", str(self.encoder))
        if self.steps is not None and self.steps < 1:
            raise UsageError(f"--steps is at least 1, not {self.steps}.")
