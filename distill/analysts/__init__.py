"""Who answers the steps' questions: the jobs, and the chat and local analysts."""
