"""The local analyst's summary: the best sentences, quoted with who said them. It needs no model."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from distill.analysts.jobs.summarise import Line, Sentence, Summarise, Summary, day_said
from distill.text.english import concepts
from distill.text.english.coverage import Candidate, best_covering
from distill.text.english.phrases import common_phrases, listed, unlike
from distill.text.english.salience import is_fragment, is_request, salience

TITLE_PHRASES = 3
OPENING_LINES = 6
PURPOSE_FACTOR = 2.5
"""A request in the opening lines says why there was a conversation at all."""
LINES_A_VOTE = 20
"""In a title, the words of that request count once more for every so many lines."""

_YES = re.compile(r"(?:Yes|No),")
_QUOTED = re.compile("“([^”]*)”")


@dataclass(frozen=True, slots=True)
class Extract(Candidate):
    position: int
    line: Line
    text: str
    """As the summary would have it."""
    is_purpose: bool


def answer(job: Summarise) -> Summary:
    return extract(job.lines, job.max_words)


def extract(lines: Sequence[Line], max_words: int, titled: bool = True) -> Summary:
    """A summary of at most `max_words`, or of one sentence if none is that short."""
    ignored = concepts.names_of({line.speaker for line in lines})
    # The title of a summary names what many lines below it were about.
    titles = {line.heading for line in lines if not line.speaker}
    chosen = best_covering(_candidates(lines, ignored), max_words, titles)
    chosen.sort(key=lambda each: (day_said(each.text), each.position))
    return Summary(
        title=_title(lines, chosen, ignored) if titled else "",
        sentences=[Sentence(text=each.text, cites=[each.line.number]) for each in chosen],
    )


def _candidates(lines: Sequence[Line], ignored: Collection[str]) -> list[Extract]:
    found: list[Extract] = []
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
            weight = salience(said, _is_assistants(line), ignored) if says_something else 0.02
            is_purpose = not has_purpose and not _is_assistants(line) and is_request(said)
            if is_purpose:
                has_purpose, weight = True, weight * PURPOSE_FACTOR
            words = concepts.count_words(text) - 2 * bool(day_said(text))
            found.append(
                Extract(line.number, words, held, weight, len(found), line, text, is_purpose)
            )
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


def _title(lines: Sequence[Line], chosen: Sequence[Extract], ignored: Collection[str]) -> str:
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
