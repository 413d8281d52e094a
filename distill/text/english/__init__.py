"""What is known of English: words, grammar, and the cues that steps may not hold themselves."""
