"""The local analyst's summary: the few sentences that cover most of what a text is about.

It needs no model. Each concept is worth more the more lines mention it, and sentences are taken
by the worth per word of the concepts that they add. So the second sentence is about something
other than the first, and the summary covers the whole text, not only its centre.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from distill.steps.summaries.lines import Line, Sentence, Summary, day_said
from distill.text.english import concepts, lexicon
from distill.text.english.phrases import common_phrases, listed, unlike
from distill.text.english.salience import is_fragment, is_request, promise_of

TITLE_PHRASES = 3
MAX_CANDIDATES = 2000
FRAGMENT_WORDS = 8
OPENING_LINES = 6
PURPOSE_FACTOR = 2.5
"""A request in the opening lines says why there was a conversation at all."""
WORTHWHILE_GAIN = 0.25
"""That of a plain sentence with three new concepts."""
TITLE_LINES = 4
LINES_A_VOTE = 20
"""In a title, the words of that request count once more for every so many lines."""
OVERHEAD_WORDS = 8
"""What any sentence costs beside its own words. It keeps fragments from winning."""

_YES = re.compile(r"(?:Yes|No),")
_QUOTED = re.compile("“([^”]*)”")


@dataclass(frozen=True, slots=True)
class Candidate:
    position: int
    line: Line
    text: str
    """As the summary would have it."""
    words: int
    concepts: dict[str, str]
    promise: float
    """How likely a sentence of this form is to be worth knowing."""
    is_purpose: bool


def extract(lines: Sequence[Line], max_words: int, titled: bool = True) -> Summary:
    """A summary of at most `max_words`, or of one sentence if none is that short."""
    ignored = concepts.names_of({line.speaker for line in lines})
    chosen = _choose(_candidates(lines, ignored), max_words)
    return Summary(
        title=_title(lines, chosen, ignored) if titled else "",
        sentences=[Sentence(text=each.text, cites=[each.line.number]) for each in chosen],
    )


def _candidates(lines: Sequence[Line], ignored: Collection[str]) -> list[Candidate]:
    found: list[Candidate] = []
    has_purpose = False
    for line in lines:
        has_purpose = has_purpose or line.number > OPENING_LINES or bool(line.heading)
        parts = concepts.tidy_sentences(line.text) if line.speaker else [line.text]
        for number, whole in enumerate(parts):
            part = concepts.without_opener(whole) if line.speaker else whole
            said = part if line.speaker else _spoken(part)
            asked = line.asked if number == 0 and (is_fragment(said) or _YES.match(said)) else ""
            text = _reported(line, part, asked) if line.speaker else part
            held = concepts.concepts(f"{said} {asked}", ignored)
            says_something = concepts.has_substance(said, ignored)
            promise = promise_of(said, _is_assistants(line), ignored) if says_something else 0.02
            is_purpose = not has_purpose and not _is_assistants(line) and is_request(said)
            if is_purpose:
                has_purpose, promise = True, promise * PURPOSE_FACTOR
            words = concepts.count_words(text) - 2 * bool(day_said(text))
            found.append(Candidate(len(found), line, text, words, held, promise, is_purpose))
    return found


def _is_assistants(line: Line) -> bool:
    return line.speaker == "assistant" or line.text.startswith("The assistant ")


def _spoken(sentence: str) -> str:
    """The words of a summary's sentence, without the "Ana said" that this module adds."""
    quoted: list[str] = _QUOTED.findall(sentence)
    return quoted[-1] if quoted and sentence.endswith("”") else sentence


def _reported(line: Line, sentence: str, asked: str) -> str:
    """Who said it, and when. The words stay the speaker's, so that nothing is added or lost."""
    who = f"the {line.speaker}" if line.speaker in ("user", "assistant") else line.speaker
    verb = "asked" if sentence.endswith(("?", "？")) else "said"
    when = f" on {line.heading}" if line.heading else ""
    opening = f"Asked {_quote(asked)}, {who}" if asked else who[0].upper() + who[1:]
    return f"{opening} {verb}{when}: {_quote(sentence)}"


def _quote(text: str) -> str:
    return "“" + text.replace("“", '"').replace("”", '"') + "”"


def _worths(candidates: Sequence[Candidate]) -> dict[str, float]:
    places = {(concept, each.line.number) for each in candidates for concept in each.concepts}
    spread = Counter(concept for concept, _ in places)
    # The title of a summary names what many lines below it were about.
    for title in {each.line.heading for each in candidates if not each.line.speaker}:
        spread.update(dict.fromkeys(concepts.concepts(title), TITLE_LINES))
    weights: dict[str, float] = {}
    for each in candidates:
        for concept, word in each.concepts.items():
            weights[concept] = min(weights.get(concept, math.inf), _weight(word))
    return {concept: weight * spread[concept] ** 0.6 for concept, weight in weights.items()}


def _weight(word: str) -> float:
    """Names and numbers are what a summary must keep; adjectives are what it can lose."""
    classes = lexicon.word_classes(word)
    if any(map(str.isdigit, word)) or (word[0].isupper() and not classes):
        return 1.6
    if not classes or "NOUN" in classes:
        return 0.7 if "ADJ" in classes else 1.0
    return 0.6 if "VERB" in classes else 0.35


def _choose(candidates: Sequence[Candidate], max_words: int) -> list[Candidate]:
    worths = _worths(candidates)

    def gain(each: Candidate) -> float:
        added = sum(worths[concept] for concept in each.concepts)
        return float(each.promise * added / (each.words + OVERHEAD_WORDS) ** 0.8)

    left = sorted(candidates, key=gain, reverse=True)[:MAX_CANDIDATES]
    chosen, room = left[:1], max_words
    floor = min(0.12 * gain(left[0]), WORTHWHILE_GAIN) if left else 0
    while chosen:
        room -= chosen[-1].words
        worths |= dict.fromkeys(chosen[-1].concepts, 0.0)
        left = [each for each in left if each.words <= room and gain(each) > floor]
        if not left:
            break
        chosen.append(max(left, key=gain))
    return sorted(chosen, key=lambda each: (day_said(each.text), each.position))


def _title(lines: Sequence[Line], chosen: Sequence[Candidate], ignored: Collection[str]) -> str:
    voiced: list[tuple[object, str]] = []
    for line in lines:
        if line.speaker:
            parts = concepts.tidy_sentences(line.text)
            voiced += [(line.number, part) for part in parts if not part.startswith("[")]
        else:
            voiced += [(line.number, _spoken(line.text)), (-line.number, line.heading)]
    for each in chosen:
        if each.is_purpose:
            votes = 1 + len(lines) // LINES_A_VOTE
            voiced += [(f"purpose {vote}", _spoken(each.text)) for vote in range(votes)]
    phrases = unlike(common_phrases(voiced, 1, ignored), TITLE_PHRASES)
    title = listed([phrase.text for phrase in phrases]) or "small talk"
    return title[0].upper() + title[1:]
