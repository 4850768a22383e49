"""Games with people in them: seating them, hints, reviews, and their results."""
