"""What stands in a stored message where a secret was."""

import re

MASK = re.compile(r"\[(?:password|PIN|security code|API key|national id|card ending \d{4})\]")
