"""What a claim says that code has to reckon with: that something expires, or is denied."""

import re
from enum import StrEnum


class Trait(StrEnum):
    EXPIRY = "expiry"
    ABSENCE = "absence"
    CROSSING = "crossing"
    """A journey that may cross a border."""
    PASSPORT = "passport"
    NO_ALLERGY = "no allergy"


_CUES = {
    Trait.EXPIRY: r"\b(?:expir\w+|laps\w+|runs? out|(?:valid|good) (?:only )?(?:until|till|through"
    r"|to)|ends|due for renewal|renew\w* by)\b",
    Trait.ABSENCE: r"\b(?:away|on (?:leave|holiday|vacation)|unavailable|closed|out of town|can't"
    r"|cannot)\b",
    Trait.CROSSING: r"\b(?:fl[iy]\w+|fly|plane|air\w*|ferry|cruise|abroad|off to)\b",
    Trait.PASSPORT: "passport",
    Trait.NO_ALLERGY: r"(?:\bno|\bnot|n't)\b(?: \w+){0,3} allerg|: (?:no|none)\b",
}


def traits_of(text: str) -> list[Trait]:
    return [trait for trait, cue in _CUES.items() if re.search(cue, text, re.IGNORECASE)]
