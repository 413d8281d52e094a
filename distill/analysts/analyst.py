"""What the two analysts share: no job is ever answered twice."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, cast

from pydantic import BaseModel

from distill.analysts.jobs.job import Job, Reply
from distill.hashing import fingerprint
from distill.models.ledger import Ledger
from distill.models.remote.budget import Budget


class Pending(Exception):
    """Some answers are queued. The step is run again from its start once they have come."""


class Analyst(ABC):
    def __init__(self, ledger: Ledger, budget: Budget | None = None) -> None:
        self.ledger = ledger
        self.budget = budget or Budget()
        """Shared with a paid encoder, so that one cap holds for both."""
        self.step = ""
        """The step that is asking, for reports."""
        self.answered: Counter[str] = Counter()
        """Jobs answered in this run and not served from the ledger, by step."""
        self.failed: dict[str, str] = {}
        """Why each job that was set aside failed, by key. The next run tries them again."""
        self.served: set[str] = set()
        """The keys of the jobs that got a reply in this run, fresh or from the ledger."""
        self.gaps = 0
        """How often `ask` has returned None, by which a caller knows that work is incomplete."""

    def ask(self, jobs: Sequence[Job[Reply]]) -> list[Reply | None]:
        """A reply for each job, or None where it failed. Raises Pending if any has to wait.

        Ask for everything that is independent in one call: each call may cost a round of batches.
        """
        keys = [self.key(job) for job in jobs]
        wanted = dict(zip(keys, jobs, strict=True))
        stored = self.ledger.get({key: job.owner for key, job in wanted.items()})
        missing = {k: job for k, job in wanted.items() if k not in stored and k not in self.failed}
        if missing:
            self.take(missing)
            stored |= self.ledger.get({key: job.owner for key, job in missing.items()})
            if any(key not in stored and key not in self.failed for key in missing):
                raise Pending
        self.served.update(stored)
        self.gaps += sum(key not in stored for key in keys)
        return [
            cast(Reply, job.reply_type.model_validate_json(stored[key])) if key in stored else None
            for key, job in zip(keys, jobs, strict=True)
        ]

    def key(self, job: Job[Any]) -> str:
        return fingerprint(job.name, self.recipe(type(job)), job.owner, job.payload())

    def record(self, key: str, job: Job[Any], reply: BaseModel, step: str) -> None:
        self.ledger.put(key, job.owner, job.name, reply.model_dump_json().encode())
        self.answered[step] += 1

    @abstractmethod
    def recipe(self, job_type: type[Job[Any]]) -> str:
        """All that decides an answer beside the job's payload: the model, prompt and version."""

    @abstractmethod
    def take(self, jobs: Mapping[str, Job[Any]]) -> None:
        """Answer these jobs, given by key, or fail them, or queue them for `flush`."""

    def start(self) -> None:  # noqa: B027 (only an analyst with a queue has anything to do)
        """Collect the answers that have arrived since the last run."""

    def flush(self) -> bool:
        """Answer what can be answered of the queue now. Returns whether any job was settled."""
        return False

    def drop_queue(self) -> None:  # noqa: B027
        """Forget the queued jobs. Running their steps again queues those still wanted."""

    def finish(self) -> str | None:
        """Hand over what is still queued. Returns what the run is waiting for, if anything."""
        return self.budget.paused

    def usage(self) -> dict[str, dict[str, float]]:
        """What this run really spent, by step: requests, input_tokens, output_tokens and cost."""
        return dict(self.budget.usage)
