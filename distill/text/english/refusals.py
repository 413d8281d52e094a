"""Which of an outcome's values is the refusal."""

import re
from collections.abc import Iterable

_REFUSAL = re.compile(
    r"(?:no|not|false|negative|un(?:paid|approved|successful|authori[sz]ed|covered|available))\b"
    r"|refus|declin|reject|den(?:y|ied|ial)|ineligible|disallow|fail|turned down",
    re.IGNORECASE,
)


def refusal_among(values: Iterable[str]) -> str | None:
    """The one value that means "no", if there is exactly one."""
    found = {each for each in values if _REFUSAL.match(each.replace("_", " "))}
    return found.pop() if len(found) == 1 else None
