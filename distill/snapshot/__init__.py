"""The published format, for writer and reader alike. indexes/README.md describes it."""
