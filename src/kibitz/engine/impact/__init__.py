"""What each option does for the seat that takes it: the counting behind `simulate --impact`."""
