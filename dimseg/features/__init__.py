"""Features of units: prosody, words, history, timing and parties, and the table that holds them."""
