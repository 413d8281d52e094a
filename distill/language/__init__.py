"""What is known of text without a model: sentences, words, numbers, dates and names."""
