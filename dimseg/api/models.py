"""Models outside any command."""

from dimseg.tagging.registry import load_model, register_tagger

__all__ = ["load_model", "register_tagger"]
