"""The sequence tagger: outputs for every word in every dimension, decoded into segments.

It comes in a light version and one with a pretrained encoder. Both see words through
:mod:`.view`, learn :mod:`.outputs`, and are read by :mod:`.decoding`.
"""
