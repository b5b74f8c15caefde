"""Formats that lay annotation out in tiers over time: Praat's and ELAN's."""
