"""The keys under which logs record a run's task and how it went, as `plain_key` spells them."""

TASK_KEYS = ("taskid", "task", "instanceid", "problemid", "scenarioid", "ticketid", "issueid")
OUTCOME_KEYS = ("outcome", "success", "passed", "resolved", "reward")
FEEDBACK_KEYS = ("feedback", "userfeedback", "feedbackrating", "thumbs", "thumbsup", "vote")
RATING_KEYS = ("rating", "userrating", "stars", "csat")
INNER_KEYS = ("value", "rating", "score", "type")
"""Where the verdict is, in feedback that is an object."""
