"""The local analyst's reflection. It writes no prose, but sets related memories side by side."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from distill.analysts.jobs.reflect import CheckInsight, Inference, Inferences, Reflect, Support
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.local.read_cards.frames import taste_and_scope
from distill.models.similarity import embed
from distill.text.english.grammar import is_noun
from distill.text.english.words import is_content, stem, stems, words

MAX_LINKS = 3
RELATED = 0.3
MIN_GROUNDED_SHARE = 0.6
MIN_CONVERSATIONS_OF_AN_INTEREST = 3
PASTIMES = ("life.activity", "life.experience")


def infer(job: Reflect) -> Inferences:
    premises = job.cards
    return Inferences(
        inferences=[*list(_cover(premises))[:MAX_LINKS], *list(_interests(premises))[:MAX_LINKS]]
    )


def check(job: CheckInsight) -> Support:
    """Whether the claim, past its heading, is made of the messages' own words."""
    said = stems(" ".join(" ".join(each[1:]) for each in job.messages))
    claimed = stems(job.claim.partition(": ")[2] or job.claim)
    return Support(supported=len(claimed & said) >= MIN_GROUNDED_SHARE * len(claimed))


def _cover(premises: Sequence[ShownClaim]) -> Iterator[Inference]:
    """A warranty or a policy, with what another conversation put under the same name."""
    for number, cover in enumerate(premises):
        if cover.subject != "money.cover":
            continue
        vectors = embed([each.text for each in premises])
        bridges = [
            n
            for n, each in enumerate(premises)
            if each.conversation != cover.conversation
            and each.subject.startswith(("belongings.", "plans.", "money.account"))
            and each.values.names & cover.values.names
            and (each.is_new or cover.is_new)
            and vectors[n] @ vectors[number] >= RELATED
        ]
        if bridges:
            bridge = premises[bridges[-1]]
            thing = _nouns(bridge.text).keys() - cover.values.stems
            details = [
                n
                for n, each in enumerate(premises)
                if each.conversation == bridge.conversation
                and each is not bridge
                and thing & each.values.stems
            ]
            chosen = sorted({number, bridges[-1], *details[:2]})
            text = " ".join(premises[n].text for n in chosen)
            yield Inference(kind="link", text=f"Cover that may apply: {text}", premises=chosen)


def _interests(premises: Sequence[ShownClaim]) -> Iterator[Inference]:
    """A pastime that somebody comes back to in separate conversations."""
    mentions: dict[tuple[str, str], list[int]] = {}
    spelling: dict[str, str] = {}
    stated = {
        word
        for each in premises
        if each.subject == "life.taste"
        for word in stems(taste_and_scope(each.text)[0])
    }
    for number, each in enumerate(premises):
        who = re.match(r"(The user|[A-Z]\w+) ", each.text)
        if who and each.subject in PASTIMES:
            for root, noun in _nouns(each.text[who.end() :]).items():
                spelling.setdefault(root, noun)
                mentions.setdefault((who[1], root), []).append(number)
    for (person, root), numbers in mentions.items():
        first_of = {premises[n].conversation: n for n in reversed(numbers)}
        chosen = sorted(first_of.values())
        is_news = any(premises[n].is_new for n in chosen)
        if (
            len(chosen) >= MIN_CONVERSATIONS_OF_AN_INTEREST
            and is_news
            and root not in stated
            and _is_their_topic(spelling[root], [premises[n] for n in chosen])
        ):
            yield Inference(
                kind="like",
                text=f"{person} has a recurring interest: {spelling[root]}.",
                premises=chosen,
            )


def _is_their_topic(noun: str, premises: Sequence[ShownClaim]) -> bool:
    """Not a word such as "time", which they merely all contain."""
    topic, *vectors = embed([noun, *(each.text for each in premises)])
    alike = all(one @ other >= RELATED for one, other in combinations(vectors, 2))
    return alike and all(topic @ each >= RELATED for each in vectors)


def _nouns(text: str) -> dict[str, str]:
    return {
        stem(word): word
        for word in words(text)
        if word.islower() and is_content(word) and is_noun(word)
    }
