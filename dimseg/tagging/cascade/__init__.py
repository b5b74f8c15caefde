"""The memory-based cascade of Rosset, Tribout & Lamel (2008), for a few dozen dialogues.

Turns are cut into units, and each unit gets one tag or none in each dimension. The dimensions are
predicted one after another, each seeing the predictions before it.
"""
