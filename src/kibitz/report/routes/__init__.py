"""The output of `routes`."""
