"""Tiers per annotator: several tiers of one speaker's acts in one dimension, each by someone else.

The annotator is named by the mapping's ``{annotator}``, by ELAN's ``ANNOTATOR`` attribute, or by
what remains of a tier's name beside its dimension and speaker: ``DA_anna``, ``A - task - coder2``.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from dimseg.formats.base.builder import UNNAMED_SPEAKER
from dimseg.formats.base.mapping import Role, TierMapping
from dimseg.formats.tiers.raw_tier import RawTier
from dimseg.formats.tiers.roles import INPUT_ENDING, role_by_name

_EDGE = r"[\s_.@:-]"


def pick_annotator(
    tiers: Sequence[RawTier], roles: list[Role | None], mapping: TierMapping, wanted: str | None
) -> list[str]:
    """Change ``roles`` so that only one annotator's tiers are acts, and the others' plain tiers.

    Returns
    -------
    The annotators, if there are rivals. People who annotated different things are none.
    """
    candidates = _guess_annotators(tiers, roles, mapping)
    coders: dict[tuple[str | None, str | None], dict[str, None]] = defaultdict(dict)
    for tier, role in zip(tiers, candidates, strict=True):
        if role and role.annotator and tier.intervals:
            coders[role.name, role.speaker][role.annotator] = None
    contested = {lane: names for lane, names in coders.items() if len(names) > 1}
    annotators = list(dict.fromkeys(name for names in contested.values() for name in names))
    # By default, each dimension is read as the first of those who annotated it did.
    first = {dimension: next(iter(names)) for (dimension, _), names in reversed(contested.items())}
    for index, role in enumerate(candidates):
        if role and role.annotator in annotators:
            if role.annotator != (wanted or first.get(role.name, role.annotator)):
                name = f"{role.name} by {role.annotator}{INPUT_ENDING}"
                role = role._replace(kind="nothing", name=name)
            roles[index] = role
    return annotators


def _guess_annotators(
    tiers: Sequence[RawTier], roles: Sequence[Role | None], mapping: TierMapping
) -> list[Role | None]:
    """For each tier that may hold acts, its role with whoever may have made it."""
    speakers: set[str] = set()
    for tier, role in zip(tiers, roles, strict=True):
        if role and role.kind == "words":
            speakers.add(role.speaker or UNNAMED_SPEAKER)
        elif role and role.kind == "speaker":
            speakers.update(map(str.strip, tier.labels))
    # Beside "A - task", "C - task" is of someone who never speaks, and not by an annotator C.
    by_speaker = any(r and r.kind == "dimension" and r.speaker in speakers for r in roles)

    def guess(tier: RawTier, role: Role | None) -> Role | None:
        if role and role.kind != "dimension":
            return None
        named = role_by_name(tier.bare_name, mapping)
        explained = named is not None and named.speaker in {None, *speakers}
        if speakers and not (explained or mapping.role(tier.name) or mapping.role(tier.bare_name)):
            rest, speaker = _split_off_speaker(tier.bare_name, speakers)
            speaker, named = tier.participant or speaker, role_by_name(rest, mapping)
            if named and named.kind == "dimension" and (speaker or not by_speaker):
                return named._replace(speaker=speaker, annotator=tier.annotator or named.speaker)
        return role and role._replace(annotator=role.annotator or tier.annotator)

    return list(map(guess, tiers, roles))


def _split_off_speaker(name: str, speakers: Iterable[str]) -> tuple[str, str | None]:
    for speaker in sorted(sorted(speakers), key=len, reverse=True):
        within = re.search(
            rf"(?:^|{_EDGE}+){re.escape(speaker)}(?:$|{_EDGE}+)", name, re.IGNORECASE
        )
        if within:
            return "_".join(filter(None, [name[: within.start()], name[within.end() :]])), speaker
    return name, None
