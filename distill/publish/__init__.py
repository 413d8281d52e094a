"""Building, auditing and releasing snapshots."""
