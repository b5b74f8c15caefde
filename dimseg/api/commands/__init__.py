"""A module per command, each with the function of the command's name."""
