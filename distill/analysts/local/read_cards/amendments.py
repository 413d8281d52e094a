"""A user taking back what was said: "forget that", "that is wrong", "typo, it ends in 49"."""

import re
from collections.abc import Sequence

from distill.analysts.jobs.read_cards import Claim
from distill.analysts.local.read_cards.marking import Mark, label_whole, likeliest
from distill.analysts.local.read_cards.third_person import retold
from distill.analysts.local.read_cards.wording import THE_ASSISTANT, Scene
from distill.text.english.words import stems, words
from distill.text.figures import codes, figures

TURNS_BACK = 4


def retraction(mark: Mark, scene: Scene, claims: Sequence[Claim]) -> Claim | None:
    """Its text says what is withdrawn: what the user names, or else what was said last."""
    named, number = mark.parts.get("value", ""), scene.turn.number
    if (stems(named) or figures(named)) and not scene.leant_on_by(mark):
        meant = retold(named, scene.speaker, THE_ASSISTANT)
    elif last := [c.text for c in claims if c.message >= number - 2 and c.kind != "retraction"]:
        meant = " ".join(last[-2:])
    elif {"you", "your"} & set(words(scene.before.lower())):
        meant = retold(scene.before, THE_ASSISTANT, scene.speaker)
    else:
        return None
    return Claim(
        message=number,
        quote=mark.quote,
        kind="retraction",
        text=meant[:500],
        subject=likeliest(label_whole("subject", [meant])[0]),
        key="",
        value="",
    )


def amendment(mark: Mark, scene: Scene, claims: Sequence[Claim]) -> Claim | None:
    """The recent claim whose code the speaker corrects, said again with the right one."""
    given = codes(mark.quote)
    if len(given) != 1 or mark.label("change") != "correction":
        return None
    for claim in reversed(claims):
        if not 0 < scene.turn.number - claim.message <= TURNS_BACK:
            continue
        for code in codes(claim.text):
            if code != given[0] and _shape(code) == _shape(given[0]):
                changes = {
                    "message": scene.turn.number,
                    "quote": mark.quote,
                    "text": claim.text.replace(code, given[0]),
                    "value": claim.value.replace(code, given[0]),
                    "change": "correction",
                }
                return claim.model_copy(update=changes)
    return None


def _shape(code: str) -> str:
    return "@" if "@" in code else re.sub(r"[A-Za-z]+", "A", re.sub(r"\d+", "0", code))
