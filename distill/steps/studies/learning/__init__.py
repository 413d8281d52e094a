"""Learning the shortest list of clauses that explains a table's outcomes."""
