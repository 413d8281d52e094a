"""Sources in, conversations stored: one reader a format, stitching and masking."""
