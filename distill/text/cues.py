"""Looking for any of a list of stock phrases."""

import re


def any_of(phrases: str) -> re.Pattern[str]:
    """What finds any of these comma-separated phrases, as whole words in either case."""
    escaped = (re.escape(each.strip()) for each in phrases.split(","))
    return re.compile(rf"\b(?:{'|'.join(escaped)})\b", re.IGNORECASE)
