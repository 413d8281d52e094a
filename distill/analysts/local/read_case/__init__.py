"""Reading a conversation as a case of a study. See reader.py."""
