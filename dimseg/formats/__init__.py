"""The readers and writers of file formats."""
