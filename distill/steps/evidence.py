"""No claim without evidence: the checks on what a model wrote."""

from collections.abc import Iterable, Mapping

from distill.memory import Memory
from distill.text.english import lexicon
from distill.text.english.words import words
from distill.text.figures import ISO_DATE, numerals, plain_numeral, spellings
from distill.text.names import find_names

SAME_NAME_LETTERS = 6
"""Words that agree this far are forms of one name, as "Brazil" and "Brazilian" are."""


def unsupported_figures(claim: str, evidence: Iterable[str]) -> list[str]:
    """The numbers and identifiers in a claim that its evidence does not hold."""
    known = {form for text in evidence for each in numerals(text) for form in spellings(each)}
    return [each for each in numerals(claim) if plain_numeral(each) not in known]


def unsupported_dates(claim: str, evidence: Iterable[str]) -> list[str]:
    """ISO dates as wholes: their parts may each be in the evidence."""
    known = " ".join(evidence)
    return [day for day in ISO_DATE.findall(claim) if day not in known]


def unsupported_names(claim: str, evidence: Iterable[str]) -> list[str]:
    """The words of names in a claim that its evidence does not hold. Months count as names."""
    text = " ".join(evidence)
    months = [lexicon.MONTHS[int(day[5:7]) - 1] for day in ISO_DATE.findall(text)]
    known = {_root(word) for word in words(text) + months}
    named = [word for name in find_names(claim) for word in words(name.text) if word[0].isupper()]
    named += [w for w in words(claim)[1:] if w.istitle() and lexicon.is_capitalised_by_rule(w)]
    return [word for word in named if _root(word) not in known and _tells_who(word)]


def quotes_hold(memory: Memory, contents: Mapping[tuple[str, str | None], str]) -> bool:
    """Whether each quote is in the message that it cites. `contents` is by conversation and id."""
    return all(
        source.quote in contents.get((source.conversation_id, source.message_id), "")
        for source in memory.sources
        if source.quote
    )


def _root(word: str) -> str:
    return lexicon.plain(word).partition("'")[0][:SAME_NAME_LETTERS]


def _tells_who(word: str) -> bool:
    """An ordinary word has a capital in any title."""
    return len(word) > 2 and (lexicon.is_proper_noun(word) or not lexicon.is_ordinary(word))
