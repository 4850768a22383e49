"""The ways in which `check` tries rules out."""
