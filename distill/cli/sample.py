"""A study's sample as `distill review` works on it. The workspace is held only for moments."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from distill.analysts.choosing import choose_embedder
from distill.analysts.local.analyst import LocalAnalyst, answer_locally
from distill.conversation import Conversation
from distill.pipeline.sample import Sample
from distill.pipeline.tabulating import opened
from distill.steps.step import Tools
from distill.steps.studies.labels.entries import Label
from distill.steps.studies.labels.sampling import Key, Ticket, order_of, pool_of
from distill.steps.studies.reading.likeness import likeness_of
from distill.steps.studies.reading.records import read_cases
from distill.store.conversations import load_conversations
from distill.store.journal import load_entries
from distill.store.ledger import StoredLedger
from distill.workspace import Workspace

_WITH_DIALOGUE = """
    SELECT DISTINCT user_id, conversation_id FROM messages
    WHERE role IN ('user', 'assistant') AND trim(content) != ''
"""


class StoredSample(Sample):
    """Drawn from the warehouse, so that it works before the first run."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        with opened(workspace) as warehouse:
            self.keys: set[Key] = set(warehouse.rows(_WITH_DIALOGUE))
            self._take_labels(load_entries(warehouse))
            self._pool = load_conversations(warehouse, pool_of(name, self.keys))
        self._pool_share = len(self._pool) / max(len(self.keys), 1)

    def next(self, number: int) -> list[Conversation]:
        pool = {(each.user, each.id): each for each in self._pool}
        return [pool[each.key] for each in self.waiting()[:number]]

    def propose(self, conversation: Conversation) -> Label:
        """By the local reader, so that looking costs nothing."""
        read = read_cases(
            [(self.study, conversation)], {}, lambda js: list(map(answer_locally, js))
        )
        values = read.records[0]["values"] if read.records else {}
        return Label(bool(read.records), {name: values.get(name) for name in self.asked})

    def _load(self, keys: Sequence[Key]) -> list[Conversation]:
        known = {(each.user, each.id): each for each in self._pool}
        found = [known[key] for key in keys if key in known]
        if others := [key for key in keys if key not in known]:
            with opened(self.workspace) as warehouse:
                found += load_conversations(warehouse, others)
        return found

    @cached_property
    def _order(self) -> list[Ticket]:
        with self._tools() as tools:
            likeness = likeness_of(self._pool, [self.study], tools)
        near = zip(self._pool, likeness, strict=True)
        return order_of(self.study.name, {(c.user, c.id): e[self.study.name] for c, e in near})

    @contextmanager
    def _tools(self) -> Iterator[Tools]:
        """The vectors go to the ledger, where the next run finds them."""
        with opened(self.workspace) as warehouse:
            analyst = LocalAnalyst(ledger := StoredLedger(warehouse))
            embed = choose_embedder(self.settings.encoder.for_grouping(), analyst)
            yield Tools(self.workspace, self.settings, analyst, embed)
            ledger.flush()
