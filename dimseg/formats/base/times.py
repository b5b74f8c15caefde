"""Numbers and times as people type them."""

import math
import re

_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d*)?)")
_WITH_UNIT = re.compile(r"(.*?\d)\s*(ms|msec|s|sec)\.?", re.IGNORECASE)
_IN_UNITS = re.compile(
    r"(?:(\d+) ?h ?)?(\d+) ?(?:m|min|'|\u2032) ?(?:(\d\d?(?:[.,]\d+)?) ?(?:s|sec|\"|'')?)?"
)
_THOUSANDS_MARK = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
NO_VALUE = frozenset(
    {"", "na", "n/a", "nan", "none", "null", "-", "?", "--undefined--", "#n/a", "#value!", "#ref!"}
)
USUAL_WORD_SECONDS, SLOW_WORD_SECONDS = 0.3, 0.6
"""How long words are taken to last where their times are missing: usually, and at most."""


def parse_number(text: str) -> float:
    """With a decimal point or comma; NaN for an empty cell. Raises ValueError.

    >>> parse_number("1,5"), parse_number("1.234,5"), parse_number("1 234.5"), parse_number("NA")
    (1.5, 1234.5, 1234.5, nan)
    """
    text = _THOUSANDS_MARK.sub("", text).strip().replace("\u2212", "-").replace("\uff0e", ".")
    if text.lower() in NO_VALUE:
        return math.nan
    if "," in text:
        decimal_comma = text.count(",") == 1 and text.rfind(",") > text.rfind(".")
        text = text.replace(".", "").replace(",", ".") if decimal_comma else text.replace(",", "")
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def parse_seconds(text: str, unit: float = 1.0) -> float:
    """A plain number of ``unit`` seconds, a number with its unit, or a clock time.

    >>> [parse_seconds(text) for text in ("01:02.5", "1:00:00,250", "250 ms", "[0:05]", "1m30s")]
    [62.5, 3600.25, 0.25, 5.0, 90.0]
    >>> parse_seconds("250", 0.001), parse_seconds("1'30"), parse_seconds("1'300")
    (0.25, 90.0, 1300.0)
    """
    text = text.strip().strip("[]()")
    if clock := _CLOCK.fullmatch(text) or _IN_UNITS.fullmatch(text):
        hours, minutes, rest = clock.groups()
        whole_minutes = 60 * int(hours or 0) + int(minutes)
        return round(60 * whole_minutes + float((rest or "0").replace(",", ".")), 9)
    if suffixed := _WITH_UNIT.fullmatch(text):
        text, unit = suffixed[1], 0.001 if suffixed[2].lower().startswith("m") else 1.0
    return parse_number(text) if unit == 1 else round(parse_number(text) * unit, 9)
