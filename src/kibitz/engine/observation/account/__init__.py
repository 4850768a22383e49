"""The one account of what a seat knows: the events that it saw, and the other histories that look the same to it."""
