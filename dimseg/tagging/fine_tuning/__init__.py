"""Training the encoder tagger. All but its batches need PyTorch, which tagging does not."""
