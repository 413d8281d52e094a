"""Finding studies that nobody declared: groups of like conversations, and what varies in them."""
