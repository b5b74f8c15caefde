"""How a tagger declares its options: once, as the fields of its settings.

The command line builds its options from these declarations, so nothing heavy is imported here or
in a module that declares some.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from dimseg.errors import UsageError, listed

Several = list[str]
"""The type of an option that is repeated, or lists names with commas."""


class Option(NamedTuple):
    name: str
    type: Any
    help: str
    metavar: str | None


def option(default: Any, help: str, metavar: str | None = None, type: Any = str) -> Any:
    """A field of some settings, with what the command line shows and takes for it."""
    return field(default=default, metadata={"type": type, "help": help, "metavar": metavar})


@dataclass(frozen=True)
class Settings:
    """A tagger's options. A subclass declares them as fields, and checks them after its parent."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            if declared.metadata.get("type") == Several:
                self._set(declared.name, _split_names(getattr(self, declared.name)))

    def _set(self, name: str, value: Any) -> None:
        """Put the parsed form of an option in place of what the user typed."""
        object.__setattr__(self, name, value)

    @classmethod
    def names(cls) -> list[str]:
        return [declared.name for declared in fields(cls)]

    def record(self) -> dict[str, Any]:
        """The settings as a model file holds them."""
        return {name: getattr(self, name) for name in self.names()}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(**{name: record[name] for name in cls.names() if name in record})

    @classmethod
    def split_options(cls, options: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
        """The options that belong to these settings and have a value, and all the others."""
        mine = {name: value for name, value in options.items() if name in cls.names()}
        return drop_unset(mine), {name: options[name] for name in options if name not in mine}


def _split_names(given: Any) -> tuple[str, ...]:
    texts = given if isinstance(given, list | tuple | set) else [given]
    return tuple(name.strip() for text in texts for name in str(text).split(","))


def drop_unset(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, (), [])}


def declared_options(*settings_types: type[Settings]) -> list[Option]:
    """Each option once; the first declaration of a name gives its help."""
    options: dict[str, Option] = {}
    for settings_type in settings_types:
        for declared in fields(settings_type):
            options.setdefault(declared.name, Option(declared.name, **declared.metadata))
    return list(options.values())


def refuse_options(names: Collection[str], user: str, remedy: str = "") -> None:
    """Raise if there are any, since ``user`` would ignore them."""
    if names:
        flags = listed(f"--{name.replace('_', '-')}" for name in names)
        verb, pronoun = ("does", "it") if len(names) == 1 else ("do", "them")
        raise UsageError(f"{flags} {verb} not apply to {user}. Leave {pronoun} out{remedy}.")
