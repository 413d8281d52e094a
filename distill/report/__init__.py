"""A page that shows what was learned: as a file, or live."""
