"""Fine-tune the reader of cards. It takes about half an hour on two cores.

python -m training.cards.train
"""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.functional import cross_entropy

from distill.analysts.local.read_cards.labels import HEADS, columns
from distill.analysts.local.read_cards.marking import MAX_TOKENS, Window, pair_input
from distill.analysts.local.read_cards.third_person import (
    THE_USER,
    as_sentence,
    has_own_subject,
    retold,
)
from distill.model_names import CARD_MODEL, FINE_TUNED, REVISIONS
from distill.models.fine_tuned import load_base, save_changes
from distill.text.languages import is_english
from training.cards.examples import Marked, Message, Pair, read_examples

HERE = Path(__file__).parent
BASE_MODEL, WEIGHTS = FINE_TUNED[CARD_MODEL]
THREADS = 2
"""Fixed, since the weights depend on it."""
FROZEN_LAYERS = 3
TOKENS_A_BATCH = 800
LEARNING_RATE = 2.5e-4
HEAD_LEARNING_RATE = 3e-3
LOSS_WEIGHTS = {
    "span": 2.0,
    "part": 1.0,
    "kind": 1.0,
    "relation": 1.0,
    "subject": 0.6,
    "theme": 0.3,
}
"""The other heads weigh a half."""
IGNORED = -100
SPEAKERS = (*[THE_USER] * 12, "Mara", "Tom", "Yusuf", "Chloe")

Encoded = tuple[list[int], list[int], list[list[int]]]
"""Token ids, their types, and for each token a target for each head."""


def as_cards(pair: Pair, rng: random.Random) -> Pair:
    """A pair as the reconciler meets it: most English is retold, and the rest is quoted."""
    speaker = rng.choice(SPEAKERS)

    def card(side: str) -> str:
        if "your" in side.lower().split():
            return as_sentence(retold(side, "the assistant", speaker))
        is_retold = is_english(side, True) and has_own_subject(side) and rng.random() < 0.9
        return as_sentence(retold(side, speaker, "") if is_retold else f'{speaker} said: "{side}"')

    return Pair(pair.relation, card(pair.earlier), card(pair.later))


def varied(examples: Sequence[Message | Pair], rng: random.Random) -> Iterator[Message | Pair]:
    """Each example once, changed in ways that must not change its labels."""
    waiting: dict[str, Message] = {}
    befores = [each.before for each in examples if isinstance(each, Message) and each.before]
    for each in rng.sample(list(examples), len(examples)):
        if isinstance(each, Pair):
            is_turned = each.relation == "same" and rng.random() < 0.5
            yield as_cards(Pair("same", each.later, each.earlier) if is_turned else each, rng)
            continue
        if each.role != "assistant" and each.text.isascii() and rng.random() < 0.1:
            each = each._replace(text=each.text.lower())
        if each.text.endswith(".") and rng.random() < 0.1:
            each = each._replace(text=each.text[:-1])
        labels = {label for span in each.spans for label in span.labels.values()}
        if not each.before and rng.random() < 0.15:
            each = each._replace(before=rng.choice(befores))
        elif each.spans and "leans" not in labels and rng.random() < 0.4:
            each = each._replace(before="", parts_before=[])
        is_free = labels.isdisjoint({"leans", "pretend", "real"}) and len(each.text) < 130
        if not (is_free and each.text.endswith((".", "!", "?")) and rng.random() < 0.35):
            yield each
        elif first := waiting.pop(each.role, None):
            yield _joined(first, each)
        else:
            waiting[each.role] = each
    yield from waiting.values()


def _joined(first: Message, second: Message) -> Message:
    def moved(marks: list[Marked]) -> list[Marked]:
        shift = len(first.text) + 1
        return [Marked(each.start + shift, each.end + shift, each.labels) for each in marks]

    return first._replace(
        text=f"{first.text} {second.text}",
        spans=first.spans + moved(second.spans),
        parts=first.parts + moved(second.parts),
    )


