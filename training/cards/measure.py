"""The converted model on the held-out examples, a line for each file.

python -m training.cards.measure
"""

from collections import Counter
from pathlib import Path

from distill.analysts.local.read_cards.marking import MarkedText, likeliest, relate
from distill.analysts.local.read_cards.other_languages import MIN_PEAK
from distill.text.sentences import sentence_spans
from training.cards.examples import Message, Pair, read_examples
from training.cards.train import as_cards

HELD_OUT = Path(__file__).with_name("held_out")


def of_messages(messages: list[Message]) -> str:
    """By whole sentences, as other languages are read."""
    counts = Counter[str]()
    for message in messages:
        marked = MarkedText(*message[:3])
        for start, end in sentence_spans(message.text):
            opinion = marked.opinion_of(message.text[start:end])
            kinds = {s.labels["kind"] for s in message.spans if s.start < end and start < s.end}
            is_kept = bool(opinion and opinion.peak >= MIN_PEAK)
            counts.update(wanted=bool(kinds), kept=is_kept, found=is_kept and bool(kinds))
            counts["right"] += bool(opinion and is_kept and opinion.label("kind") in kinds)
    found, wanted, kept, right = (counts[each] for each in ("found", "wanted", "kept", "right"))
    return (
        f"found {found} of {wanted} sentences, and {kept - found} others; {right} of the right kind"
    )


def of_pairs(pairs: list[Pair]) -> str:
    given = [likeliest(odds) for odds in relate([as_cards(each) for each in pairs])]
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
