"""The converted model on the held-out examples, a line for each file.

python -m training.cards.measure
"""

import random
from collections import Counter
from pathlib import Path

from distill.analysts.local.read_cards.marking import Window, likeliest, mark, relate
from distill.analysts.local.read_cards.worth import OF_THE_PERSON
from training.cards.examples import Message, Pair, read_examples
from training.cards.train import as_cards

HELD_OUT = Path(__file__).with_name("held_out")


def of_messages(messages: list[Message]) -> str:
    """A claim is found where a mark that clears the reader's lowest bar overlaps it."""
    counts = Counter[str]()
    for message in messages:
        marks = mark(Window(*message[:3])).marks
        kept = [each for each in marks if each.worth >= OF_THE_PERSON[message.role]]
        matched = set()
        for span in message.spans:
            own = [
                each for each in kept if each.span.start < span.end and span.start < each.span.end
            ]
            matched.update(each.span for each in own)
            counts.update(wanted=1, found=bool(own))
            counts["kind"] += any(each.label("kind") == span.labels["kind"] for each in own)
            counts["whole"] += any(
                message.text[span.start : span.end] in each.quote for each in own
            )
        counts["others"] += len(kept) - len(matched)
    return (
        "found {found} of {wanted} claims, {kind} of the right kind and {whole} whole; "
        "{others} others kept"
    ).format_map(counts)


def of_pairs(pairs: list[Pair]) -> str:
    rng = random.Random(0)
    given = [likeliest(odds) for odds in relate([as_cards(each, rng)[1:] for each in pairs])]
    wrong = Counter(
        f"{p.relation} as {g}" for p, g in zip(pairs, given, strict=True) if p.relation != g
    )
    return f"{len(pairs) - wrong.total()} of {len(pairs)} right; {dict(wrong)}"


if __name__ == "__main__":
    for path in sorted(HELD_OUT.glob("*.txt")):
        examples = read_examples(path)
        pairs = [each for each in examples if isinstance(each, Pair)]
        messages = [each for each in examples if isinstance(each, Message)]
        print(f"{path.stem}: {of_pairs(pairs) if pairs else of_messages(messages)}")
