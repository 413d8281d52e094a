"""Requests that hold nobody's text: they tell a broken server from a troublesome job."""

import math
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

from pydantic import BaseModel

from distill.analysts.chat.dialects import THINKS
from distill.analysts.chat.intake import Intake, was_truncated
from distill.analysts.chat.replies import OUT_OF_ROOM, Completion
from distill.analysts.chat.requests import Composer, Task
from distill.analysts.jobs.job import Job
from distill.models.remote.endpoint import Endpoint
from distill.models.remote.troubles import MAYBE_BILLED, Kind, Trouble

PROMPT = "Give the sum of the numbers."
MOST_DOUBTFUL_FIRST = ("json_schema", "json_object", "temperature")
FILLER = "the old road runs down to the sea and then back up the hill"
"""Words of one token each."""
GRACE_S = 15.0
"""How long after --max-time a request may still end. It is paid for either way."""


class Sum(BaseModel):
    sum: int


@dataclass(frozen=True)
class Probe(Job[Sum]):
    name = "probe"
    reply_type = Sum

    padding: int = 0
    """How many tokens of filler follow the numbers."""

    def payload(self) -> dict[str, Any]:
        filler = " ".join(islice(cycle(FILLER.split()), self.padding))
        return {"numbers": [2, 3]} | ({"ignore": filler} if filler else {})


def post(endpoint: Endpoint, body: dict[str, Any], seconds_left: float = math.inf) -> Completion:
    """`seconds_left` is what --max-time still allows."""
    options = dict(body)
    model, messages = options.pop("model"), options.pop("messages")
    timeout_s = min(endpoint.timeout_s, max(seconds_left, 0) + GRACE_S)
    try:
        response = endpoint.attempt_json(
            lambda client: client.chat.completions.with_raw_response.create(
                model=model, messages=messages, extra_body=options, timeout=timeout_s
            )
        )
    except Trouble as trouble:
        if trouble.kind != Kind.CUT_OFF:
            raise
        return OUT_OF_ROOM
    return Completion.from_body(response)


def probe(composer: Composer, intake: Intake, model: str, step: str) -> Completion | None:
    """Find a form of request that the model takes, or stop the run. None if a cap forbids it."""
    task, budget = Task.of("probe", Probe(None), step, PROMPT), intake.budget
    doubted: list[str] = []
    while True:  # each round leaves out one more feature
        request = composer.compose([task], model=model, without=doubted)
        ticket, worst = request.ticket, intake.worst_cost(request.ticket)
        late = "--max-time is reached." if budget.seconds_left <= 0 else None
        if objection := late or budget.objection(worst):
            budget.paused = objection
            return None
        budget.reserve(worst)
        try:
            completion = post(intake.endpoint, request.body, budget.seconds_left)
        except Trouble as trouble:
            budget.release(0 if trouble.kind in MAYBE_BILLED else worst)
            if intake.adapt(ticket, trouble) or budget.seconds_left <= 0:
                continue
            left = [feature for feature in MOST_DOUBTFUL_FIRST if feature in ticket.features]
            if trouble.kind != Kind.REJECTED or not left:
                raise intake.endpoint.error(trouble, model, quote=True) from None
            doubted.append(left[0])
        else:
            if (cost := intake.bill(ticket, completion)) is not None:
                budget.release(worst, cost)
            had_no_room = completion.thinks and THINKS not in intake.dialects.quirks(model)
            intake.dialects.learn(model, [*doubted, THINKS] if completion.thinks else doubted)
            if not (completion.cut_off and had_no_room):
                return completion


@dataclass(frozen=True)
class LongProbe:
    sent_tokens: int
    completion: Completion
    was_cut: bool


def probe_length(composer: Composer, intake: Intake, model: str) -> LongProbe:
    """Send a request as long as the longest that a run may send. Raises Trouble."""
    short = Task.of("probe", Probe(None), "doctor", PROMPT)
    padding = max(composer.room(short) - short.data_tokens - short.reply_tokens, 0)
    task = Task.of("probe", Probe(None, padding), "doctor", PROMPT)
    request = composer.compose([task], model=model)
    completion = post(intake.endpoint, request.body)
    ticket = request.ticket
    return LongProbe(ticket.input_tokens, completion, was_truncated(ticket, completion))
