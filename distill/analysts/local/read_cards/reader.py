"""The local analyst's reading of one conversation."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from distill.analysts.jobs.read_cards import Claim, ReadCards, Reading, Turn
from distill.analysts.local.read_cards.amendments import amendment, retraction
from distill.analysts.local.read_cards.answers import last_question
from distill.analysts.local.read_cards.assistant_turns import Desk, read_issued, read_tool_result
from distill.analysts.local.read_cards.classifier import Odds, classifier, likeliest
from distill.analysts.local.read_cards.clauses import Clause, clauses
from distill.analysts.local.read_cards.firms import introductions, is_service_call
from distill.analysts.local.read_cards.marking import MarkedText
from distill.analysts.local.read_cards.other_languages import read_by_model
from distill.analysts.local.read_cards.people import Cast
from distill.analysts.local.read_cards.small_talk import may_tell
from distill.analysts.local.read_cards.user_turns import Scene, read_among_friends, read_clause
from distill.analysts.local.read_cards.vetting import vetted
from distill.analysts.local.second_opinion import odds_that
from distill.text.english.grammar import is_imperative
from distill.text.english.words import stems
from distill.text.figures import codes
from distill.text.languages import is_english, is_read
from distill.text.sentences import sentences

LONG_REPLY_CHARACTERS = 1200
"""A longer reply is advice, unless it comes from a firm or holds a code."""
WORTH_OF_A_RECORD = 0.9
SURE = 0.7
WORTH_ASKING = 0.25
MAKE_BELIEVE = "This text sets up a role-play or a fictional story."
_SUPPOSES = re.compile(
    r"(?:suppose|imagine|assume|hypothetically|let's say|say (?:i|we)|what if)\b", re.I
)
_ENDS_PLAY = re.compile(
    r"\b(?:out of character|ooc|in real life|in reality|for real|back to reality"
    r"|(?:end|stop|enough|done)(?: \w+){0,2} (?:role.?play\w*|game|scene|pretending"
    r"|practi[sc]\w+))\b",
    re.I,
)


def answer(job: ReadCards) -> Reading:
    turns = job.turns
    if not is_read(" ".join(turn.text for turn in turns if turn.role == "user")):
        return Reading(occasion="", claims=[], legible=False)
    reader = _Reader(turns)
    for before, turn, after in zip([None, *turns], turns, [*turns[1:], None], strict=False):
        reader.read(before, turn, after)
    return Reading(occasion=reader.occasion(), claims=reader.claims, left_out=+reader.left_out)


class _Reader:
    def __init__(self, turns: Sequence[Turn]) -> None:
        self.speakers = sorted({turn.name for turn in turns if turn.role == "user" and turn.name})
        self.among_friends = len(self.speakers) > 1 and all(t.role == "user" for t in turns)
        self.casts = {name: Cast(self.speakers) for name in (None, *self.speakers)}
        is_service = is_service_call(turns)
        self.claims = list(introductions(turns)) if is_service else []
        firm = next((each.value for each in self.claims if each.subject == "people.contact"), None)
        client = self.speakers[0] if len(self.speakers) == 1 else None
        self.desk = Desk(
            self.casts[client],
            is_service,
            firm if firm and firm[0].isupper() and "'s " not in firm else None,
        )
        self.in_play = False
        self.is_english = is_english(
            " ".join(t.text for t in turns if t.role == "user"), default=True
        )
        self.left_out = Counter[str]()
        self.topic: str | None = None
        self.purpose: str | None = None

    def occasion(self) -> str:
        if len(self.speakers) > 1:
            return f"a conversation between {' and '.join(self.speakers[:4])}"
        if self.desk.firm:
            return f"a conversation with {self.desk.firm}"
        return f'a conversation that began "{self.purpose}"' if self.purpose else ""

    def read(self, before: Turn | None, turn: Turn, after: Turn | None) -> None:
        if turn.role == "tool":
            self.claims += read_tool_result(turn)
        elif not is_english(turn.text, default=self.is_english):
            if turn.role == "user" or len(turn.text) <= LONG_REPLY_CHARACTERS:
                self.claims += read_by_model(turn, self._marked(before, turn), _prompt(before))
        elif self.among_friends:
            self._read_friend(before, turn)
        elif turn.role == "user":
            self.in_play = self.in_play and not _ENDS_PLAY.search(turn.text)
            if not self.in_play:
                self._read_user(turn, before if before and before.role == "assistant" else None)
        elif not self.in_play:
            around = [each.text if each and each.role == "user" else "" for each in (before, after)]
            self._read_reply(before, turn, *around)

    def _marked(self, before: Turn | None, turn: Turn) -> MarkedText:
        role = "friend" if self.among_friends else turn.role
        return MarkedText(role, _prompt(before), turn.text)

    def _read_reply(self, before: Turn | None, turn: Turn, asked: str, reply: str) -> None:
        """Away from a firm's desk, only a code or the model shows that something was issued."""
        if not self.desk.is_service and len(turn.text) > LONG_REPLY_CHARACTERS:
            self.left_out["long_reply"] += 1
            coded = [each for each in sentences(turn.text) if codes(each)]
            turn = turn._replace(text="\n".join(coded))
        claims = list(read_issued(turn, asked, reply, self.desk))
        if claims and not self.desk.is_service:
            marked = self._marked(before, turn)
            kept = [each for each in claims if _is_record(each, marked)]
            self.left_out["assistants_advice"] += len(claims) - len(kept)
            claims = kept
        self.claims += claims

    def _vetted(
        self, claims: list[Claim], clause: Clause, marked: MarkedText, scene: Scene
    ) -> list[Claim]:
        opinion = marked.opinion_of(clause.quote)
        kept = list(vetted(claims, clause, opinion, scene)) if opinion else claims
        self.left_out["not_worth_keeping"] += max(0, len(claims) - len(kept))
        return kept

    def _read_friend(self, before: Turn | None, turn: Turn) -> None:
        others = [name for name in self.speakers if name != turn.name]
        scene = Scene(turn, self.casts[turn.name or None], None, None, " and ".join(others))
        scene.cast.change_subject()
        marked = None
        found = [c for c in clauses(turn.text) if not c.is_question and may_tell(c.text)]
        for clause, odds in zip(found, classifier("acts")([c.text for c in found]), strict=True):
            marked = marked or self._marked(before, turn)
            self.claims += self._vetted(
                list(read_among_friends(clause, odds, scene)), clause, marked, scene
            )

    def _read_user(self, turn: Turn, prompt: Turn | None) -> None:
        question = last_question(prompt.text) if prompt else None
        listener = self.desk.firm or "the assistant"
        scene = Scene(
            turn,
            self.casts[turn.name or None],
            question,
            self.topic,
            listener,
            self.desk.is_service,
        )
        scene.cast.notice(question or "")
        found, marked = clauses(turn.text), self._marked(prompt, turn)
        readings = zip(found, classifier("acts")([each.text for each in found]), strict=True)
        for number, (clause, odds) in enumerate(readings):
            taken_back = retraction(clause, turn, prompt, self.claims)
            if taken_back := taken_back or amendment(clause, turn, self.claims):
                self.claims.append(taken_back)
                continue
            self.in_play = self._starts_play(clause, odds) and not _ENDS_PLAY.search(turn.text)
            if self.in_play or _SUPPOSES.match(clause.text):
                return  # what follows "suppose I had twins" is supposed too
            claims = list(read_clause(clause, odds, scene, is_first=number == 0))
            claims = self._vetted(claims, clause, marked, scene)
            self.claims += claims
            if _is_errand(clause, claims):
                self.desk = replace(self.desk, errand=clause.quote)
            if not claims and self.purpose is None and _is_plain_request(clause, odds):
                self.purpose = clause.quote[:100]
        owned = re.findall(r"\bmy ((?:[a-z]+ ){0,2}(?:number|code|address|id))\b", turn.text, re.I)
        self.topic = owned[-1] if owned else None

    def _starts_play(self, clause: Clause, odds: Odds) -> bool:
        if odds["roleplay"] < WORTH_ASKING or self.desk.is_service:
            return False
        return odds["roleplay"] >= SURE or odds_that(MAKE_BELIEVE, clause.sentence) >= 0.5


