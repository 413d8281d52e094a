"""The operator's tables: a typed copy of the warehouse in Parquet, readable at any time."""
