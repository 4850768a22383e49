"""The output of `cards`."""
