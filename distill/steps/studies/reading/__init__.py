"""Reading conversations: which are cases of a study, and what each says."""
