"""Distilling on many machines: Dask workers take waves of users, and one process commits."""
