"""Transcripts without dialogue acts: recognisers, subtitles, Transcriber and plain text."""
