"""The analyst that asks a chat model.

Senders only note how each job fared. Whether it is retried, split, merged or set aside is decided
here, when it is taken again, alike for live requests and for batches that are days apart.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from distill.analysts.analyst import Analyst
from distill.analysts.chat.batches import BatchFolder
from distill.analysts.chat.checks import check_settings
from distill.analysts.chat.deferred import MAX_BYTES, DeferredSender
from distill.analysts.chat.dialects import Dialects, dialects_path
from distill.analysts.chat.intake import MAX_ATTEMPTS, Intake, Setback
from distill.analysts.chat.live import LiveSender
from distill.analysts.chat.prompts import load_prompt
from distill.analysts.chat.requests import Composer, Task, chat_endpoint
from distill.analysts.chat.schema import reply_schema
from distill.analysts.jobs.job import Job
from distill.config import Settings
from distill.config.chat import ChatSettings
from distill.errors import DistillError
from distill.hashing import fingerprint
from distill.models.ledger import Ledger
from distill.models.remote.budget import Budget
from distill.models.remote.troubles import Kind
from distill.workspace import Workspace

MAX_SPLITS = 24
HOPELESS_JOBS = 20
"""Once so many jobs have failed, and more than have succeeded, the run stops spending."""


class SetAside(Exception):
    """A job has had all its attempts. The message says how the last one failed."""


class ChatAnalyst(Analyst):
    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        chat: ChatSettings,
        ledger: Ledger,
        budget: Budget,
    ) -> None:
        super().__init__(ledger, budget)
        check_settings(chat)
        self.chat, self._workspace, self._folder = chat, workspace, BatchFolder(workspace)
        endpoint = chat_endpoint(chat)
        dialects = Dialects(endpoint.url, dialects_path(workspace.data))
        self.composer = Composer(settings, chat, dialects)
        self.intake = Intake(chat, endpoint, ledger, budget, dialects)
        self.answered = self.intake.answered
        self.deferred = DeferredSender(self._folder, self.intake)
        self._live = LiveSender(self.composer, self.intake)
        self.queue: dict[str, Task] = {}
        self._open: dict[str, tuple[Job[Any], str]] = {}
        """For live requests: the whole jobs behind the queue, each with its step."""
        self._unanswered: dict[str, str | None] = {}
        """The owners of the jobs that wait in a batch or behind a cap, by key."""
        self._prompts: dict[str, str] = {}
        self._recipes: dict[str, str] = {}

    def recipe(self, job_type: type[Job[Any]]) -> str:
        """The server and the mode are left out: moving a model elsewhere redoes nothing."""
        name, chat = job_type.name, self.chat
        if name not in self._recipes:
            wording = self._prompt(name), reply_schema(job_type.reply_type)
            sampling = float(chat.temperature), chat.extra_body
            self._recipes[name] = fingerprint(chat.model_for(name), wording, sampling)
        return self._recipes[name]

    def start(self) -> None:
        if self.budget.limits.max_cost is not None:
            for model in (self.chat.model, *self.chat.models.values()):
                self.intake.check_price(model)
        if self.chat.mode != "files":
            _ = self.intake.endpoint.key  # a missing key is reported before any work is done
        self.queue.clear()  # what an erasure left in it may be in a batch already
        self.intake.setbacks |= self._folder.load_setbacks()
        self._folder.save_setbacks({})  # unless this run pauses, the next tries everything afresh
        self.deferred.collect()
        self.deferred.note_open_batches()

    def take(self, jobs: Mapping[str, Job[Any]]) -> None:
        for key, job in jobs.items():
            self._take(key, job, self.step)

    def flush(self) -> bool:
        self._stop_if_hopeless()
        if self.chat.mode != "live":
            # Smaller rounds wait for `finish`, so that independent steps share one batch.
            if sum(len(task.data) for task in self.queue.values()) > MAX_BYTES:
                self._hand_over()
            return False
        wanted = len(self._open)
        while self.queue:
            self._live.send(self.composer.pack(self.queue.values()))
            self._take_again()
            self._stop_if_hopeless()
        self.ledger.flush()
        unsettled, self._open = self._open, {}
        return len(unsettled) < wanted

    def drop_queue(self) -> None:
        self.queue.clear()

    def finish(self) -> str | None:
        if self.chat.mode != "live":
            self._hand_over()
        waiting = self.deferred.waiting_for(self._unanswered)
        # A user's failures are remembered until the user is through, or they never would be.
        owners, setbacks = set(self._unanswered.values()), self.intake.setbacks.items()
        self._folder.save_setbacks({key: each for key, each in setbacks if each.owner in owners})
        return " ".join(each for each in (waiting, self.budget.paused) if each) or None

    def _prompt(self, job: str) -> str:
        if job not in self._prompts:
            self._prompts[job] = load_prompt(self._workspace, job).text
        return self._prompts[job]

    def _take(self, key: str, job: Job[Any], step: str) -> None:
        try:
            if self._advance(key, job, step) is None and self.chat.mode == "live":
                self._open[key] = job, step
        except SetAside as reason:
            self.failed[key] = f"{job.name}: {reason}"

    def _take_again(self) -> None:
        jobs, self._open, self.queue = self._open, {}, {}
        stored = self.ledger.get({key: job.owner for key, (job, _) in jobs.items()})
        for key, (job, step) in jobs.items():
            if key not in stored:
                self._take(key, job, step)

    def _advance(
        self, key: str, job: Job[Any], step: str, depth: int = 0, attempts: int = 0
    ) -> BaseModel | None:
        """Queue the job or its pieces. Returns its reply once all its pieces have theirs.

        `attempts` is what a piece inherits from a job that was split because it failed.
        """
        task = Task.of(key, job, step, self._prompt(job.name))
        setback = self.intake.setbacks.get(key, Setback(job.owner))
        too_long = setback.too_long or not self.composer.fits(task)
        struggling = not attempts and setback.attempts >= MAX_ATTEMPTS - 1
        if (too_long or struggling) and depth < MAX_SPLITS and len(pieces := job.split()) > 1:
            replies = self._advance_pieces(pieces, step, depth + 1, attempts or int(struggling))
            if len(replies) < len(pieces):
                return None
            merged: BaseModel = job.merge(replies)
            self.ledger.put(key, job.owner, job.name, merged.model_dump_json().encode())
            return merged
        if too_long:
            raise SetAside(f"{Kind.TOO_LONG}; see `context_tokens` under [chat]")
        if attempts + setback.attempts >= MAX_ATTEMPTS:
            raise SetAside(setback.reason)
        if key in self.deferred.awaited or self.budget.paused:
            self._unanswered[key] = job.owner
        else:
            flaw = setback.reason if setback.alone else None
            self.queue[key] = replace(task, attempts=setback.attempts, flaw=flaw)
        return None

    def _advance_pieces(
        self, pieces: Sequence[Job[Any]], step: str, depth: int, attempts: int
    ) -> list[BaseModel]:
        """The replies that are at hand, in order."""
        replies = []
        for piece in pieces:
            key = self.key(piece)
            if stored := self.ledger.get({key: piece.owner}):
                replies.append(piece.reply_type.model_validate_json(stored[key]))
            elif (reply := self._advance(key, piece, step, depth, attempts)) is not None:
                replies.append(reply)
        return replies

    def _hand_over(self) -> None:
        self.deferred.hand_over(map(self.composer.compose, self.composer.pack(self.queue.values())))
        self._unanswered |= {key: task.owner for key, task in self.queue.items()}
        self.queue.clear()

    def _stop_if_hopeless(self) -> None:
        if len(self.failed) >= max(HOPELESS_JOBS, len(self.served), self.answered.total()):
            reasons = Counter(self.failed.values()).most_common(3)
            raise DistillError(
                f"{len(self.failed)} jobs failed, more than succeeded, so the run stopped spending "
                f"and nothing was published: {', '.join(f'{why} ({n})' for why, n in reasons)}. "
                "`distill doctor` checks the model; it may be too small for the work."
            )
