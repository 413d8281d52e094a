"""The evaluate."""
