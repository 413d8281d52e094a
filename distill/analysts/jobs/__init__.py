"""One module a job: the typed question and its reply. Its prompt is in prompts/."""
