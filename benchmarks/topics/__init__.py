"""Benchmarks of clustering, of a tree's growth and of summaries."""
