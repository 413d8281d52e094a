"""The local analyst's reading of one conversation: which of the model's marks become claims."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from distill.analysts.jobs.read_cards import Claim, ReadCards, Reading, Turn
from distill.analysts.local.read_cards.amendments import amendment, retraction
from distill.analysts.local.read_cards.claims import SURE, claim_of, contact_of
from distill.analysts.local.read_cards.marking import (
    BEFORE_CHARACTERS,
    Mark,
    Marked,
    Window,
    mark,
    read_again,
)
from distill.analysts.local.read_cards.people import Cast
from distill.analysts.local.read_cards.third_person import THE_USER
from distill.analysts.local.read_cards.tool_results import read_record
from distill.analysts.local.read_cards.widening import widened
from distill.analysts.local.read_cards.wording import MAX_STEMS_OF_A_BARE_CODE, Scene
from distill.analysts.local.read_cards.worth import (
    PROPOSED,
    PROPOSED_AT_A_DESK,
    is_exact,
    is_worth_keeping,
)
from distill.analysts.local.second_opinion import odds_that
from distill.text.dates import mentions_date
from distill.text.english.concepts import concepts
from distill.text.english.grammar import is_imperative
from distill.text.english.words import is_negated, stems
from distill.text.figures import codes, figures
from distill.text.languages import is_english, is_read
from distill.text.names import find_names, name_stems
from distill.text.quotes import quotations
from distill.text.sentences import sentences
from distill.text.stretch import Span

MIN_WORTH_OF_A_RETRACTION = 0.8
READ_AGAIN = ("fact", "like", "dislike", "do", "dont")
TURNS_OF_A_CALL = 30
REPLY_CHARACTERS_OF_A_CALL = 200
"""So many turns with such short replies are a call to a firm, whether or not it gives its name."""
OPENING_TURNS = 4
"""Within these an agent says for whom it speaks."""
LONG_REPLY_CHARACTERS = 1200
"""A longer reply is advice, unless it comes from a firm or holds a code."""
MAX_ERRAND_CHARACTERS = 100
MAKE_BELIEVE = "This text sets up a role-play or a fictional story."
_LABEL = re.compile(r"([^\W\d][^:\n\d]{0,29})[:：]")
_PLACEHOLDER = re.compile(r"\[(?!card ending)[^\]\n]{0,400}\]")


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
        own = [turn for turn in turns if turn.role == "user"]
        self.speakers = sorted({turn.name for turn in own if turn.name})
        self.among_friends = len(self.speakers) > 1 and len(own) == len(turns)
        self.client = self.speakers[0] if len(self.speakers) == 1 else None
        self.casts = {name: Cast(self.speakers) for name in (None, *self.speakers)}
        self.is_english = is_english(" ".join(turn.text for turn in own), default=True)
        self.claims: list[Claim] = []
        self.left_out = Counter[str]()
        self.in_play = False
        self.firm: str | None = None
        replies = [len(turn.text) for turn in turns if turn.role == "assistant"]
        self.is_curt = bool(replies) and median(replies) <= REPLY_CHARACTERS_OF_A_CALL
        self.at_a_desk = len(turns) >= TURNS_OF_A_CALL and self.is_curt
        """Whether the other party keeps records, as one does that names a firm or takes a code."""
        self.errand: str | None = None
        self.purpose: str | None = None

    def occasion(self) -> str:
        if len(self.speakers) > 1:
            return f"a conversation between {' and '.join(self.speakers[:4])}"
        if self.firm:
            return f"a conversation with {self.firm}"
        return f'a conversation that began "{self.purpose}"' if self.purpose else ""

    def read(self, before: Turn | None, turn: Turn, after: Turn | None) -> None:
        if turn.role == "tool" and (record := _parsed(turn.text)) is not None:
            self.claims += read_record(turn, record)
        elif turn.role == "user":
            self._read_user(before, turn)
        elif not self.in_play:
            self._read_reply(before, turn, after)

    def _read_user(self, before: Turn | None, turn: Turn) -> None:
        role = "friend" if self.among_friends else "user"
        is_asked = (
            self.is_curt and before and before.role == "assistant" and before.text.endswith("?")
        )
        self.at_a_desk |= bool(
            is_asked and codes(turn.text) and len(stems(turn.text)) <= MAX_STEMS_OF_A_BARE_CODE
        )
        marked, scene = self._marked(role, before, turn)
        supposes = False
        for each in marked.marks:
            kind = each.label("kind")
            if kind == "pretend" and not self.among_friends and not self.at_a_desk:
                # A supposition lasts for its message, and a role-play until it is ended.
                supposes = True
                self.in_play = self.in_play or odds_that(MAKE_BELIEVE, turn.text[:400]) >= 0.5
            elif kind == "real":
                self.in_play = supposes = False
            elif self.in_play or supposes:
                self.left_out["make_believe"] += 1
            elif kind == "retract":
                self._retract(each, scene)
            elif kind not in ("pretend", "desk") and is_worth_keeping(each, role, scene):
                self._keep(each, marked, scene)
            else:
                self.left_out["not_worth_keeping"] += 1
        self._note_errand(turn, marked)

    def _read_reply(self, before: Turn | None, turn: Turn, after: Turn | None) -> None:
        is_long = not self.at_a_desk and len(turn.text) > LONG_REPLY_CHARACTERS
        if is_long:
            self.left_out["long_reply"] += 1
            turn = turn._replace(text="\n".join(filter(codes, sentences(turn.text))))
        elif (prose := _without_tables(turn.text)) != turn.text:
            self.left_out["table_of_options"] += 1
            turn = turn._replace(text=prose)
        if not turn.text:
            return
        marked, scene = self._marked("assistant", before, turn)
        is_denied = after and turn.text.endswith("?") and is_negated(after.text[:8])
        for each in marked.marks:
            kind = each.label("kind")
            greets = kind == "desk" and turn.number <= OPENING_TURNS and not self.firm
            if firm := greets and each.is_sure_of("kind", SURE) and _firm(each):
                self.firm, self.at_a_desk = firm, True
                self.claims.append(contact_of(each, firm, scene))
            elif (
                kind != "fact"
                or not is_worth_keeping(each, "assistant", scene)
                or (is_long and each.worth < SURE)
            ):
                self.left_out["assistants_advice"] += 1
            elif is_denied and each.quote in sentences(turn.text)[-1]:
                self.left_out["read_back_and_denied"] += 1
            else:
                self._keep(each, marked, scene)

    def _marked(self, role: str, before: Turn | None, turn: Turn) -> tuple[Marked, Scene]:
        is_other = before and (before.role, before.name) != (turn.role, turn.name)
        prompt = _prompt(before.text) if before and is_other and before.role != "tool" else ""
        turn = turn._replace(text=_PLACEHOLDER.sub("\n", turn.text))
        in_english = is_english(turn.text, default=self.is_english)
        may_greet = role == "assistant" and turn.number <= OPENING_TURNS
        least = PROPOSED_AT_A_DESK if self.at_a_desk or may_greet else PROPOSED
        before_text = prompt if _may_lean(role, prompt, turn.text) or not in_english else ""
        marked = mark(Window(role, before_text, turn.text), least)
        exact = (m for m in marked.passed_over if is_exact(m, role, turn.text, self.at_a_desk))
        proposed = sorted([*marked.marks, *exact], key=lambda each: each.span)
        own = list(_outside(quotations(turn.text), proposed))
        whole = widened(own, turn.text) if in_english else own
        marked = marked._replace(marks=[self._checked(role, each) for each in whole])
        others = " and ".join(name for name in self.speakers if name != turn.name)
        self._cast(turn).notice_question("" if self.among_friends else prompt)
        self._cast(turn).notice(turn.text)
        return marked, Scene(
            turn,
            in_english,
            prompt,
            marked.asked_about,
            client=(turn.name if turn.role == "user" else self.client) or THE_USER,
            listener=others if self.among_friends else self.firm,
            firm=self.firm,
            at_a_desk=self.at_a_desk,
            errand=self.errand,
        )

    def _checked(self, role: str, each: Mark) -> Mark:
        stands_alone = each.label("context") == "alone" and each.label("kind") in READ_AGAIN
        return read_again(role, each) if stands_alone and not self.at_a_desk else each

    def _cast(self, turn: Turn) -> Cast:
        return self.casts[(turn.name or None) if turn.role == "user" else self.client]

    def _keep(self, each: Mark, marked: Marked, scene: Scene) -> None:
        if amended := amendment(each, scene, self.claims):
            self.claims.append(amended)
        elif not scene.is_clear(each):
            self.left_out["not_clear_alone"] += 1
        elif person := self._cast(scene.turn).about(each, marked):
            self.claims.append(claim_of(each, person, scene))
        else:
            self.left_out["about_a_stranger"] += 1

    def _retract(self, each: Mark, scene: Scene) -> None:
        is_sure = min(each.worth, each.odds["kind"]["retract"]) >= MIN_WORTH_OF_A_RETRACTION
        if is_sure and (taken_back := retraction(each, scene, self.claims)):
            self.claims.append(taken_back)

    def _note_errand(self, turn: Turn, marked: Marked) -> None:
        """A request repeats nothing that was claimed, since that may be retracted."""
        for said in sentences(turn.text):
            is_plain = len(stems(said)) > 1 and len(said) <= MAX_ERRAND_CHARACTERS
            if is_plain and not any(each.quote in said for each in marked.marks):
                self.errand = said.rstrip(".!")
                if not figures(said) and (said.endswith("?") or is_imperative(said)):
                    self.purpose = self.purpose or self.errand
                return


def _may_lean(role: str, prompt: str, text: str) -> bool:
    """Whether the turn before could change how it is read. Without one, canned text repeats."""
    if role == "assistant":
        return bool(figures(text) or name_stems(text) or mentions_date(text))
    return prompt.endswith("?") or bool(concepts(text))


def _without_tables(reply: str) -> str:
    """Less the lines whose label recurs. Each is a cell of a list of options, and no statement."""
    lines = [(_LABEL.match(line), line) for line in reply.split("\n")]
    uses = Counter(label[1] for label, _ in lines if label)
    return "\n".join(line for label, line in lines if not label or uses[label[1]] < 2)


def _firm(greeting: Mark) -> str | None:
    """An agent's own name comes first."""
    names = [each.text for each in find_names(greeting.quote)]
    value = greeting.parts.get("value", "")
    return next((each for each in reversed(names) if each in value), names[-1] if names else value)


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _prompt(text: str) -> str:
    """What a turn asked last, or else its last sentence."""
    said = sentences(_PLACEHOLDER.sub("\n", text[-600:]))
    last = ([each for each in said[-3:] if each.endswith(("?", "？"))] or said or [""])[-1]
    return last if len(last) <= BEFORE_CHARACTERS else last[-BEFORE_CHARACTERS:].partition(" ")[2]


def _outside(quoted: Sequence[Span], marks: Sequence[Mark]) -> Iterator[Mark]:
    return (m for m in marks if not any(start <= m.span.start < end for start, end in quoted))
