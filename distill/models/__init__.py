"""Running models: encoders, small local models, remote endpoints and budgets."""
