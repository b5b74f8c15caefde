"""The AMI Meeting Corpus (Carletta et al. 2005) in its NXT layout."""

from dimseg.corpora.ami.meetings import read, recognises

__all__ = ["read", "recognises"]
