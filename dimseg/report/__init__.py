"""Results as terminal text and as pages. Both are drawn from the same blocks."""
