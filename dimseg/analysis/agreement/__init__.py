"""Several annotations of the same speech: a tagger's and a reference, or those of annotators."""
