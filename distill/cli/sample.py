"""A study's sample as `distill review` works on it. The workspace is held only for moments."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from distill.analysts.choosing import choose_embedder
from distill.analysts.jobs.read_case import questions_of
from distill.analysts.local.analyst import LocalAnalyst, answer_locally
from distill.cli.cases import opened
from distill.config.loading import load_settings
from distill.conversation import Conversation
from distill.errors import UsageError
from distill.files import write_atomically
from distill.pipeline.inbox import read_inbox
from distill.steps.step import Tools
from distill.steps.studies.labels.entries import Label, cases_among, label_entry, labels_in
from distill.steps.studies.labels.sampling import Key, Ticket, draws_of, order_of, pool_of
from distill.steps.studies.reading.likeness import likeness_of
from distill.steps.studies.reading.readers import is_taught, mark_of
from distill.steps.studies.reading.records import read_cases
from distill.store.conversations import load_conversations
from distill.store.journal import load_entries, post
from distill.store.ledger import StoredLedger
from distill.workspace import Workspace

_WITH_DIALOGUE = """
    SELECT DISTINCT user_id, conversation_id FROM messages
    WHERE role IN ('user', 'assistant') AND trim(content) != ''
"""


class Sample:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.settings = workspace, load_settings(workspace)
        studies = {each.name: each for each in self.settings.study}
        if name not in studies:
            known = ", ".join(studies) or "none"
            raise UsageError(
                f"distill.toml declares no study {name!r:.80}. Its studies: {known}. To review a "
                "discovered one, adopt it from `distill studies --suggest`."
            )
        self.study = studies[name]
        if not self.study.needs_reading:
            raise UsageError(f"No model reads the cases of {name!r}, so there is nothing to check.")
        self.asked = [each.name for each in questions_of(self.study)]
        with opened(workspace) as warehouse:
            self.keys: set[Key] = set(warehouse.rows(_WITH_DIALOGUE))
            journal = load_entries(warehouse) + read_inbox(workspace).entries
            self._pool = load_conversations(warehouse, pool_of(name, self.keys))
        self.labels = labels_in(sorted(journal, key=lambda each: each.at), self.study)

    def next(self, number: int) -> list[Conversation]:
        pool = {(each.user, each.id): each for each in self._pool}
        return [pool[each.key] for each in self._waiting()[:number]]

    def propose(self, conversation: Conversation) -> Label:
        """By the local reader, so that looking costs nothing."""
        read = read_cases(
            [(self.study, conversation)], {}, lambda js: list(map(answer_locally, js))
        )
        values = read.records[0]["values"] if read.records else {}
        return Label(bool(read.records), {name: values.get(name) for name in self.asked})

    def keep(self, labels: Mapping[Key, Label], is_shown: bool = False) -> int:
        """Journal them, and return how many are in the sample. One that `is_shown` was drawn."""
        if not labels:
            return 0
        waiting = self._waiting()
        if is_shown:  # those before it were skipped
            waiting = waiting[[each.key in labels for each in waiting].index(True) :]
        draws = draws_of(waiting, labels, len(self._pool) / len(self.keys))
        draws |= {
            key: draw for key in labels if key in self.labels and (draw := self.labels[key].draw)
        }
        kept = {
            key: each._replace(draw=draws.get(key), values=each.values if each.is_case else {})
            for key, each in labels.items()
        }
        known = {(each.user, each.id): each for each in self._pool}
        if others := list(kept.keys() - known.keys()):
            with opened(self.workspace) as warehouse:
                known |= {(e.user, e.id): e for e in load_conversations(warehouse, others)}
        post(self.workspace, [label_entry(self.study, known[k], each) for k, each in kept.items()])
        self.labels |= kept
        if is_taught(self.study, self.settings, cases_among(self.labels)):
            write_atomically(mark_of(self.study, self.workspace), b"")
        return len(draws)

    def _waiting(self) -> list[Ticket]:
        drawn = {key for key, each in self.labels.items() if each.draw}
        return [each for each in self._order if each.key not in drawn]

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
