"""What a reader is told beside its file."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from dimseg.formats.base.mapping import Role, TierMapping


@dataclass
class ReadRequest:
    """
    Attributes
    ----------
    scheme
        The scheme asked for, which picks the view of a corpus that has two.
    files, named
        Every file of this call, among which a reader may look for a companion, and those of them
        that the user named rather than their folder.
    companions
        Filled by readers: files read as part of another, such as a segment table's words.
    found
        Filled by readers: each tier's or column's role, or None where it is not known.
    passed_over, stray_audio
        The ids that `only` left out, and the recordings that no transcript turned out to use.
    """

    scheme: str | None = None
    only: tuple[str, ...] = ()
    mapping: TierMapping = field(default_factory=TierMapping)
    jobs: int | None = None
    files: list[Path] = field(default_factory=list)
    named: set[Path] = field(default_factory=set)
    companions: set[Path] = field(default_factory=set)
    found: dict[str, Role | None] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)
    stray_audio: list[Path] = field(default_factory=list)

    def wants(self, dialogue_id: str) -> bool:
        name = dialogue_id.casefold()
        if self.only and not any(
            name == pattern.casefold() or fnmatchcase(name, pattern.casefold())
            for pattern in self.only
        ):
            self.passed_over.append(dialogue_id)
            return False
        return True
