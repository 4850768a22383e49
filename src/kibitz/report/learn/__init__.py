"""The output of `learn`."""
