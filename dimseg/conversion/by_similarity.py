"""Conversion through the meta-model alone, with no training data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from dimseg.dialogue import Dialogue, Segment
from dimseg.errors import InputError, counted, listed
from dimseg.schemes import UNSPECIFIED, Mapped, Scheme, load_scheme, map_labels
from dimseg.segmentation import Segmenter, Unit


@dataclass
class Summary:
    """How many segments of each source label became which target labels."""

    source: Scheme
    target: Scheme
    outcomes: Counter[tuple[str, tuple[Mapped, ...]]] = field(default_factory=Counter)
    absorbed: int = 0

    def __str__(self) -> str:
        lost, vague, guessed, sources = (
            Counter[str](),
            Counter[str](),
            Counter[str](),
            dict[str, list[str]](),
        )
        for (label, mapped), size in self.outcomes.most_common():
            lost[label] += size * (not mapped)
            for each in mapped:
                shown = _shown(self.target, each.dimension, each.function)
                sources.setdefault(shown, []).append(label)
                general = each.function == UNSPECIFIED or self.target.labels[each.function].general
                vague[f"{label} as {shown}"] += size * general
                guessed[f"{label} as {shown}"] += size * (not each.guaranteed)
        lines = [
            f"Converted {counted(self.outcomes.total(), 'segment')} "
            f"from {self.source.name} to {self.target.name}."
        ]
        if merged := [
            f"{listed(labels, 5)} into {shown}"
            for shown, labels in sources.items()
            if len(labels) > 1
        ]:
            lines.append(f"  Merged: {'; '.join(merged[:8])}{'; and more' * (len(merged) > 8)}.")
        for heading, sizes in (
            ("Lost, since no label fits", lost),
            ("Left general, since the source says too little (--closest picks a label)", vague),
            ("Given the closest label, which the source does not guarantee", guessed),
        ):
            if +sizes:
                lines.append(
                    f"  {heading}: "
                    f"{listed(f'{name} ({size:,})' for name, size in (+sizes).most_common())}."
                )
        if self.absorbed:
            lines.append(
                "  Lost, since their utterance has one label only: "
                f"{counted(self.absorbed, 'segment')}."
            )
        return "\n".join(lines)


def _shown(scheme: Scheme, dimension: str, function: str) -> str:
    return (
        function
        if scheme.flat or (dimension == scheme.default_dimension and function != UNSPECIFIED)
        else f"{dimension}:{function}"
    )


def convert(
    dialogues: Sequence[Dialogue], target: Scheme, *, closest: bool = False
) -> tuple[list[Dialogue], list[Summary]]:
    """The dialogues in the target scheme, and a summary for each scheme that they came from."""
    summaries: dict[str, Summary] = {}
    converted = []
    for dialogue in dialogues:
        if dialogue.scheme != target.name and dialogue.segments:
            dialogue = declare_scheme(dialogue, target) if dialogue.scheme is None else dialogue
        if dialogue.scheme not in (None, target.name):
            name = str(dialogue.scheme)
            if name not in summaries:
                summaries[name] = Summary(load_scheme(name), target)
            dialogue = _converted(dialogue, summaries[name], closest)
        converted.append(dialogue)
    return converted, list(summaries.values())


def declare_scheme(dialogue: Dialogue, scheme: Scheme) -> Dialogue:
    """The dialogue as one of this scheme, which must define its labels."""
    unknown = dict.fromkeys(
        repr(s.function) for s in dialogue.segments if scheme.parts(s.function) is None
    )
    if unknown:
        raise InputError(
            f"{dialogue.place}: {scheme.name} has no label {listed(unknown)}. "
            "Name the scheme that they "
            "belong to with --from-scheme; for your own, write a scheme file (docs/schemes.md)."
        )
    return dialogue.changed(scheme=scheme.name)


def reachable_dimensions(source: Scheme, annotated: Iterable[str], target: Scheme) -> list[str]:
    """The target's dimensions about which the annotated dimensions of the source say something."""
    reached = {
        mapped.dimension
        for dimension in annotated
        for label in source.labels_in(next(iter(source.dimensions)) if source.flat else dimension)
        for mapped in map_labels(source, dimension, label.name, target) or ()
    }
    return [name for name in target.dimensions if name in reached]


