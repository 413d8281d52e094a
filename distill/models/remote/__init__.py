"""Models behind an OpenAI-compatible server: the connection, its faults, and the bill."""
