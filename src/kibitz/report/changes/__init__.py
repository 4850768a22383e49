"""The tables of `sweep`, `diff` and `balance`."""
