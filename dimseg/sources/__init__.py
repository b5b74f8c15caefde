"""Paths in, dialogues out: finding files, choosing a reader and attaching sound."""
