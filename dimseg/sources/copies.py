"""Reading a dialogue once where a folder also holds what dimseg made of it.

``tag talks -o talks/tagged`` leaves each dialogue in ``talks`` twice. Of two such files the one
with acts is read, and otherwise the original. Two annotators' folders side by side are both read.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, permutations
from pathlib import Path

from dimseg.dialogue import Dialogue
from dimseg.errors import listed, warn
from dimseg.formats.base.request import ReadResult
from dimseg.formats.provenance import was_written_by_dimseg

_SHARED_WORDS = 0.8
"""A copy may have had some of its words corrected."""
_MOST_COMPARED = 10


@dataclass(eq=False)
class _Candidate:
    dialogue: Dialogue
    path: Path
    output: Path | None

    @cached_property
    def is_written(self) -> bool:
        return was_written_by_dimseg(self.path)

    @cached_property
    def is_output(self) -> bool:
        return _is_output(self.path, self.output)

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(self.dialogue.words.tokens)

    @property
    def rank(self) -> tuple[int, ...]:
        """The higher is read."""
        has_acts = bool(self.dialogue.segments)
        return not self.is_output, has_acts, not self.is_written, -len(self.path.parts)


def without_copies(
    results: Mapping[Path, ReadResult], output: Path | None
) -> tuple[dict[Path, ReadResult], set[Path]]:
    """One folder's results without the copies, and the files of ``output`` that are no input."""
    target = output.resolve() if output else None
    candidates = [_Candidate(d, path, target) for path in results for d in results[path].dialogues]
    read_instead = {
        copy: original
        for group in _likely_groups(candidates)
        for original, copy in permutations(group, 2)
        if _gives_way(copy, original)
    }
    if others := [copy for copy in read_instead if not copy.is_output]:
        pairs = dict.fromkeys(f"{copy.path} for {read_instead[copy].path}" for copy in others)
        warn(
            f"A dialogue that is there twice is read once. Passed over {listed(pairs, 3)}. "
            "To choose otherwise, name the files or the folder that you mean."
        )
    dropped, kept = {id(copy.dialogue) for copy in read_instead}, dict(results)
    for path in {copy.path for copy in read_instead}:
        dialogues = [d for d in results[path].dialogues if id(d) not in dropped]
        kept[path] = replace(results[path], dialogues=dialogues)
        if not dialogues:
            del kept[path]
    unread = (path for path in results if path not in kept or not kept[path].dialogues)
    return kept, {path for path in unread if _is_output(path, target)}


def _is_output(path: Path, output: Path | None) -> bool:
    """Whether the file may be what the running command wrote the last time."""
    if output is None or output not in (path.resolve(), path.parent.resolve()):
        return False
    return was_written_by_dimseg(path)


def _likely_groups(candidates: list[_Candidate]) -> Iterator[list[_Candidate]]:
    """Those of one id; and since some formats take the id from the file, pairs of equal words."""
    by_id: dict[str, list[_Candidate]] = {}
    for candidate in candidates:
        by_id.setdefault(candidate.dialogue.id.rpartition("/")[2], []).append(candidate)
    for group in by_id.values():
        parts = [group] if len(group) <= _MOST_COMPARED else _group_by_words(group)
        yield from (part for part in parts if len(part) <= _MOST_COMPARED)
    has_forms = len({candidate.path.suffix for candidate in candidates}) > 1
    if has_forms and len(by_id) > 1 and any(candidate.is_written for candidate in candidates):
        for group in _group_by_words(candidates):
            if len(group) <= _MOST_COMPARED:
                pairs = map(list, combinations(group, 2))
                yield from (pair for pair in pairs if pair[0].path.suffix != pair[1].path.suffix)


def _group_by_words(candidates: Iterable[_Candidate]) -> Iterable[list[_Candidate]]:
    groups: dict[frozenset[tuple[str, int]], list[_Candidate]] = {}
    for candidate in candidates:
        if candidate.words:
            groups.setdefault(frozenset(candidate.words.items()), []).append(candidate)
    return groups.values()


def _gives_way(copy: _Candidate, original: _Candidate) -> bool:
    if copy.path == original.path or not (copy.is_written or original.is_written):
        return False
    if copy.rank == original.rank:
        side_by_side = copy.path.parent != original.path.parent
        if side_by_side and copy.path.suffix == original.path.suffix:
            return False
        if _when_written(copy.path) < _when_written(original.path):
            return False
    elif copy.rank > original.rank:
        return False
    shared = (copy.words & original.words).total()
    return copy.is_output or shared >= _SHARED_WORDS * max(
        copy.words.total(), original.words.total()
    )


def _when_written(path: Path) -> tuple[int, Path]:
    return path.stat().st_mtime_ns, path
