"""What a result has to say, apart from how it is drawn."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    """``style`` is ``finding``, ``note`` or ``plain``."""

    text: str
    style: str = "plain"


class Grid(NamedTuple):
    """A table whose first ``n_labels`` columns are text; a header cell may have two lines."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    n_labels: int = 1


Block = Heading | Paragraph | Grid


def percent(share: float) -> str:
    return "-" if math.isnan(share) else f"{100 * share:.1f}"


def points(difference: float) -> str:
    return f"{100 * difference:+z.1f}"


def decimal(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:z.2f}"
