"""The logs of docs/tutorial.md, and their answers. Both are model-written."""
