"""Reading a tool's structured result: a record with an identifier is a fact, and a list is not."""

from collections.abc import Iterator
from typing import Any

from distill.analysts.jobs.read_cards import Claim, Turn
from distill.analysts.local.read_cards.marking import label_whole, likeliest
from distill.analysts.local.read_cards.third_person import as_sentence
from distill.text.figures import codes

MAX_FIELDS = 10
MAX_FIELD_CHARACTERS = 40


def read_record(turn: Turn, record: object) -> Iterator[Claim]:
    if not isinstance(record, dict) or record.get("error"):
        return
    fields = dict(_fields(record, depth=2))
    reference = next(
        ((name, value) for name, value in fields.items() if codes(value) and value in turn.text),
        None,
    )
    if reference:
        shown = dict([reference, *list(fields.items())[:MAX_FIELDS]])
        listed = ", ".join(f"{name} {value}" for name, value in shown.items())
        yield Claim(
            message=turn.number,
            quote=reference[1],
            kind="fact",
            text=as_sentence(f"on record for the user: {listed}"[:500]),
            subject=likeliest(label_whole("subject", [f"my {listed}"])[0]),
            key=reference[0],
            value=reference[1],
        )


def _fields(record: dict[str, Any], depth: int) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth > 1:
            yield from _fields(value, depth - 1)
        elif isinstance(value, str | int | float) and 0 < len(str(value)) <= MAX_FIELD_CHARACTERS:
            yield name.replace("_", " "), str(value)
