"""Fitting what an agent should know into a budget of tokens."""
