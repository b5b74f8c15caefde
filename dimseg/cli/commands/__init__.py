"""A module per command, each with its ``COMMAND``: the options and their help."""
