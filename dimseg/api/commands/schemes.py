"""The function behind `dimseg schemes`."""

from pathlib import Path

from dimseg.analysis.scheme_tables import SchemeTable


def schemes(*name: str | Path) -> SchemeTable:
    """List the schemes; show one, or a label; or relate two labels or two schemes.

    Parameters
    ----------
    name
        Up to two, each like ``swda``, ``iso:answer`` or ``mine.toml``.

    Returns
    -------
    A table whose ``records()`` are the schemes, the labels or their relations.

    Examples
    --------
    >>> schemes("iso:answer", "iso:inform").records()[0]["relation"]
    'more specific'
    """
    from dimseg.analysis.scheme_tables import describe

    return describe([str(each) for each in name])
