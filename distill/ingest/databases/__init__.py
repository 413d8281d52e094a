"""Databases as sources: read-only, streamed, and only what is new."""
