"""Importing Praat."""

from typing import Any

from dimseg.errors import InputError

_REMEDY = (
    "Praat's Python interface is missing, or hidden by the unrelated package of the same name. "
    "Run: pip uninstall parselmouth, then: pip install --force-reinstall praat-parselmouth"
)


def load_parselmouth() -> Any:
    try:
        import parselmouth
    except (ImportError, SyntaxError) as error:  # the other package is written for Python 2
        raise InputError(_REMEDY) from error
    if not hasattr(parselmouth, "PRAAT_VERSION"):
        raise InputError(_REMEDY)
    return parselmouth
