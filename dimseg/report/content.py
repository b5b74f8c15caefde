"""Which blocks each kind of result has."""

from collections.abc import Iterable
from importlib import import_module

from dimseg.report.blocks import Block

# By name, so that printing a check does not import scikit-learn.
_BLOCKS = {
    "Comparison": ("experiments", "comparison_blocks"),
    "Evaluation": ("experiments", "evaluation_blocks"),
    "Rules": ("experiments", "rule_blocks"),
    "Check": ("summaries", "check_blocks"),
    "DataFrame": ("summaries", "frame_blocks"),
    "Agreement": ("agreement", "agreement_blocks"),
    "SchemeTable": ("summaries", "scheme_blocks"),
}


def blocks_of(result: object) -> Iterable[Block]:
    module, function = _BLOCKS[type(result).__name__]
    return getattr(import_module(f"dimseg.report.{module}"), function)(result)
