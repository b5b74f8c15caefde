"""Self-contained HTML: reports, the dialogue viewer, and what Jupyter shows."""
