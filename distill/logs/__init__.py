"""Files in, conversations out."""
