"""Seats learned players at either engine's table."""
