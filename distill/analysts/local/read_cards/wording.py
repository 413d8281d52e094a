"""A marked claim as a sentence that stands alone: retold where that is safe, and else quoted."""

from dataclasses import dataclass

from distill.analysts.jobs.read_cards import SELF, Turn
from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.read_cards.marking import Mark
from distill.analysts.local.read_cards.people import ONESELF, Person, with_pronoun_spelt_out
from distill.analysts.local.read_cards.third_person import (
    THE_USER,
    as_sentence,
    has_own_subject,
    is_safe_to_retell,
    retold,
)
from distill.text.english.clauses import (
    hangs_on_another,
    is_fragment,
    only_names_a_possession,
    points_elsewhere,
    points_to_somebody,
)
from distill.text.english.words import stems, words
from distill.text.figures import codes, figures
from distill.text.names import name_stems

THE_ASSISTANT = "the assistant"
MAX_STEMS_OF_A_BARE_CODE = 3
BEYOND_DOUBT = 0.95


@dataclass(frozen=True)
class Scene:
    """What a message is read against."""

    turn: Turn
    is_english: bool
    before: str
    """The other party's last question, or else their last sentence."""
    asked_about: dict[str, str]
    """The attribute or the value that it names."""
    client: str
    """What the user is called."""
    listener: str | None
    """Who a user's "you" is. To an assistant it is as often anybody, or the reader of a draft."""
    firm: str | None = None
    at_a_desk: bool = False
    errand: str | None = None
    """What the user last asked for, which a bare "the reference is …" is for."""

    @property
    def speaker(self) -> str:
        if self.turn.role == "user":
            return self.turn.name or THE_USER
        return self.firm or THE_ASSISTANT

    def leant_on_by(self, mark: Mark) -> bool:
        """The model says so, or the claim opens the answer to a question and is not whole."""
        if not self.before or mark.label("context") == "leans":
            return bool(self.before)
        opens = not stems(self.turn.text[: mark.span.start])
        is_asked = self.before.endswith("?") or (self.at_a_desk and self.turn.role == "user")
        return opens and is_asked and self._is_incomplete(mark)

    def is_clear(self, mark: Mark) -> bool:
        """Whether a card of it could be understood alone."""
        if self.leant_on_by(mark):
            return True
        if mark.label("kind") in ("choice", "do", "dont"):
            return not self.is_english or len(words(mark.quote)) > 1 or bool(mark.parts)
        if not self.is_english:
            return mark.label("context") != "leans"
        if codes(mark.quote) and len(stems(mark.quote)) > 1:
            return True
        if self._points_elsewhere(mark) or not (stems(mark.quote) or figures(mark.quote)):
            return False
        is_exact = codes(mark.quote) or (self.at_a_desk and figures(mark.quote))
        is_telling = mark.label("kind") != "fact" or SUBJECTS[mark.label("subject")].profile
        is_plain = is_telling or (mark.worth >= BEYOND_DOUBT and _is_a_note(mark.quote))
        if hangs_on_another(mark.quote) and mark.label("change") == "none":
            return bool(is_exact)
        return bool(is_exact) or is_plain or not is_fragment(mark.quote)

    def _points_elsewhere(self, mark: Mark) -> bool:
        """With nothing said before it, the "they" of "they promoted me" points nowhere."""
        is_first = not self.before and not stems(self.turn.text[: mark.span.start])
        if is_first and mark.worth >= BEYOND_DOUBT:
            return False
        is_own = mark.label("person") == SELF
        return points_elsewhere(mark.quote) or (is_own and points_to_somebody(mark.quote))

    def _is_incomplete(self, mark: Mark) -> bool:
        return self.is_english and (is_fragment(mark.quote) or points_elsewhere(mark.quote))


def _is_a_note(phrase: str) -> bool:
    """As "dentist on friday" or "my exam in May" is. One with an article was cut out."""
    return not phrase.lower().startswith(("the ", "a ", "an "))


def worded(mark: Mark, person: Person, scene: Scene) -> str:
    text = _answer(mark, person, scene) if scene.leant_on_by(mark) else _told(mark, person, scene)
    if person != ONESELF and not person.is_named_in(text):
        text = f"{text} (about {person.called(scene.client)})"
    if scene.turn.role != "user" and codes(mark.quote):
        text = _with_issuer(text, mark.quote, scene)
    return as_sentence(text)


def _told(mark: Mark, person: Person, scene: Scene) -> str:
    said = mark.quote.replace("’", "'")
    if mark.label("kind") in ("do", "dont"):  # retold, an order would lose its addressee
        return f'{scene.speaker} asks: "{said}"'
    if not scene.is_english or not is_safe_to_retell(said):
        return f'{scene.speaker} said: "{said}"'
    if scene.turn.role != "user":
        return retold(said, scene.speaker, scene.client)
    if only_names_a_possession(said):
        return retold(f"I mention {said[0].lower()}{said[1:]}", scene.speaker, "")
    whole = with_pronoun_spelt_out(said, person) if person != ONESELF else said
    told = retold(whole, scene.speaker, scene.listener or "")
    is_whose = told != whole or person.name
    says_you = not scene.listener and {"you", "your"} & set(words(said.lower().replace("'", " ")))
    is_of_two = person != ONESELF and "i" in words(said.lower().replace("'", " "))
    if is_whose and has_own_subject(whole) and not says_you and not is_of_two:
        return told
    return f'{scene.speaker} said: "{said}"'


def _answer(mark: Mark, person: Person, scene: Scene) -> str:
    """One that is not understood without the turn before."""
    said, value = mark.quote, mark.parts.get("value", "")
    if thing := mark.label("kind") in ("like", "dislike") and scene.asked_about.get("value"):
        asked = f'asked "{scene.before}"' if scene.before.endswith(("?", "？")) else f"of {thing}"
        return f'{asked}, {scene.speaker} said: "{said}"'
    if scene.is_english and (attribute := scene.asked_about.get("attribute")):
        opens = scene.before.startswith(attribute) and not attribute[:2].isupper()
        attribute = attribute[0].lower() + attribute[1:] if opens else attribute
        owner = scene.client if person.is_named_in(attribute) else person.called(scene.client)
        is_only_the_value = value and len(words(said.replace(value, ""))) <= 1
        return f"{owner}'s {attribute}: " + (value if is_only_the_value else f'"{said}"')
    if scene.before.endswith(("?", "？")):
        return f'asked "{scene.before}", {scene.speaker} answered: "{said}"'
    return f'told "{scene.before.rstrip(".。")}", {scene.speaker} said: "{said}"'


def _with_issuer(text: str, said: str, scene: Scene) -> str:
    """A reference is of no use without whom or what it is for."""
    if scene.firm:
        return text if scene.firm in text else f"{text} ({scene.firm})"
    is_bare = not name_stems(said) and len(stems(said)) <= MAX_STEMS_OF_A_BARE_CODE
    return f'{text}, for "{scene.errand}"' if is_bare and scene.errand else text
