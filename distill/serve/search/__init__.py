"""Finding the memories that fit a query, and ranking them."""
