"""A message read once: whose words it holds, and its sentences, dates, amounts and names."""
