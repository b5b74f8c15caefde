"""From sound to words: aligning, recognising and telling speakers apart."""
