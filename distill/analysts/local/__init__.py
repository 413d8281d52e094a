"""The analyst that needs no key: one module or folder a job, listed in analyst.py."""
