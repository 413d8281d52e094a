"""Encoders, the two analysts, and the jobs that they answer."""
