"""Finds the secrets that lie outside piles and dice: whatever differs between the positions of two twins."""
