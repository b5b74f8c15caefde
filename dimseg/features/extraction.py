"""The one way from units to their features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from dimseg.features.columns import Columns
from dimseg.features.context import Context
from dimseg.features.groups import GROUPS, NEED_AUDIO, history_length
from dimseg.features.instances import Instances
from dimseg.features.prosody.recordings import load_tracks
from dimseg.features.prosody.track import Track
from dimseg.features.timeline import Timeline
from dimseg.segmentation import Segmenter, Unit


@dataclass(eq=False)
class FeatureExtractor:
    """Features of any units of some dialogues. Each recording is analysed once.

    Attributes
    ----------
    needed
        For each dialogue, units whose sound is needed beside that of its turns.
    annotated_links
        Whether annotated reply links and addressees may be used. They give labels away.
    expects_sound
        Whether to warn of missing sound even where no dialogue has any.
    """

    segmenters: Sequence[Segmenter]
    groups: Sequence[str]
    needed: Sequence[Sequence[Unit]]
    annotated_links: bool = False
    contour_points: int = 0
    ignore_clicks: bool = True
    expects_sound: bool = False
    jobs: int | None = None

    @cached_property
    def tracks(self) -> Sequence[Mapping[str, Track]]:
        """For each dialogue, the pitch and intensity of its speakers who have sound."""
        speakers = (speaker for each in self.segmenters for speaker in each.dialogue.speakers)
        has_sound = self.expects_sound or any(speaker.audio for speaker in speakers)
        if NEED_AUDIO.isdisjoint(self.groups) or not has_sound:
            return [{} for _ in self.segmenters]
        return load_tracks(
            self.segmenters, self.needed, ignore_clicks=self.ignore_clicks, jobs=self.jobs
        )

    @cached_property
    def history_length(self) -> int:
        return history_length(segmenter.dialogue for segmenter in self.segmenters)

    def instances(
        self, index: int, units: Sequence[Unit], context: Context | None = None
    ) -> Instances:
        """Units of one dialogue. Without a ``context``, they are each other's, with no tags."""
        return Instances(
            Timeline(self.segmenters[index], units),
            context,
            None,
            self.tracks[index],
            self.history_length,
            self.annotated_links,
            self.contour_points,
        )

    def by_group(self, instances: Instances) -> dict[str, Columns]:
        return {group: GROUPS[group](instances) for group in self.groups}

    def columns(self, instances: Instances) -> Columns:
        groups = self.by_group(instances).values()
        return {name: values for columns in groups for name, values in columns.items()}


def extract_features(
    segmenters: Sequence[Segmenter],
    units: Sequence[Sequence[Unit]],
    groups: Sequence[str],
    *,
    jobs: int | None = None,
) -> list[Columns]:
    """For each dialogue, the features of its units. No label is looked at."""
    extractor = FeatureExtractor(segmenters, groups, units, jobs=jobs)
    unlabelled = ([unit._replace(segments=()) for unit in own] for own in units)
    return [extractor.columns(extractor.instances(*pair)) for pair in enumerate(unlabelled)]
