"""Files as people save them, read as records: archives, JSON, tables and timestamps."""
