"""The analyst that needs no key, and which module answers each job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.job import Job, Reply
from distill.analysts.local import (
    beings,
    describe_case,
    file_claims,
    gather_events,
    gather_themes,
    label_shared_topic,
    match_values,
    reflect,
    runs,
    screen_claims,
    summarise,
)
from distill.analysts.local.identify_entities import examples as entity_examples
from distill.analysts.local.identify_entities import types as entity_types
from distill.analysts.local.read_cards import reader as card_reader
from distill.analysts.local.read_case import acts as case_acts
from distill.analysts.local.read_case import reader as case_reader
from distill.analysts.local.reconcile import relations
from distill.errors import UsageError
from distill.faults import describe_fault
from distill.hashing import fingerprint, fingerprint_files
from distill.model_names import (
    ANSWERING_MODEL,
    CARD_MODEL,
    MULTILINGUAL_MODEL,
    QUICK_ENTAILMENT_MODEL,
    SIMILARITY_MODEL,
    STRONG_ENTAILMENT_MODEL,
)
from distill.models.onnx.cache import model_recipe
from distill.models.onnx.model import thread_count
from distill.models.side_by_side import side_by_side
from distill.text.recipe import text_recipe


@dataclass(frozen=True)
class Method:
    answer: Callable[[Any], BaseModel]
    version: int = 1
    """Raise it when the code answers differently, so that stored answers are made again."""
    models: tuple[str, ...] = ()
    examples: tuple[Path, ...] = ()
    """The files of examples that it learns from or compares with."""


METHODS = {
    "read_cards": Method(
        card_reader.answer,
        version=13,
        models=(CARD_MODEL, SIMILARITY_MODEL, STRONG_ENTAILMENT_MODEL),
        examples=(beings.EXAMPLES,),
    ),
    "reconcile": Method(
        relations.answer,
        version=7,
        models=(CARD_MODEL, SIMILARITY_MODEL, QUICK_ENTAILMENT_MODEL),
    ),
    "gather_events": Method(
        gather_events.answer, version=4, models=(SIMILARITY_MODEL,), examples=(beings.EXAMPLES,)
    ),
    "gather_themes": Method(
        gather_themes.answer,
        version=4,
        models=(CARD_MODEL, SIMILARITY_MODEL, QUICK_ENTAILMENT_MODEL),
    ),
    "reflect": Method(reflect.infer, version=2),
    "check_insight": Method(reflect.check, version=2),
    "summarise_conversation": Method(
        summarise.answer_for_conversation,
        version=7,
        models=(SIMILARITY_MODEL,),
        examples=(case_acts.EXAMPLES,),
    ),
    "summarise_topic": Method(summarise.answer, version=7),
    "summarise_community": Method(summarise.answer, version=6),
    "identify_entities": Method(
        entity_types.answer,
        version=2,
        models=(SIMILARITY_MODEL,),
        examples=(Path(entity_examples.__file__),),
    ),
    "label_shared_topic": Method(label_shared_topic.answer, version=3),
    "read_case": Method(
        case_reader.answer,
        version=10,
        models=(SIMILARITY_MODEL, STRONG_ENTAILMENT_MODEL, ANSWERING_MODEL, MULTILINGUAL_MODEL),
        examples=(case_acts.EXAMPLES,),
    ),
    "describe_case": Method(
        describe_case.answer,
        version=2,
        models=(SIMILARITY_MODEL, STRONG_ENTAILMENT_MODEL, ANSWERING_MODEL),
        examples=(case_acts.EXAMPLES,),
    ),
    "match_values": Method(
        match_values.answer, version=2, models=(SIMILARITY_MODEL, STRONG_ENTAILMENT_MODEL)
    ),
    "judge_run": Method(runs.judge),
    "review_runs": Method(runs.review),
    "file_claims": Method(file_claims.answer, models=(SIMILARITY_MODEL, STRONG_ENTAILMENT_MODEL)),
    "screen_claims": Method(
        screen_claims.answer, models=(SIMILARITY_MODEL, STRONG_ENTAILMENT_MODEL)
    ),
}
"""By the job's name."""


def answer_locally(job: Job[Reply]) -> Reply:
    """Steps also call it themselves, for a job that is too small to pay for or that has failed."""
    if job.name not in METHODS:
        raise UsageError(f"The job {job.name} needs a chat model: add [chat] to distill.toml.")
    return cast(Reply, METHODS[job.name].answer(job))


@cache
def local_recipe(job_type: type[Job[Any]]) -> str:
    """All that decides what `answer_locally` replies, beside the job's payload."""
    if (method := METHODS.get(job_type.name)) is None:
        return "local"
    models = [model_recipe(name) for name in method.models]
    fitted_to = fingerprint_files(*method.examples) if method.examples else None
    return f"local-{fingerprint(method.version, models, fitted_to, text_recipe())}"


class LocalAnalyst(Analyst):
    def recipe(self, job_type: type[Job[Any]]) -> str:
        return local_recipe(job_type)

    def take(self, jobs: Mapping[str, Job[Any]]) -> None:
        with side_by_side(_reply_or_fault, list(jobs.values()), thread_count()) as replies:
            for (key, job), reply in zip(jobs.items(), replies, strict=True):
                if isinstance(reply, str):
                    self.failed[key] = reply
                else:
                    self.record(key, job, reply, self.step)


def _reply_or_fault(job: Job[BaseModel]) -> BaseModel | str:
    try:
        return answer_locally(job)
    except Exception as error:
        return f"{job.name}: {describe_fault(error)}"
