"""The step that reads each user's conversations as agent runs."""
