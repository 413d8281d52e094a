"""Which words a run stands behind. A shared strategy may use only those of enough users' runs."""

from collections.abc import Sequence

from distill.steps.strategies.reading.exchanges import Exchange
from distill.steps.strategies.runs import Run
from distill.text.tool_use.echoes import typed_words, words_in
from distill.text.tool_use.tool_names import in_words


def typed_into(exchange: Exchange, text: str) -> set[str]:
    """The words of a text that the call was given as free text, its own names aside."""
    names = words_in(" ".join([exchange.tool, *(name for name, _ in exchange.leaves)]))
    return typed_words(value for _, value in exchange.inputs).intersection(words_in(text)) - {
        *names
    }


def words_behind(run: Run, exchanges: Sequence[Exchange]) -> list[str]:
    lessons = (f"{each.title} {each.when} {each.advice}" for each in run.lessons)
    echoed = {word for each in exchanges if each.error for word in typed_into(each, each.error)}
    words = set(words_in(run.request)) - echoed
    words.update(words_in(" ".join([*run.names, *map(in_words, run.tools), *lessons])))
    for mistake in run.mistakes:
        words |= set(words_in(mistake.error)) - set(mistake.typed)
    return sorted(words)
