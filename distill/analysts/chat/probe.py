"""One tiny request that holds nobody's text: it tells a broken server from a troublesome job."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from distill.analysts.chat.dialects import THINKS
from distill.analysts.chat.intake import Intake
from distill.analysts.chat.replies import Completion
from distill.analysts.chat.requests import Composer, Task
from distill.analysts.jobs.job import Job
from distill.models.remote.endpoint import Endpoint
from distill.models.remote.troubles import MAYBE_BILLED, Kind, Trouble

PROMPT = "Give the sum of the numbers."
MOST_DOUBTFUL_FIRST = ("json_schema", "json_object", "temperature")


class Sum(BaseModel):
    sum: int


@dataclass(frozen=True)
class Probe(Job[Sum]):
    name = "probe"
    reply_type = Sum

    def payload(self) -> dict[str, Any]:
        return {"numbers": [2, 3]}


def post(endpoint: Endpoint, body: dict[str, Any]) -> Completion:
    options = dict(body)
    model, messages = options.pop("model"), options.pop("messages")
    response = endpoint.attempt_json(
        lambda client: client.chat.completions.with_raw_response.create(
            model=model, messages=messages, extra_body=options
        )
    )
    return Completion.from_body(response)


def probe(composer: Composer, intake: Intake, model: str, step: str) -> Completion | None:
    """Find a form of request that the model takes, or stop the run. None if a cap forbids it."""
    task, budget = Task.of("probe", Probe(None), step, PROMPT), intake.budget
    doubted: list[str] = []
    while True:  # each round leaves out one more feature
        request = composer.compose([task], model=model, without=doubted)
        ticket, worst = request.ticket, intake.worst_cost(request.ticket)
        if objection := budget.objection(worst):
            budget.paused = objection
            return None
        budget.reserve(worst)
        try:
            completion = post(intake.endpoint, request.body)
        except Trouble as trouble:
            budget.release(0 if trouble.kind in MAYBE_BILLED else worst)
            if intake.adapt(ticket, trouble):
                continue
            left = [feature for feature in MOST_DOUBTFUL_FIRST if feature in ticket.features]
            if trouble.kind != Kind.REJECTED or not left:
                raise intake.endpoint.error(trouble, model, quote=True) from None
            doubted.append(left[0])
        else:
            if (cost := intake.bill(ticket, completion)) is not None:
                budget.release(worst, cost)
            intake.dialects.learn(model, [*doubted, THINKS] if completion.thinks else doubted)
            return completion
