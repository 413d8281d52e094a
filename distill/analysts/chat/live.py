"""Sending requests at once. Threads only wait for the server: all else happens in the caller's."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from distill.analysts.chat.intake import Intake
from distill.analysts.chat.pace import Pace
from distill.analysts.chat.probe import post, probe
from distill.analysts.chat.replies import Completion
from distill.analysts.chat.requests import Composer, Request, Task, Ticket
from distill.models.remote.troubles import FATAL, MAYBE_BILLED, PASSING, Kind, Trouble

MAX_WAIT_S = 600
"""If the server asks for a longer wait, the run pauses instead."""
MAX_BAD_STREAK = 4


@dataclass
class Errand:
    """A pack of jobs, through all the retries of its request."""

    pack: Sequence[Task]
    retries: int = 0
    answers_before: int = 0
    """How many responses had come when it last met a rate limit."""


Arrival = tuple[Errand, Ticket, float, Completion | Exception]


class LiveSender:
    def __init__(self, composer: Composer, intake: Intake) -> None:
        self._composer, self._intake = composer, intake
        self._chat, self._budget = intake.chat, intake.budget
        self._pace = Pace(self._chat.requests_per_minute, self._chat.tokens_per_minute)
        self._proven: set[str] = set()
        """The models that have answered. Until then, a model gets one request at a time."""
        self._arrivals: SimpleQueue[Arrival] = SimpleQueue()
        self._errands: deque[Errand] = deque()
        self._in_flight = self._responses = self._bad_streak = 0

    def send(self, packs: Iterator[list[Task]]) -> None:
        """Send until the packs run out, a cap is reached or several replies in a row are bad."""
        self._errands, self._bad_streak = deque(map(Errand, packs)), 0
        try:
            while self._in_flight or self._may_go_on():
                self._receive(self._launch_next() if self._may_go_on() else None)
        except Exception:
            self._salvage()
            raise
        if self._bad_streak >= MAX_BAD_STREAK:  # small models often manage one job but not eight
            self._composer.jobs_per_request = max(1, self._composer.jobs_per_request // 2)

    def _may_go_on(self) -> bool:
        return bool(self._errands) and not self._budget.paused and self._bad_streak < MAX_BAD_STREAK

    def _launch_next(self) -> float | None:
        """Returns how long to wait before trying again; None means until a response comes."""
        errand = self._errands[0]
        model = self._chat.model_for(errand.pack[0].job_type.name)
        if self._in_flight >= (self._chat.concurrency if model in self._proven else 1):
            return None
        request = self._composer.compose(errand.pack)
        worst = self._intake.worst_cost(request.ticket)
        tokens = request.ticket.input_tokens + request.ticket.max_output_tokens
        wait_s = self._pace.wait_s(tokens, time.monotonic())
        if objection := self._objection(worst, wait_s):
            if self._in_flight:  # which will release most of what they have reserved
                return None
            self._budget.paused = objection
            return 0
        if not wait_s:
            self._budget.reserve(worst)
            self._pace.note(tokens, time.monotonic())
            self._in_flight += 1
            trip = (self._errands.popleft(), request, worst)
            threading.Thread(
                target=self._post, args=trip, daemon=True
            ).start()  # Ctrl-C needn't wait
        return wait_s

    def _objection(self, worst_cost: float, wait_s: float) -> str | None:
        if wait_s >= self._budget.seconds_left:
            return "--max-time leaves no time for the next request."
        if wait_s > MAX_WAIT_S:
            return f"The server asks for a wait of {wait_s / 60:.0f} minutes."
        return self._budget.objection(worst_cost)

    def _post(self, errand: Errand, request: Request, worst: float) -> None:
        outcome: Completion | Exception
        try:
            outcome = post(self._intake.endpoint, request.body, self._budget.seconds_left)
        except Exception as error:
            outcome = error
        self._arrivals.put((errand, request.ticket, worst, outcome))

    def _receive(self, wait_s: float | None) -> None:
        try:
            errand, ticket, worst, outcome = self._arrivals.get(timeout=wait_s)
        except Empty:
            return
        self._in_flight -= 1
        if isinstance(outcome, Completion):
            self._accept(ticket, worst, outcome)
        elif isinstance(outcome, Trouble):
            self._budget.release(0 if outcome.kind in MAYBE_BILLED else worst)
            self._cope(errand, ticket, outcome)
        else:
            raise outcome

    def _accept(self, ticket: Ticket, worst: float, completion: Completion) -> None:
        self._proven.add(ticket.model)
        self._responses += 1
        if (cost := self._intake.bill(ticket, completion)) is not None:
            self._budget.release(worst, cost)
        self._bad_streak = 0 if self._intake.accept(ticket, completion) else self._bad_streak + 1
        if self._arrivals.empty():
            self._intake.ledger.flush()

    def _cope(self, errand: Errand, ticket: Ticket, trouble: Trouble) -> None:
        is_new_model = trouble.kind == Kind.MODEL and ticket.model not in self._proven
        if trouble.kind in FATAL and (is_new_model or not trouble.may_be_about_the_text):
            raise self._intake.endpoint.error(trouble, ticket.model)
        if trouble.kind == Kind.RATE_LIMIT and errand.answers_before < self._responses:
            errand.retries, errand.answers_before = 0, self._responses  # others do get through
        if self._intake.adapt(ticket, trouble):
            self._errands.appendleft(errand)
        elif trouble.kind in PASSING and errand.retries < self._chat.retries:
            # Everything waits: a server that is struggling gains nothing from our other requests.
            self._pace.hold(time.monotonic() + trouble.wait_s(errand.retries, self._chat.backoff_s))
            errand.retries += 1
            self._errands.appendleft(errand)
        elif trouble.kind in (Kind.RATE_LIMIT, Kind.UNREACHABLE):
            raise self._intake.endpoint.error(trouble, ticket.model)
        elif self._is_the_jobs_fault(ticket, trouble):
            self._intake.fail(ticket, Trouble(Kind.REJECTED) if trouble.kind in FATAL else trouble)
            self._bad_streak += 1
        else:
            self._errands.appendleft(errand)

    def _is_the_jobs_fault(self, ticket: Ticket, trouble: Trouble) -> bool:
        """False if a probe finds a better form of request. If the probe fails, the run stops."""
        doubtful = trouble.kind == Kind.REJECTED and ticket.model not in self._proven
        if not doubtful and trouble.kind not in PASSING | FATAL:
            return True
        self._intake.ledger.flush()
        quirks = self._intake.dialects.quirks(ticket.model)
        if not probe(self._composer, self._intake, ticket.model, ticket.step):
            return False
        self._proven.add(ticket.model)
        return quirks == self._intake.dialects.quirks(ticket.model)

    def _salvage(self) -> None:
        """The run is stopping, but the requests in flight are being paid for."""
        while self._in_flight:
            _, ticket, worst, outcome = self._arrivals.get()
            self._in_flight -= 1
            if isinstance(outcome, Completion):
                self._accept(ticket, worst, outcome)
        self._intake.ledger.flush()
