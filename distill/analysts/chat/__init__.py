"""The chat analyst: any OpenAI-compatible model."""
