"""What serving apps use: the snapshot reader and the ways to reach it."""
