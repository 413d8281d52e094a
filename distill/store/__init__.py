"""The warehouse: conversations, memories, the journal and the ledger, in DuckDB."""