def _prompt(turn: Turn | None) -> str:
    """What a turn asked last, or else its last sentence."""
    said = sentences(turn.text[-600:]) if turn and turn.role != "tool" else []
    return ([each for each in said[-3:] if each.endswith(("?", "？"))] or said or [""])[-1]


def _is_record(claim: Claim, marked: MarkedText) -> bool:
    if not (opinion := marked.opinion_of(claim.quote)):
        return False
    return opinion.peak >= (0.5 if codes(claim.quote) else WORTH_OF_A_RECORD)


def _is_errand(clause: Clause, claims: Sequence[Claim]) -> bool:
    is_wish = is_imperative(clause.text) or re.search(
        r"\b(?:need|want|like|can you)\b", clause.text, re.I
    )
    is_plan = any(each.subject.startswith("plans.") for each in claims)
    return bool(is_wish or is_plan) and len(stems(clause.text)) >= 2 and len(clause.quote) <= 100


def _is_plain_request(clause: Clause, odds: Odds) -> bool:
    """One that can describe the conversation without repeating anything that may be retracted."""
    asks = clause.is_question or likeliest(odds) == "request"
    is_personal = re.search(r"\b(?:my|our|\d)", clause.text, re.I)
    return asks and len(stems(clause.text)) > 1 and not is_personal
