"""Features that users compute themselves, a unit at a time."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimseg.dialogue import Dialogue
from dimseg.errors import UsageError
from dimseg.features.columns import Columns
from dimseg.features.instances import Instances

FeatureFunction = Callable[[Dialogue, tuple[int, ...]], Any]
"""From a dialogue and the positions of a unit's words, a value or a dict of values by name."""

Features = str | FeatureFunction | Sequence[str | FeatureFunction]


def apply_function(name: str, function: FeatureFunction, instances: Instances) -> Columns:
    """The function sees no annotation, so it cannot give a label away by mistake."""
    dialogue = instances.timeline.segmenter.unannotated.dialogue
    results = (function(dialogue, unit.words) for unit in instances.timeline.units)
    rows = [result if isinstance(result, Mapping) else {name: result} for result in results]
    names = dict.fromkeys(key for row in rows for key in row)
    return {str(key): _as_column(name, [row.get(key) for row in rows]) for key in names}


def _as_column(name: str, values: list[Any]) -> NDArray[Any]:
    if all(value is None or isinstance(value, Real | np.bool_) for value in values):
        numbers = np.array(values, dtype=float)
        if np.isinf(numbers).any():
            raise UsageError(
                f"The feature function {name} gave an infinite number. "
                "Let it give None where there is no value."
            )
        return numbers
    for value in values:
        if not (value is None or isinstance(value, str)):
            raise UsageError(
                f"The feature function {name} gave {value!r}. For each column it must give "
                "either numbers or strings, or None where there is no value."
            )
    return np.array(values, dtype=object)
