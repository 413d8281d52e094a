"""The local analyst's reading of one conversation."""

import re
from collections.abc import Sequence

from distill.steps.personal.claims import Claim, Reading, Turn
from distill.steps.personal.grammar import lemmas
from distill.steps.personal.local.answers import last_question
from distill.steps.personal.local.classifier import classifier, likeliest
from distill.steps.personal.local.clauses import Clause, clauses, own_sentences
from distill.steps.personal.local.issued import firm_card, read_issued, read_tool_result
from distill.steps.personal.local.people import Cast
from distill.steps.personal.local.said import Scene, read_clause
from distill.steps.personal.local.voice import THE_USER, retold
from distill.steps.personal.words import FUNCTION_WORDS, figures, stems, words

MIN_ENGLISH_SHARE = 0.45
MIN_WORDS_TO_TELL_LANGUAGE = 6
MIN_ODDS_OF_MAKE_BELIEVE = 0.6
_FORGET = re.compile(
    r"(?:please |can you |could you |you can |just )*(?:forget|disregard|(?:don't|do not) (?:remember|store|save|keep)"
    r"|(?:delete|erase|remove)(?=.*\b(?:memory|said|told|know)\b))\b(?! it\b| about it\b| to\b)"
    r"(?: about| what| that| everything| anything| (?:i|I) (?:just |ever )?(?:said|told you|mentioned))*(.*)",
    re.I,
)
_DENIAL = re.compile(
    r"\b(?:that(?:'s| is| was)|this is|you(?:'re| are)) (?:wrong|incorrect|not (?:true|right|correct)|out of date|outdated)\b",
    re.I,
)
_ENDS_PLAY = re.compile(
    r"\b(?:out of character|ooc|in real life|for real|back to reality|(?:end|stop|enough)(?: \w+){0,2} (?:role.?play\w*|game|scene|pretending))\b",
    re.I,
)


def read_turns(turns: Sequence[Turn]) -> Reading:
    if not _is_english(" ".join(turn.text for turn in turns if turn.role != "tool")):
        return Reading(occasion="", claims=[], legible=False)
    reader = _Reader(turns)
    for previous, turn in zip([None, *turns], turns, strict=False):
        reader.read(turn, previous)
    return Reading(occasion=reader.occasion(), claims=reader.claims)


class _Reader:
    def __init__(self, turns: Sequence[Turn]) -> None:
        self.speakers = sorted({turn.name for turn in turns if turn.role == "user" and turn.name})
        self.among_friends = len(self.speakers) > 1 and all(t.role == "user" for t in turns)
        self.casts = {name: Cast(self.speakers) for name in (None, *self.speakers)}
        self.claims: list[Claim] = []
        self.firm: str | None = None
        self.in_play = False
        self.purpose: str | None = None

    def occasion(self) -> str:
        if len(self.speakers) > 1:
            return f"a conversation between {' and '.join(self.speakers[:4])}"
        with_firm = f"a conversation with {self.firm}" if self.firm else ""
        return with_firm or (f'a conversation that began "{self.purpose}"' if self.purpose else "")

    def read(self, turn: Turn, previous: Turn | None) -> None:
        if turn.role == "user":
            self.in_play = self.in_play and not _ENDS_PLAY.search(turn.text)
            if not self.in_play:
                self._read_user(
                    turn, previous if previous and previous.role == "assistant" else None
                )
        elif turn.role == "tool":
            self.claims += read_tool_result(turn)
        elif not self.in_play:
            if not self.firm and (card := firm_card(turn)):
                self.firm = card.value
                self.claims.append(card)
            asked = own_sentences(previous.text) if previous and previous.role == "user" else []
            self.claims += read_issued(turn, asked[-1] if asked else None, self.firm)

    def _read_user(self, turn: Turn, prompt: Turn | None) -> None:
        others = [name for name in self.speakers if name != turn.name]
        question = last_question(prompt.text) if prompt else None
        listener = others[0] if self.among_friends and len(others) == 1 else "the assistant"
        scene = Scene(turn, self.casts[turn.name or None], question, listener, self.among_friends)
        if question:
            scene.cast.notice(question)
        found = [each for each in clauses(turn.text) if not self.among_friends or _may_tell(each)]
        for number, (clause, odds) in enumerate(
            zip(found, classifier("acts")([c.text for c in found]), strict=True)
        ):
            if not self.among_friends:
                if retraction := self._retraction(clause, turn, prompt):
                    self.claims.append(retraction)
                    continue
                self.in_play = odds["roleplay"] >= MIN_ODDS_OF_MAKE_BELIEVE
                if self.in_play or (
                    odds["suppose"] >= MIN_ODDS_OF_MAKE_BELIEVE
                    and not re.match(r"(?:i|maybe)\b", clause.text, re.I)
                ):
                    return  # what follows "suppose I had twins" is supposed too
            claims = list(read_clause(clause, odds, scene, is_first=number == 0))
            self.claims += claims
            is_plain_ask = not claims and (clause.is_question or likeliest(odds) == "request")
            if (
                self.purpose is None
                and is_plain_ask
                and len(stems(clause.text)) > 1
                and not re.search(r"\b(?:my|our|\d)", clause.text, re.I)
            ):
                self.purpose = clause.quote[:100]

    def _retraction(self, clause: Clause, turn: Turn, prompt: Turn | None) -> Claim | None:
        """Its text says what is withdrawn: what the user names, or else what was said last."""
        if forget := _FORGET.match(clause.text):
            named = re.sub(r"\b(?:please|from (?:your )?memory)\b", "", forget[1]).strip(" ,")
            earlier = [
                each.text
                for each in self.claims
                if each.message >= turn.number - 2 and each.kind != "retraction"
            ]
            is_named = stems(named) or figures(named)
            meant = (
                retold(named, turn.name or THE_USER, "you") if is_named else " ".join(earlier[-2:])
            )
        elif _DENIAL.search(clause.text) and prompt:
            echoes = [s for s in own_sentences(prompt.text) if re.search(r"\byour?\b", s, re.I)]
            meant = retold(echoes[0], "the assistant", turn.name or THE_USER) if echoes else ""
        else:
            return None
        if not meant:
            return None
        subject = classifier("subjects").label(meant)
        return Claim(
            message=turn.number,
            quote=clause.quote,
            kind="retraction",
            text=meant[:500],
            subject=subject,
            key="",
            value="",
        )


def _may_tell(clause: Clause) -> bool:
    """A cheap test that spares the classifier most small talk."""
    is_personal = re.search(
        r"\b(?:i|im|we|my|our|me|he|she|his|her)\b|^[A-Z]\w+ (?:is|has|\w+s) ", clause.text, re.I
    )
    return bool(is_personal) and not clause.is_question and len(stems(clause.text)) >= 2


def _is_english(text: str) -> bool:
    said = [
        word.lower().split("'")[0].split("’")[0]
        for word in words(text[:4000])
        if not word.istitle()
    ]
    known = sum(word in FUNCTION_WORDS or bool(lemmas(word)) for word in said)
    return len(said) < MIN_WORDS_TO_TELL_LANGUAGE or known >= MIN_ENGLISH_SHARE * len(said)
