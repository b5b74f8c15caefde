"""Which part of its corpus a dialogue belongs to: train, dev or test."""

import tomllib
from functools import cache
from pathlib import Path

_NAMES = {"train": "train", "training": "train", "test": "test"} | dict.fromkeys(
    ["dev", "val", "valid", "validation", "development"], "dev"
)


@cache
def _splits() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((Path(__file__).with_name("data") / "splits.toml").read_text("utf-8"))


def split_of(corpus: str, dialogue_id: str) -> str:
    parts = _splits()[corpus].items()
    return next((name for name, ids in parts if dialogue_id.startswith(tuple(ids))), "train")


def split_named(name: str) -> str | None:
    """The part that a folder's or file's name stands for."""
    return _NAMES.get(name.lower())