def encode(example: Message | Pair, tokenizer: Any) -> Encoded:
    if isinstance(example, Pair):
        encoding = tokenizer.encode(*pair_input(example.earlier, example.later))
        labels = [{"relation": example.relation} if side else {} for side in encoding.sequence_ids]
    else:
        encoding = tokenizer.encode(*Window(*example[:3]).as_input())
        labels = list(_token_labels(example, encoding))
    targets = [
        [HEADS[h].index(each[h]) if h in each else IGNORED for h in HEADS] for each in labels
    ]
    return encoding.ids, encoding.type_ids, targets


def _token_labels(message: Message, encoding: Any) -> Iterator[dict[str, str]]:
    begun = set()
    shift = len(Window(*message[:3]).as_input()[0]) - len(message.before)
    leans = any(span.labels["context"] == "leans" for span in message.spans)
    for side, (start, end) in zip(encoding.sequence_ids, encoding.offsets, strict=True):
        if side == 0 and leans:
            yield _part_at(message.parts_before, start - shift, end - shift)
            continue
        if side != 1 or not message.text[start:end].strip():
            yield {}
            continue
        labels = {"span": "outside"} | _part_at(message.parts, start, end)
        for span in message.spans:
            if span.start < end and start < span.end:
                labels |= span.labels | {"span": "inside" if span.start in begun else "begins"}
                begun.add(span.start)
        yield labels


def _part_at(parts: Sequence[Marked], start: int, end: int) -> dict[str, str]:
    return next((p.labels for p in parts if p.start < end and start < p.end), {"part": "none"})


def batches(encoded: list[Encoded], rng: random.Random) -> list[list[Encoded]]:
    """Of like length, so that little is padding."""
    found: list[list[Encoded]] = [[]]
    for each in sorted(encoded, key=lambda each: len(each[0]) + rng.random()):
        if (len(found[-1]) + 1) * len(each[0]) > TOKENS_A_BATCH:
            found.append([])
        found[-1].append(each)
    return rng.sample(found, len(found))


def loss_of(model: Any, batch: list[Encoded]) -> Any:
    def padded(field: int, filler: int) -> Any:
        rows = [torch.tensor(each[field]) for each in batch]
        return torch.nn.utils.rnn.pad_sequence(rows, True, filler)

    ids, targets = padded(0, IGNORED), padded(2, IGNORED)
    logits = model(ids.clamp(min=0), ids != IGNORED, token_type_ids=padded(1, 0)).logits
    return sum(
        LOSS_WEIGHTS.get(head, 0.5)
        * cross_entropy(logits[known][:, columns(head)], wanted[known], label_smoothing=0.01)
        for head, wanted in zip(HEADS, targets.unbind(-1), strict=True)
        if (known := wanted != IGNORED).any()
    )


def train(epochs: int, out: Path) -> None:
    rng = random.Random(0)
    torch.manual_seed(0)
    torch.set_num_threads(THREADS)
    examples = read_examples(*sorted([*HERE.glob("messages/*.txt"), *HERE.glob("pairs/*.txt")]))
    revision = REVISIONS[BASE_MODEL]
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASE_MODEL, revision=revision)
    tokenizer = tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    outputs = sum(map(len, HEADS.values()))
    no_dropout = {"attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0}
    model = load_base(BASE_MODEL, outputs, **no_dropout).train()
    model.base_model.embeddings.requires_grad_(False)
    model.base_model.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    before = {n: p.detach().clone() for n, p in model.named_parameters() if p.requires_grad}
    rounds = [
        batches([encode(each, tokenizer) for each in varied(examples, rng)], rng)
        for _ in range(epochs)
    ]
    groups = [
        {"params": model.base_model.encoder.parameters(), "lr": LEARNING_RATE},
        {"params": model.classifier.parameters(), "lr": HEAD_LEARNING_RATE},
    ]
    optimiser, steps = torch.optim.AdamW(groups, fused=True), sum(map(len, rounds))
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, steps // 20, steps)
    for epoch, own in enumerate(rounds, 1):
        started, total = time.monotonic(), 0.0
        for batch in own:
            loss = loss_of(model, batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            total += loss.item()
        seconds = time.monotonic() - started
        print(f"Epoch {epoch}: loss {total / len(own):.3f}, {seconds:.0f} s", flush=True)
    save_changes(model, before, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    train(**vars(parser.parse_args()))
