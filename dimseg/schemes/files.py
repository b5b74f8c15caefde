"""Reading scheme files, and naming the mistakes in them."""

import difflib
import tomllib
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from dimseg.errors import InputError, choose
from dimseg.runtime.text import decode_text
from dimseg.schemes.meaning import Feature, Features, Meaning
from dimseg.schemes.scheme import FLAT_DIMENSION, Case, Label, Scheme

_DATA = Path(__file__).with_name("data")
_FLAGS = ("general", "extension", "gives_way", "separate")
_LABEL_KEYS = (
    "means",
    "always",
    "never",
    "usually",
    "when",
    "also",
    "parent",
    "dimension",
    "variants",
)
_TEXTS = ("title", "source", "default_dimension", "joiners", "ignored_after")


@cache
def built_in_schemes() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _DATA.glob("*.toml") if path.stem != "features"))


def load_scheme(name: str | Path) -> Scheme:
    """A built-in scheme by name, or a user's from its ``.toml`` file."""
    if str(name).lower().endswith(".toml"):
        return _load_file(str(name), _changed_at(Path(name)))
    return _load_built_in(choose("scheme", str(name), built_in_schemes()))


def _changed_at(path: Path) -> int:
    return path.stat().st_ctime_ns if path.is_file() else 0


@lru_cache(maxsize=16)
def _load_file(name: str, changed_at: int) -> Scheme:
    return _SchemeFile(Path(name), name).parse()


@cache
def _load_built_in(name: str) -> Scheme:
    return _SchemeFile(_DATA / f"{name}.toml", name).parse()


@cache
def read_shared_definitions() -> dict[str, Any]:
    """The features, situations and word lists that all schemes share."""
    return tomllib.loads((_DATA / "features.toml").read_text(encoding="utf-8"))


class _SchemeFile:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name, self.mistakes = path, name, list[str]()
        try:
            self.data = tomllib.loads(decode_text(path.read_bytes()) or "?")
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path}: cannot be read as a scheme: {error}.") from error

    def parse(self) -> Scheme:
        self._keep_known(
            "key", self.data, [*_TEXTS, "features", "dimensions", "labels"], "the file"
        )
        self._read_features()
        self.dimensions: dict[str, Label] = {}
        for name, entry in (self._read_section("dimensions") or {FLAT_DIMENSION: {}}).items():
            self.dimensions[name] = self._read_label(name, entry, None)
        self.labels: dict[str, Label] = {}
        for name, entry in self._read_section("labels").items():
            parents = self._keep_known(
                "parent", _read_names(entry, "parent"), self.labels, f"label {name}"
            )
            self.labels[name] = self._read_label(
                name, entry, self.labels[parents[0]] if parents else None
            )
        self._check_labels_differ()
        default = _read_names(self.data, "default_dimension")
        self._keep_known("dimension", default, self.dimensions, "default_dimension")
        if not self.labels:
            self.mistakes.append("there are no labels; list them under [labels]")
        if self.mistakes:
            raise InputError("\n".join(f"{self.path}: {mistake}." for mistake in self.mistakes))
        texts = {key: str(self.data[key]) for key in _TEXTS if key in self.data}
        texts = {"title": self.path.stem, "source": "", **texts}
        return Scheme(
            self.name,
            features=self.features,
            dimensions=self.dimensions,
            labels=self.labels,
            **texts,
        )

    def _read_section(self, name: str) -> dict[str, dict[str, Any]]:
        section = self.data.get(name, {})
        if isinstance(section, dict) and all(isinstance(entry, dict) for entry in section.values()):
            return section
        self.mistakes.append(f'each line of [{name}] must look like  name = {{ means = "…" }}')
        return {}

    def _read_features(self) -> None:
        entries = {**read_shared_definitions()["features"], **self._read_section("features")}
        features = {}
        for name, entry in entries.items():
            self._keep_known("key", entry, ["means", "implies", "one_of"], f"feature {name}")
            implies = self._keep_known(
                "feature", _read_names(entry, "implies"), entries, f"feature {name}"
            )
            features[name] = Feature(entry.get("means", ""), tuple(implies), entry.get("one_of"))
        self.features = Features(features)

    def _read_label(self, name: str, entry: dict[str, Any], parent: Label | None) -> Label:
        place = f"label {name}"
        self._keep_known("key", entry, [*_LABEL_KEYS, *_FLAGS], place)
        always, never, usually = (
            self._keep_known("feature", _read_names(entry, key), self.features.features, place)
            for key in ("always", "never", "usually")
        )
        dimensions = self._keep_known(
            "dimension", _read_names(entry, "dimension"), self.dimensions, place
        )
        dimension = dimensions[0] if dimensions else parent.dimension if parent else None
        meaning = self.features.meaning(always, never)
        for inherited in (parent, self.dimensions.get(dimension or "")):
            meaning |= inherited.meaning if inherited else Meaning()
        usual = meaning | self.features.meaning(usually)
        cases = tuple(self._read_cases(entry.get("when", {}), meaning, place))
        for reading in (usual, *(case.meaning for case in cases)):
            if clash := reading.contradictions:
                shown = ", ".join(self.features.essential(Meaning(clash))[0])
                self.mistakes.append(
                    f"{place} contradicts itself: it both has and cannot have {shown}"
                )
                break
        also = entry["also"] if isinstance(entry.get("also"), list) else _read_names(entry, "also")
        return Label(
            name,
            str(entry.get("means", "")),
            meaning,
            usual,
            parent.name if parent else None,
            dimension,
            tuple(self._read_act(act, place) for act in also),
            tuple(_read_names(entry, "variants")),
            cases=cases,
            **{flag: bool(entry.get(flag)) for flag in _FLAGS},
        )

    def _read_cases(self, when: Any, certain: Meaning, place: str) -> Iterator[Case]:
        if not isinstance(when, dict):
            self.mistakes.append(f'{place}: when must look like  when = {{ asks = "negative" }}')
            return
        known = read_shared_definitions()["situations"]
        for names, acts in when.items():
            situations = self._keep_known("situation", names.split(), known, place)
            listed = acts if isinstance(acts, list) and acts else [acts or ""]
            main, *also = (self._read_act(act, place) for act in listed)
            yield Case(frozenset(situations), certain | main, tuple(also))

    def _read_act(self, act: Any, place: str) -> Meaning:
        names = [feature.lstrip("!") for feature in str(act).split()]
        known = self._keep_known("feature", names, self.features.features, place)
        return self.features.parse(str(act)) if known == names else Meaning()

    def _check_labels_differ(self) -> None:
        first: dict[object, str] = {}
        for label in self.labels.values():
            twin = first.setdefault((label.dimension, label.meaning, label.also), label.name)
            if twin != label.name:
                self.mistakes.append(
                    f"nothing separates the labels {twin} and {label.name}; give one of them a "
                    "feature, which you can declare under [features]"
                )

    def _keep_known(
        self, what: str, names: Collection[str], known: Collection[str], place: str
    ) -> list[str]:
        for name in names:
            if name not in known:
                close = difflib.get_close_matches(name, list(known), n=1)
                hint = f"; did you mean {close[0]}?" if close else ""
                order = " (a parent comes before its children)" if what == "parent" else ""
                self.mistakes.append(f"{place} has the unknown {what} {name!r}{order}{hint}")
        return [name for name in names if name in known]


def _read_names(entry: dict[str, Any], key: str) -> list[str]:
    value = entry.get(key, [])
    return [str(name) for name in value] if isinstance(value, list) else str(value).split()
