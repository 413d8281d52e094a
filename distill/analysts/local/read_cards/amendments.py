"""A user taking back what was said: "forget that", "that is wrong", "typo, it ends in 49"."""

import re
from collections.abc import Sequence

from distill.analysts.jobs.read_cards import Claim, Turn
from distill.analysts.local.read_cards.clauses import Clause, own_sentences
from distill.analysts.local.read_cards.filing import subject_for
from distill.analysts.local.read_cards.frames import change_in
from distill.analysts.local.read_cards.third_person import THE_USER, retold
from distill.text.english.words import stems
from distill.text.figures import codes, figures

TURNS_BACK = 4
_FORGET = re.compile(
    r"(?:please |can you |could you |you can |just )*(?:forget|disregard|(?:don't"
    r"|do not) (?:remember|store|save|keep)"
    r"|(?:delete|erase|remove)(?=.*\b(?:memory|said|told|know)\b))\b(?! it\b| about it\b| to\b)"
    r"(?: about| what| that| everything| anything| (?:i|I) (?:just |ever )?(?:said|told you"
    r"|mentioned))*(.*)",
    re.I,
)
_DENIAL = re.compile(
    r"\b(?:that(?:'s| is| was)|this is|you(?:'re| are)) (?:wrong|incorrect|not (?:true|right"
    r"|correct)|out of date|outdated)\b",
    re.I,
)


def retraction(
    clause: Clause, turn: Turn, prompt: Turn | None, claims: Sequence[Claim]
) -> Claim | None:
    """Its text says what is withdrawn: what the user names, or else what was said last."""
    speaker, meant = turn.name or THE_USER, ""
    if forget := _FORGET.match(clause.text):
        named = re.sub(r"\b(?:please|from (?:your )?memory)\b", "", forget[1]).strip(" ,")
        last = [c.text for c in claims if c.message >= turn.number - 2 and c.kind != "retraction"]
        is_named = stems(named) or figures(named)
        meant = retold(named, speaker, "you") if is_named else " ".join(last[-2:])
    elif _DENIAL.search(clause.text) and prompt:
        echoes = [s for s in own_sentences(prompt.text) if re.search(r"\byour?\b", s, re.I)]
        meant = retold(echoes[0], "the assistant", speaker) if echoes else ""
    if not meant:
        return None
    return Claim(
        message=turn.number,
        quote=clause.quote,
        kind="retraction",
        text=meant[:500],
        subject=subject_for(meant),
        key="",
        value="",
    )


def amendment(clause: Clause, turn: Turn, claims: Sequence[Claim]) -> Claim | None:
    """The recent claim whose code the user corrects, said again with the right one."""
    given = codes(clause.text)
    if len(given) != 1 or change_in(clause.text, clause.sentence, turn.text) != "correction":
        return None
    for claim in reversed(claims):
        if not 0 < turn.number - claim.message <= TURNS_BACK:
            continue
        for code in codes(claim.text):
            if code != given[0] and _shape(code) == _shape(given[0]):
                changes = {
                    "message": turn.number,
                    "quote": clause.quote,
                    "text": claim.text.replace(code, given[0]),
                    "value": claim.value.replace(code, given[0]),
                    "change": "correction",
                }
                return claim.model_copy(update=changes)
    return None


def _shape(code: str) -> str:
    return "@" if "@" in code else re.sub(r"[A-Za-z]+", "A", re.sub(r"\d+", "0", code))
