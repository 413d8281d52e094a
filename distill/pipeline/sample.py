"""A study's random sample while somebody labels it, at a terminal or in the console."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from distill.analysts.jobs.read_case import questions_of
from distill.config.loading import load_settings
from distill.conversation import Conversation
from distill.errors import UsageError
from distill.files import write_atomically
from distill.journal import Entry
from distill.pipeline.inbox import read_inbox
from distill.steps.studies.labels.entries import Label, cases_among, label_entry, labels_in
from distill.steps.studies.labels.sampling import Key, Ticket, draws_of
from distill.steps.studies.reading.readers import is_taught, mark_of
from distill.store.journal import post
from distill.workspace import Workspace


class Sample(ABC):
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
        self.labels: dict[Key, Label] = {}
        self._pool_share = 1.0

    @property
    @abstractmethod
    def _order(self) -> list[Ticket]:
        """The pool, in the order in which it is drawn."""

    @abstractmethod
    def _load(self, keys: Sequence[Key]) -> list[Conversation]: ...

    def _take_labels(self, journal: Sequence[Entry]) -> None:
        entries = [*journal, *read_inbox(self.workspace).entries]
        self.labels = labels_in(sorted(entries, key=lambda each: each.at), self.study)

    def waiting(self) -> list[Ticket]:
        drawn = {key for key, each in self.labels.items() if each.draw}
        return [each for each in self._order if each.key not in drawn]

    def keep(self, labels: Mapping[Key, Label], is_shown: bool = False) -> int:
        """Journal them, and return how many are in the sample. One that `is_shown` was drawn."""
        if not labels:
            return 0
        waiting = self.waiting()
        if is_shown:  # those before it were skipped
            places = (place for place, each in enumerate(waiting) if each.key in labels)
            waiting = waiting[next(places, len(waiting)) :]
        draws = draws_of(waiting, labels, self._pool_share)
        draws |= {
            key: draw for key in labels if key in self.labels and (draw := self.labels[key].draw)
        }
        kept = {
            key: each._replace(draw=draws.get(key), values=each.values if each.is_case else {})
            for key, each in labels.items()
        }
        known = {(each.user, each.id): each for each in self._load(list(kept))}
        post(self.workspace, [label_entry(self.study, known[k], each) for k, each in kept.items()])
        self.labels |= kept
        if is_taught(self.study, self.settings, cases_among(self.labels)):
            write_atomically(mark_of(self.study, self.workspace), b"")
        return len(draws)
