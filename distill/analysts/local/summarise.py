"""The local analyst's summary: the best sentences, quoted with who said them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from distill.analysts.jobs.summarise import Line, Sentence, Summarise, Summary, day_said
from distill.analysts.local.ending import LONG_MESSAGE_SENTENCES, Said, ending_of
from distill.text.english import concepts, privacy
from distill.text.english.coverage import Candidate, best_covering
from distill.text.english.grammar import has_finite_verb
from distill.text.english.salience import is_fragment, is_request, salience
from distill.text.english.titles import stems_of, subjects_of, title_of, weighted
from distill.text.quotes import QUOTED
from distill.text.sentences import sentence_spans

TITLE_PHRASES = 2
UNTITLED = "Small talk"
OPENING_LINES = 6
"""A request in so many opening lines says why there was a conversation at all."""
SHORT_ANSWER_WORDS = 5
MIN_MIDDLE_WORDS = 15
DETAILS_AFTER_ENDING = 2
"""So many sentences may still give a reference or a price. The rest is leave-taking."""

_YES = re.compile(r"(?:Yes|No),")


@dataclass(frozen=True, slots=True)
class Extract(Candidate):
    position: int
    line: Line
    text: str
    """As the summary would have it."""
    said: str
    """As the speaker had it."""


def answer(job: Summarise) -> Summary:
    summary = extract(job.lines, job.max_words, titled=not job.draft_title)
    return Summary(title=job.draft_title or summary.title, sentences=summary.sentences)


def answer_for_conversation(job: Summarise) -> Summary:
    """What was wanted and how it ended come first. What room is left says what lay between."""
    ignored = concepts.names_of({line.speaker for line in job.lines})
    lines = list(_abridged(job.lines))
    found = _candidates(lines, ignored)
    wanted = _purpose(found, ignored)
    said = [Said(each.line.number, _is_assistants(each.line), each.said) for each in found]
    ending = [found[at] for at in ending_of(said) if found[at] not in wanted]
    chosen = [*wanted, *ending]
    told = {concept for each in chosen for concept in each.concepts}
    room = job.max_words - sum(each.words for each in chosen)
    rest = [
        replace(each, concepts={c: word for c, word in each.concepts.items() if c not in told})
        for each in found[: ending[-1].position + 1 + DETAILS_AFTER_ENDING if ending else None]
        if each.words <= room and not told.issuperset(each.concepts) and not _only_prompts(each)
    ]
    if room >= MIN_MIDDLE_WORDS or not chosen:
        chosen += best_covering(rest if chosen else found, room)
    chosen.sort(key=lambda each: each.position)
    return Summary(title=_title(lines, ignored, wanted), sentences=_sentences(chosen))


def extract(lines: Sequence[Line], max_words: int, titled: bool = True) -> Summary:
    """A summary of at most `max_words`, or of one sentence if none is that short."""
    ignored = concepts.names_of({line.speaker for line in lines})
    # The title of a summary names what many lines below it were about.
    titles = {line.heading for line in lines if not line.speaker}
    chosen = best_covering(_candidates(lines, ignored), max_words, titles)
    chosen.sort(key=lambda each: (day_said(each.text), each.position))
    return Summary(title=_title(lines, ignored) if titled else "", sentences=_sentences(chosen))


def _abridged(lines: Sequence[Line]) -> Iterator[Line]:
    """Of a long reply, just enough to show that it is one. Its opening says what it is about."""
    read = Counter[int]()
    for line in lines:
        if line.speaker != "assistant":
            yield line
        elif (room := LONG_MESSAGE_SENTENCES + 1 - read[line.number]) > 0:
            spans = list(islice(sentence_spans(line.text), room))
            read[line.number] += len(spans)
            yield replace(line, text=line.text[: spans[-1].end]) if spans else line


def _sentences(chosen: Sequence[Extract]) -> list[Sentence]:
    return [Sentence(text=each.text, cites=[each.line.number]) for each in chosen]


def _only_prompts(extract: Extract) -> bool:
    """An answer takes its question along, if it needs it."""
    return _is_assistants(extract.line) and extract.said.endswith(("?", "？"))


def _purpose(found: Sequence[Extract], ignored: Collection[str]) -> list[Extract]:
    """The user's opening request, or else the first thing of substance that they said."""
    own = [each for each in found if not _is_assistants(each.line)]
    full = [each for each in own if concepts.has_substance(each.said, ignored)]
    asking = [
        each
        for each in own
        if each.line.number <= OPENING_LINES and each.concepts and is_request(each.said)
    ]
    if asking and full and full[0].line.number < asking[0].line.number:
        return [full[0], asking[0]]
    return asking[:1] or full[:1]


def _candidates(lines: Sequence[Line], ignored: Collection[str]) -> list[Extract]:
    found: list[Extract] = []
    for line in lines:
        parts = concepts.tidy_sentences(line.text) if line.speaker else [line.text]
        for number, whole in enumerate(parts):
            part = concepts.without_opener(whole) if line.speaker else whole
            said = part if line.speaker else _spoken(part)
            is_elliptic = _YES.match(said) or (is_fragment(said) and not _is_whole(said))
            asked = line.asked if number == 0 and is_elliptic else ""
            text = _reported(line, part, asked) if line.speaker else part
            held = concepts.concepts(f"{said} {asked}", ignored)
            says_something = concepts.has_substance(said, ignored)
            weight = salience(said, _is_assistants(line), ignored) if says_something else 0.02
            words = concepts.count_words(text) - 2 * bool(day_said(text))
            found.append(Extract(line.number, words, held, weight, len(found), line, text, said))
    return found


def _is_whole(sentence: str) -> bool:
    return concepts.count_words(sentence) > SHORT_ANSWER_WORDS and has_finite_verb(sentence)


def _is_assistants(line: Line) -> bool:
    return line.speaker == "assistant" or line.text.startswith("The assistant ")


def _spoken(sentence: str) -> str:
    """The words of a summary's sentence, without the "Ana said" that this module adds."""
    quoted: list[str] = QUOTED.findall(sentence)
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


def _title(lines: Sequence[Line], ignored: Collection[str], wanted: Sequence[Extract] = ()) -> str:
    """A conversation is named after what was wanted, in words that it keeps coming back to."""
    voiced = [
        (line.number, line.text if line.speaker else f"{line.heading}. {_spoken(line.text)}")
        for line in lines
    ]
    named = stems_of(" ".join(name for e in wanted for name in privacy.names_in_speech(e.said)))
    subjects = subjects_of(voiced, ignored={*ignored, *named})
    if not wanted:
        return title_of(subjects, len(voiced), TITLE_PHRASES) or UNTITLED
    asked = subjects_of([(0, each.said) for each in wanted], ignored={*ignored, *named})
    asked = [a for a in asked if not any(b.text.endswith(f" {a.text}") for b in asked)]
    spread = Counter(stem for _, text in voiced for stem in stems_of(text))
    asked = weighted(asked, lambda e: sum(spread[stem] for stem in e.stems) / len(e.stems) ** 0.7)
    return title_of(asked or subjects, len(voiced), 1) or UNTITLED
