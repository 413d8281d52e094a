"""A small reader that is fitted to one study's labels. See reader.py."""
