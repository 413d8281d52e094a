"""Measuring, on cases with known answers, whether the memory helps."""
