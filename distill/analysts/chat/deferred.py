"""Handing requests over in batches, and collecting their responses in a later run."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from distill.analysts.chat.batch_api import BatchApi
from distill.analysts.chat.batches import Batch, BatchFolder, Upload, read_lines, request_line
from distill.analysts.chat.intake import Intake
from distill.analysts.chat.replies import OUT_OF_ROOM, Completion
from distill.analysts.chat.requests import Request, Ticket
from distill.errors import DistillError
from distill.files import write_atomically
from distill.hashing import fingerprint
from distill.models.remote.troubles import FATAL, PASSING, Kind, Trouble
from distill.wording import counted

MAX_REQUESTS = 50_000
MAX_BYTES = 180_000_000
"""OpenAI's limits on a batch, with a margin."""
MAX_NAMED = 5


class DeferredSender:
    def __init__(self, folder: BatchFolder, intake: Intake) -> None:
        self._folder, self._intake, self._budget = folder, intake, intake.budget
        self._api, self._mode = BatchApi(intake.endpoint, folder), intake.chat.mode
        self.awaited: dict[str, Batch] = {}
        """The batch that will answer each job, by the job's key."""
        self._tokens_waiting = 0
        self._fatal: DistillError | None = None

    def collect(self) -> None:
        """Take in every batch that has ended, whatever the mode is now: it has been paid for."""
        for batch in self._folder.load():
            if batch.upload:
                self._collect_upload(batch, batch.upload)
            else:
                self._collect_file(batch)
        if self._fatal:
            raise self._fatal

    def note_open_batches(self) -> None:
        """A requests file that was deleted is written again, and other modes wait for none."""
        for batch in self._folder.load():
            if batch.upload or (self._mode == "files" and self._folder.requests(batch).exists()):
                for ticket in batch.tickets:
                    self.awaited |= dict.fromkeys(ticket.keys, batch)
                    self._tokens_waiting += ticket.input_tokens
                    self._budget.reserve(self._intake.worst_cost(ticket, batch=bool(batch.upload)))

    def hand_over(self, requests: Iterable[Request]) -> None:
        """As many as the caps allow, in one batch for each model."""
        groups: dict[str, list[tuple[Ticket, bytes]]] = defaultdict(list)
        sizes: dict[str, int] = defaultdict(int)
        for request in requests:
            ticket, line = request.ticket, request_line(request)
            if not self._reserve(ticket):
                break
            model = ticket.model
            if len(groups[model]) == MAX_REQUESTS or sizes[model] + len(line) > MAX_BYTES:
                self._send(groups.pop(model))
                sizes[model] = 0
            groups[model].append((ticket, line))
            sizes[model] += len(line)
        for group in groups.values():
            self._send(group)

    def waiting_for(self, keys: Collection[str]) -> str | None:
        batches = {batch.name: batch for key in keys if (batch := self.awaited.get(key))}
        if not batches:
            return None
        lines = [self._describe(batches[name]) for name in sorted(batches)[:MAX_NAMED]]
        lines += [f"and {len(batches) - MAX_NAMED} more"] if len(batches) > MAX_NAMED else []
        return f"Waiting for {'; '.join(lines)}."

    def _describe(self, batch: Batch) -> str:
        count = counted(len(batch.tickets), "request")
        if batch.upload:
            return f"the batch {batch.upload.batch_id} ({count}) to end"
        requests, responses = self._folder.requests(batch), self._folder.responses(batch)
        return f"{requests} ({count}) to be answered in {responses.name}, beside it"

    def _reserve(self, ticket: Ticket) -> bool:
        worst = self._intake.worst_cost(ticket, batch=self._mode == "batch")
        limit = self._intake.chat.max_batch_tokens or float("inf")
        objection = self._budget.objection(worst)
        if self._tokens_waiting and self._tokens_waiting + ticket.input_tokens > limit:
            objection = "Further requests wait for room under `max_batch_tokens`."
        if objection:
            self._budget.paused = objection
            return False
        self._budget.reserve(worst)
        self._tokens_waiting += ticket.input_tokens
        return True

    def _send(self, group: list[tuple[Ticket, bytes]]) -> None:
        tickets, content = [ticket for ticket, _ in group], b"".join(line for _, line in group)
        name = f"{tickets[0].step}-{fingerprint(self._mode, [t.id for t in tickets])[:10]}"
        batch = Batch(name, tickets)
        if self._mode == "batch":
            self._api.submit(batch, content)
        else:
            self._folder.save(batch)
            write_atomically(self._folder.requests(batch), content)
        self.awaited |= {key: batch for ticket in tickets for key in ticket.keys}

    def _collect_upload(self, batch: Batch, upload: Upload) -> None:
        results = self._api.results(batch, upload)
        if results is None:
            return
        self._take_in(batch, results.content, complete=results.status == "completed")
        self._folder.remove(batch)
        self._api.delete(results)
        if results.status == "failed":
            self._fatal = DistillError(
                f"The provider rejected the batch {upload.batch_id} ({', '.join(results.errors)}). "
                "Check `model` under [chat], and set `max_batch_tokens` if the account's queue is "
                "full. The next run submits its jobs again."
            )

    def _collect_file(self, batch: Batch) -> None:
        path = self._folder.responses(batch)
        content = path.read_bytes() if path.exists() else b""
        owners = {key: ticket.owner for ticket in batch.tickets for key in ticket.keys}
        if len(self._intake.ledger.get(owners)) < len(owners):
            if not content.strip():
                return
            ids = {ticket.id for ticket in batch.tickets}
            if not any(n["custom_id"] in ids and _is_response(n) for n in read_lines(content)):
                raise DistillError(
                    f"{path} answers no request of {self._folder.requests(batch).name}. Each line "
                    'must be {"custom_id": …, "response": {"status_code": 200, "body": …}}, as in '
                    "OpenAI's batch output. Replace the file or delete it."
                )
            self._take_in(batch, content, complete=True)
        if batch.tickets or content:  # a batch that was erased waits to destroy its responses
            self._folder.remove(batch)

    def _take_in(self, batch: Batch, content: bytes, *, complete: bool) -> None:
        outcomes: dict[str, Completion | Trouble] = {}
        for line in read_lines(content, self._intake.endpoint.without_key):
            # Of several lines for one request, the last success counts.
            outcome = _outcome(line)
            if isinstance(outcome, Completion) or (outcome and line["custom_id"] not in outcomes):
                outcomes[line["custom_id"]] = outcome
        others_answered = any(isinstance(each, Completion) for each in outcomes.values())
        for ticket in batch.tickets:
            outcome = outcomes.get(ticket.id)
            if isinstance(outcome, Completion):
                self._intake.bill(ticket, outcome, batch=bool(batch.upload))
                self._intake.accept(ticket, outcome)
            elif outcome:
                self._cope(ticket, outcome, others_answered)
            elif complete:
                self._intake.postpone(ticket, "no response")
        self._intake.ledger.flush()

    def _cope(self, ticket: Ticket, trouble: Trouble, others_answered: bool) -> None:
        if trouble.kind in FATAL and not (others_answered and trouble.may_be_about_the_text):
            self._fatal = self._intake.endpoint.error(trouble, ticket.model)
        elif self._intake.adapt(ticket, trouble):
            pass
        elif trouble.kind in PASSING:
            self._intake.postpone(ticket, trouble.kind)
        else:
            self._intake.fail(ticket, trouble)


def _is_response(line: dict[str, Any]) -> bool:
    response = line.get("response")
    return bool(line.get("error") or (isinstance(response, dict) and response.get("body")))


def _outcome(line: dict[str, Any]) -> Completion | Trouble | None:
    """None for a request that the batch ended without running."""
    response, error = line.get("response"), line.get("error")
    response = response if isinstance(response, dict) else {}
    status, body = response.get("status_code"), response.get("body")
    if isinstance(error, dict) and error.get("code") in ("batch_expired", "batch_cancelled"):
        return None
    if isinstance(status, int) and status >= 400:
        trouble = Trouble.from_response(status, error or body)
        return OUT_OF_ROOM if trouble.kind == Kind.CUT_OFF else trouble
    return Trouble.from_response(500, error) if error or not body else Completion.from_body(body)
