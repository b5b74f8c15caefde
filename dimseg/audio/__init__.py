"""Finding, decoding and slicing a speaker's sound."""
