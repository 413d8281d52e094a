"""Reading a conversation for cards: a fine-tuned model marks claims, and code words them."""
