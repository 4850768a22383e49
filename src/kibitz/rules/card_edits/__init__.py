"""Settings such as `Hag.cost=7` and `Hag.copies=0`, which change a card without a change to the rules or the deck."""
