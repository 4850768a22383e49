"""What the child processes do. Each function takes a `Channel` first, and returns plain data."""
