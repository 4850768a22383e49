"""A game as other libraries see it. Import `pettingzoo`, `gymnasium` or `openspiel` from here: each needs its extra."""
