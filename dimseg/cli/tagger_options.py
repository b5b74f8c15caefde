"""The taggers' options, as their settings declare them."""

from collections.abc import Collection

import click

from dimseg.cli.options import flag, option
from dimseg.tagging.settings import Option, Settings, Several, declared_options


def tagger_options(
    *settings_types: type[Settings], skip: Collection[str] = ()
) -> list[click.Option]:
    declared = declared_options(*settings_types)
    return [_as_click_option(entry) for entry in declared if entry.name not in skip]


def _as_click_option(declared: Option) -> click.Option:
    name, metavar = declared.name.replace("_", "-"), declared.metavar or ""
    if declared.type is bool:
        return flag(f"--{name}/--no-{name}", declared.help)
    if declared.type == Several:
        return option(f"--{name}", metavar, declared.help, multiple=True)
    return option(f"--{name}", metavar, declared.help, type=declared.type)
