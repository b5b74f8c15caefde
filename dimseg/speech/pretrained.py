"""Loading a model from the Hugging Face hub or a folder, without running code from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from dimseg.errors import UsageError
from dimseg.runtime.cache import file_stamp


def model_identity(name: str | None) -> object:
    """A cache key that changes when the files of a model's folder do."""
    if name is None or not Path(name).is_dir():
        return name
    return [file_stamp(path) for path in sorted(Path(name).iterdir()) if path.is_file()]


def require_extra(purpose: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise UsageError(f"{purpose} needs dimseg's speech extra: pip install '.[speech]'")


@contextmanager
def loading_model(name: str, option: str, kind: str) -> Iterator[None]:
    """Quietens transformers, and turns its failure into an error that names the option."""
    from transformers import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(
            f"{name}: cannot be loaded as {kind} ({str(error).strip().splitlines()[0]}). "
            f"Give {option} a hub name or a folder."
        ) from error
