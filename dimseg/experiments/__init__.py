"""One module per study, and what they share."""
