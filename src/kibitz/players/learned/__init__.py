"""Players that have learned a game: their network, its inputs, how it is trained, and how it is saved."""
