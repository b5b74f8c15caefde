"""One function per command, with the command's name, options and defaults.

Each takes sources (files, folders, corpora, ``"example"`` or dialogues in memory) and the reading
options of :class:`ReadOptions`, and returns dialogues, a DataFrame or a result that prints itself.
Input that cannot be used raises :class:`dimseg.errors.InputError`, and a wrong call
:class:`dimseg.errors.UsageError`; both are ValueErrors.
"""

import lazy_loader

# The names are listed in __init__.pyi. Each loads when first used, so `check` never waits for
# scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
