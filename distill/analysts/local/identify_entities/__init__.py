"""What kind of thing a name stands for. See types.py."""
