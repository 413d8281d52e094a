"""The analyst that needs no key, and which module answers each job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, cast

from pydantic import BaseModel

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.job import Job, Reply
from distill.analysts.local import (
    describe_case,
    gather_events,
    label_shared_topic,
    match_values,
    reflect,
    runs,
    summarise,
)
from distill.analysts.local.identify_entities import types as entity_types
from distill.analysts.local.read_cards import reader as card_reader
from distill.analysts.local.read_case import reader as case_reader
from distill.analysts.local.reconcile import relations
from distill.errors import UsageError
from distill.faults import describe_fault


@dataclass(frozen=True)
class Method:
    answer: Callable[[Any], BaseModel]
    version: int = 1
    """Raise it when the code answers differently, so that stored answers are made again."""


METHODS = {
    "read_cards": Method(card_reader.answer, version=9),
    "reconcile": Method(relations.answer, version=5),
    "gather_events": Method(gather_events.answer, version=3),
    "reflect": Method(reflect.infer),
    "check_insight": Method(reflect.check),
    "summarise_conversation": Method(summarise.answer, version=5),
    "summarise_topic": Method(summarise.answer, version=5),
    "summarise_community": Method(summarise.answer, version=5),
    "identify_entities": Method(entity_types.answer),
    "label_shared_topic": Method(label_shared_topic.answer, version=2),
    "read_case": Method(case_reader.answer, version=6),
    "describe_case": Method(describe_case.answer),
    "match_values": Method(match_values.answer, version=2),
    "judge_run": Method(runs.judge),
    "review_runs": Method(runs.review),
}
"""By the job's name."""


def answer_locally(job: Job[Reply]) -> Reply:
    """Steps also call it themselves, for a job that is too small to pay for or that has failed."""
    if job.name not in METHODS:
        raise UsageError(f"The job {job.name} needs a chat model: add [chat] to distill.toml.")
    return cast(Reply, METHODS[job.name].answer(job))


class LocalAnalyst(Analyst):
    def recipe(self, job_type: type[Job[Any]]) -> str:
        method = METHODS.get(job_type.name)
        return f"local-{method.version if method else 1}"

    def take(self, jobs: Mapping[str, Job[Any]]) -> None:
        for key, job in jobs.items():
            try:
                reply = answer_locally(job)
            except Exception as error:
                self.failed[key] = f"{job.name}: {describe_fault(error)}"
            else:
                self.record(key, job, reply, self.step)