def _converted(dialogue: Dialogue, summary: Summary, closest: bool) -> Dialogue:
    source, target = summary.source, summary.target
    made: dict[str, list[Segment]] = {}
    unlabelled = set(dialogue.unlabelled)
    stretches, utterances = (
        [(segment, segment.words) for segment in dialogue.segments],
        dialogue.utterances,
    )
    if target.flat and not source.flat:
        stretches = main_acts(dialogue, source, target)
        utterances = tuple(words for _, words in stretches if words)
        summary.absorbed += len(dialogue.segments) - len({segment.id for segment, _ in stretches})
    taken, seen = set(dialogue.segment_index), set()
    for segment, words in stretches:
        mapped = map_labels(source, segment.dimension, segment.function, target, closest=closest)
        summary.outcomes[_shown(source, segment.dimension, segment.function), mapped or ()] += 1
        unlabelled.update(words if mapped is None else ())
        for dimension, function, _ in mapped or ():
            if (dimension, words, segment.drawn) in seen:
                continue
            seen.add((dimension, words, segment.drawn))
            name = segment.id
            while segment.id in made and name in taken:
                name += "b"
            taken.add(name)
            drawn = segment.drawn if words == segment.words else ()
            made.setdefault(segment.id, []).append(
                replace(
                    segment,
                    id=name,
                    dimension=dimension,
                    function=function,
                    words=words,
                    drawn=drawn,
                )
            )
    segments = [
        s if s.responds_to in made else replace(s, responds_to=None)
        for own in made.values()
        for s in own
    ]
    return replace(
        dialogue,
        segments=tuple(segments),
        scheme=target.name,
        origin=dialogue.origin or source.name,
        dimensions=tuple(reachable_dimensions(source, dialogue.dimensions, target)),
        utterances=utterances,
        unlabelled=tuple(sorted(unlabelled)),
    )


def main_acts(
    dialogue: Dialogue, source: Scheme, target: Scheme
) -> list[tuple[Segment, tuple[int, ...]]]:
    """The utterances of a flat scheme, each with its main segment.

    That is one that the target can name, then the longest. A unit with nothing to name, such as a
    filler, belongs to the next utterance of its turn, or else to the one before.
    """
    order, segmenter = (
        {name: rank for rank, name in enumerate(source.dimensions)},
        Segmenter(dialogue),
    )

    def is_named(segment: Segment) -> bool:
        mapped = map_labels(source, segment.dimension, segment.function, target) or ()
        return (
            any(each.function != UNSPECIFIED for each in mapped)
            or segment.dimension == source.default_dimension
        )

    def main_of(unit: Unit) -> Segment:
        words, own = set(unit.words), (dialogue.segments[index] for index in unit.segments)
        return min(
            own,
            key=lambda s: (
                not is_named(s),
                -len(words.intersection(s.words)),
                order.get(s.dimension, len(order)),
            ),
        )

    def turn_of(unit: Unit) -> int:
        return segmenter.turn_of[unit.words[0]]

    found: list[tuple[Segment, tuple[int, ...]]] = []
    for _, turn in groupby(
        sorted((unit for unit in segmenter.uniform if unit.segments), key=turn_of), turn_of
    ):
        waiting, first = tuple[int, ...](), len(found)
        for unit in turn:
            main, waiting = main_of(unit), waiting + unit.words
            if is_named(main) or dialogue.utterances:
                found.append((main, waiting))
                waiting = ()
        if waiting:
            main, earlier = found.pop() if len(found) > first else (main, ())
            found.append((main, earlier + waiting))
    found.sort(key=lambda pair: pair[1])
    return found + [(segment, ()) for segment in dialogue.segments if not segment.words]
