"""What all readers and writers share: opening files, building dialogues, writing safely."""
