"""What describes a corpus: checks, counts, turn-taking and agreement."""
