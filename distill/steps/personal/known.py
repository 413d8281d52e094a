"""Cards with their typed values, as the step that makes them hands them to the later ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.jobs.subjects import subject_of
from distill.memory import Memory
from distill.steps.step import Record, StepResult
from distill.text.values import Values


@dataclass(frozen=True)
class KnownCard:
    """A card or a stated preference."""

    memory: Memory
    values: Values

    @property
    def subject(self) -> str:
        return subject_of(self.memory)

    @property
    def conversation(self) -> str:
        return self.memory.sources[0].conversation_id

    @property
    def day(self) -> str | None:
        """When it was said, where the speaker was."""
        return self.memory.valid_from.date().isoformat() if self.memory.valid_from else None


def shown_claims(cards: Sequence[KnownCard]) -> tuple[ShownClaim, ...]:
    """Cards as one job shows them, with their conversations numbered from 0."""
    numbers: dict[str, int] = {}
    return tuple(
        ShownClaim(
            text=card.memory.text,
            values=card.values,
            subject=card.subject,
            conversation=numbers.setdefault(card.conversation, len(numbers)),
            day=card.day,
        )
        for card in cards
    )


def values_record(memory: Memory, values: Values) -> Record:
    return {"card": memory.id, "values": values.model_dump(mode="json")}


def known_cards(cards: StepResult) -> list[KnownCard]:
    values = {each["card"]: each["values"] for each in cards.records if "card" in each}
    return [KnownCard(each, Values.model_validate(values[each.id])) for each in cards.memories]
