"""From cases to a rule: who may vote, which clauses hold since when, and what is served."""
