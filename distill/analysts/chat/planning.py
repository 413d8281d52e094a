"""A chat analyst that sends nothing, and counts what it would send."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from distill.analysts.chat.analyst import ChatAnalyst
from distill.analysts.chat.typical import typical_use
from distill.analysts.jobs.job import Job, Reply
from distill.config import Settings
from distill.config.chat import ChatSettings
from distill.models.ledger import Ledger
from distill.models.remote.budget import Budget
from distill.models.remote.prices import Tokens
from distill.workspace import Workspace


@dataclass
class Spending:
    requests: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    cost: float | None = 0
    """None if a price is unknown."""

    def add(self, other: "Spending", times: float = 1) -> None:
        self.requests += other.requests * times
        self.input_tokens += other.input_tokens * times
        self.output_tokens += other.output_tokens * times
        if self.cost is not None:
            self.cost = None if other.cost is None else self.cost + other.cost * times

    def rounded(self) -> "Spending":
        """In whole numbers. Less than half a request is none."""
        if not (requests := round(self.requests)):
            return Spending()
        return Spending(requests, round(self.input_tokens), round(self.output_tokens), self.cost)


class PlanningAnalyst(ChatAnalyst):
    def __init__(
        self, workspace: Workspace, settings: Settings, chat: ChatSettings, ledger: Ledger
    ) -> None:
        super().__init__(workspace, settings, chat, ledger, Budget())
        self.jobs: Counter[str] = Counter()
        """By step: the jobs that the next round would send."""
        self.next_round: defaultdict[str, Spending] = defaultdict(Spending)
        self._asked: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        self._unanswered_by_owner: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        self._seen: set[str] = set()

    def start(self) -> None:
        self.deferred.note_open_batches()

    def ask(self, jobs: Sequence[Job[Reply]]) -> list[Reply | None]:
        new = {key: job for job in jobs if (key := self.key(job)) not in self._seen}
        stored = self.ledger.get({key: job.owner for key, job in new.items()})
        self._seen.update(new)
        for key, job in new.items():
            self._asked[job.owner][job.name] += 1
            self._unanswered_by_owner[job.owner][job.name] += key not in stored
        return super().ask(jobs)

    def flush(self) -> bool:
        for pack in self.composer.pack(self.queue.values()):
            ticket = self.composer.compose(pack).ticket
            tokens = Tokens(ticket.input_tokens, sum(task.reply_tokens for task in pack))
            self.jobs[ticket.step] += len(pack)
            self.next_round[ticket.step].add(self._spending(ticket.job, 1, tokens))
        self.queue.clear()
        self._open.clear()
        return False

    def new_share(self, user: str) -> float:
        """About how much of a user's history has yet to be read."""
        asked, unanswered = self._asked[user], self._unanswered_by_owner[user]
        return max((unanswered[job] / count for job, count in asked.items()), default=1)

    def later_rounds(
        self, job_types: Sequence[type[Job[Any]]], owner: str | None, new_tokens: float
    ) -> Spending:
        """An estimate for the jobs that cannot be written until earlier ones are answered."""
        total = Spending()
        for job in job_types:
            prompt_tokens = self.composer.overhead(self._prompt(job.name), job)
            begun = job.name in self._asked[owner]
            requests, tokens = typical_use(job.name, new_tokens, prompt_tokens, begun=begun)
            total.add(self._spending(job.name, requests, tokens))
        return total

    def _spending(self, job: str, requests: float, tokens: Tokens) -> Spending:
        model, batch = self.chat.model_for(job), self.chat.mode == "batch"
        cost = self.intake.cost(model, tokens, batch=batch) if requests else 0
        return Spending(requests, tokens.input, tokens.output, cost)
