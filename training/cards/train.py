"""Fine-tune the reader of cards. It takes about a quarter of an hour on one core.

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
from distill.analysts.local.read_cards.third_person import THE_USER, as_sentence, retold
from distill.model_names import CARD_BASE_MODEL, CARD_MODEL, FINE_TUNED, REVISIONS
from distill.models.fine_tuned import load_base, save_changes
from distill.text.languages import is_english
from training.cards.examples import Marked, Message, Pair, read_examples

HERE = Path(__file__).parent
FROZEN_LAYERS = 1
TOKENS_A_BATCH = 640
LENGTH_STEP = 4
"""Batches are padded to a multiple of it, since each new shape is compiled."""
LEARNING_RATE = 2e-4
HEAD_LEARNING_RATE = 2e-3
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

Encoded = tuple[list[int], list[int], list[list[int]]]
"""Token ids, their types, and for each token a target for each head."""


def as_cards(pair: Pair) -> tuple[str, str]:
    """A pair as the reconciler meets it: retold if it is English, and else quoted."""
    earlier, later = (
        retold(side, THE_USER, THE_USER) if is_english(side, True) else f'{THE_USER} said: "{side}"'
        for side in pair[1:]
    )
    return as_sentence(earlier), as_sentence(later)


def varied(examples: Sequence[Message | Pair], rng: random.Random) -> Iterator[Message | Pair]:
    """Each example once: some in lower case, and some run together, as in a longer message."""
    waiting: dict[str, Message] = {}
    for each in rng.sample(list(examples), len(examples)):
        if isinstance(each, Pair):
            is_turned = each.relation == "same" and rng.random() < 0.5
            yield Pair(each.relation, each.later, each.earlier) if is_turned else each
            continue
        if each.role != "assistant" and each.text.isascii() and rng.random() < 0.12:
            each = each._replace(text=each.text.lower())
        labels = {label for span in each.spans for label in span.labels.values()}
        is_free = labels.isdisjoint({"leans", "pretend", "real"}) and len(each.text) < 130
        if not (is_free and each.text.endswith((".", "!", "?")) and rng.random() < 0.5):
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
        encoding = tokenizer.encode(*pair_input(*as_cards(example)))
        labels = [{"relation": example.relation}] + [{}] * (len(encoding.ids) - 1)
    else:
        encoding = tokenizer.encode(*Window(*example[:3]).as_input())
        labels = list(_token_labels(example, encoding))
    targets = [
        [HEADS[h].index(each[h]) if h in each else IGNORED for h in HEADS] for each in labels
    ]
    return encoding.ids, encoding.type_ids, targets


def _token_labels(message: Message, encoding: Any) -> Iterator[dict[str, str]]:
    begun = set()
    for side, (start, end) in zip(encoding.sequence_ids, encoding.offsets, strict=True):
        if side != 1 or not message.text[start:end].strip():
            yield {}
            continue
        labels = {"span": "outside", "part": "none"}
        for part in message.parts:
            labels |= part.labels if part.start < end and start < part.end else {}
        for span in message.spans:
            if span.start < end and start < span.end:
                labels |= span.labels | {"span": "inside" if span.start in begun else "begins"}
                begun.add(span.start)
        yield labels


def batches(encoded: list[Encoded], rng: random.Random) -> list[list[Encoded]]:
    """Of like length, so that little is padding."""
    found: list[list[Encoded]] = [[]]
    for each in sorted(encoded, key=lambda each: _padded_length(each) + rng.random()):
        if (len(found[-1]) + 1) * _padded_length(each) > TOKENS_A_BATCH:
            found.append([])
        found[-1].append(each)
    return rng.sample(found, len(found))


def _padded_length(example: Encoded) -> int:
    return -(-len(example[0]) // LENGTH_STEP) * LENGTH_STEP


def loss_of(model: Any, batch: list[Encoded]) -> Any:
    def padded(field: int, filler: int) -> Any:
        rows = [torch.tensor(each[field]) for each in batch]
        longest = rows[0].new_zeros((_padded_length(batch[-1]), *rows[0].shape[1:]))
        return torch.nn.utils.rnn.pad_sequence([*rows, longest], True, filler)[:-1]

    ids, targets = padded(0, model.config.pad_token_id), padded(2, IGNORED)
    with torch.autocast("cpu", torch.bfloat16):
        mask = ids != model.config.pad_token_id
        logits = model(input_ids=ids, token_type_ids=padded(1, 0), attention_mask=mask).logits
    return sum(
        LOSS_WEIGHTS.get(head, 0.5)
        * cross_entropy(
            logits[known][:, columns(head)].float(), wanted[known], label_smoothing=0.01
        )
        for head, wanted in zip(HEADS, targets.unbind(-1), strict=True)
        if (known := wanted != IGNORED).any()
    )


def train(epochs: int, out: Path) -> None:
    rng = random.Random(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)  # the same weights on any number of cores
    examples = read_examples(*sorted([*HERE.glob("messages/*.txt"), *HERE.glob("pairs/*.txt")]))
    revision = REVISIONS[CARD_BASE_MODEL]
    tokenizer = transformers.AutoTokenizer.from_pretrained(CARD_BASE_MODEL, revision=revision)
    tokenizer = tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    outputs = sum(map(len, HEADS.values()))
    quick = {"attention_probs_dropout_prob": 0.0, "attn_implementation": "eager"}
    model = load_base(CARD_BASE_MODEL, outputs, **quick).train()
    model.roberta.embeddings.requires_grad_(False)
    model.roberta.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    before = {n: p.detach().clone() for n, p in model.named_parameters() if p.requires_grad}
    rounds = [
        batches([encode(each, tokenizer) for each in varied(examples, rng)], rng)
        for _ in range(epochs)
    ]
    groups = [
        {"params": model.roberta.encoder.parameters(), "lr": LEARNING_RATE},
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
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--out", type=Path, default=FINE_TUNED[CARD_MODEL][1])
    train(**vars(parser.parse_args()))
