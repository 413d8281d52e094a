"""Coding agents' session files, in which many events, one a line, make one conversation."""
