"""Teaches a network a game, by letting it play itself."""
