"""Converting annotations from one scheme to another."""
