"""Running long work: processes, progress and the cache on disk."""
