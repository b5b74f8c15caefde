"""Training the encoder tagger. All but its lessons need PyTorch, which tagging does not."""
