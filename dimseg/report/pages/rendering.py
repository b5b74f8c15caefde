"""Filling in the page templates. Everything is escaped, so a transcript's text stays text."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

_ASSETS = [Path(__file__).parents[1] / package / "assets" for package in ("pages", "viewer")]


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(_ASSETS)
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    environment.globals["asset"] = lambda name: Markup(loader.get_source(environment, name)[0])
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)
