"""How fast the console opens its views on a large workspace."""
