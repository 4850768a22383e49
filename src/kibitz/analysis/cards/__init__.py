"""Which card is too strong, which is dead, and what should it cost?"""
