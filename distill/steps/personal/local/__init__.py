"""How the local analyst answers the personal jobs: classifiers, inference and grammar."""
