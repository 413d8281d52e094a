"""Erasure: requests become tombstones, tombstones empty the warehouse, and every copy follows.

Each stage can be repeated, and what is left to do is stored, so any run finishes what a crash or
a restored backup left open.
"""
