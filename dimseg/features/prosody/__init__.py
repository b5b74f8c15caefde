"""Prosody as Praat gives it for the speaker's whole recording, read off per unit."""
