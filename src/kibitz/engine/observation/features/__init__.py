"""A seat's view as named numbers, for a learner: relative to the seat, and with what it can work out by counting."""
