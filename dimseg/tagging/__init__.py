"""From bare words to segments: the cascade, the sequence tagger, and their model files."""
