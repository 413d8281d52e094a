"""`distill console`: a web app in which an operator checks and corrects the memory."""
