"""Takes the numbers that play only adds to out of the positions."""
