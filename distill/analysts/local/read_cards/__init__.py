"""Reading a conversation for cards: classifiers, inference and grammar. See reader.py."""
