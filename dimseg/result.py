"""What every command that measures something returns."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import pandas as pd

Record = dict[str, Any]


class Result(ABC):
    """Prints as the command does, shows itself in Jupyter, and gives its figures as a table."""

    @abstractmethod
    def _records(self) -> Iterator[Record]: ...

    def records(self) -> list[Record]:
        """Flat records, as ``--json`` prints them. A figure that is undefined is None."""
        return [{key: plain(value) for key, value in each.items()} for each in self._records()]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.records())

    def __str__(self) -> str:
        from dimseg.report.terminal import as_text

        return as_text(self)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from dimseg.report.notebook import result_html

        return result_html(self)


def plain(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value
    return None if value is pd.NA or (isinstance(value, float) and math.isnan(value)) else value
