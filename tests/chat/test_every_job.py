"""What must hold for every job, those added later included."""

import json
import pkgutil
import random
from importlib import import_module

import pytest

import distill.evaluate
from benchmarks import chat_cost, logs
from distill.analysts.chat.prompts import job_names, load_prompt
from distill.analysts.chat.requests import find_reply_type, labels
from distill.analysts.chat.schema import packed_schema, reply_schema, sketch
from distill.analysts.jobs.job import Job
from distill.pipeline.order import all_steps
from distill.text.tokens import count_tokens
from distill.workspace import Workspace
from tests.support import chat, write_log

MAX_DEPTH = 10
MAX_ENUM_VALUES = 1000
"""OpenAI's limits on a strict schema."""
MAX_INSTRUCTION_TOKENS = 1300
"""A user with one short conversation pays for all of them."""
MAX_ROUNDS = 8


def all_jobs():
    for module in pkgutil.walk_packages(distill.evaluate.__path__, "distill.evaluate."):
        import_module(module.name)
    types = [Job]
    for each in types:
        types += each.__subclasses__()
    own = (each for each in types if each.__module__.startswith("distill."))
    return [each for each in own if vars(each).get("name", "probe") != "probe"]


JOBS = all_jobs()
every_job = pytest.mark.parametrize("job", JOBS, ids=lambda job: job.name)


def test_jobs_and_prompts_match_one_to_one():
    assert sorted(job.name for job in JOBS) == job_names()


def test_every_job_of_a_step_is_declared_so_that_its_prompt_is_tracked():
    declared = {job for step in all_steps() for job in step.jobs}
    assert declared == {job for job in JOBS if job.__module__.startswith("distill.analysts.jobs.")}


def assert_strict(schema, definitions, depth=1):
    if "$ref" in schema:
        assert schema.keys() == {"$ref"}
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    assert depth <= MAX_DEPTH and len(schema.get("enum", ())) <= MAX_ENUM_VALUES
    assert schema.keys() & {"type", "anyOf"}
    inner = []
    if schema.get("type") == "object":
        assert schema.get("additionalProperties") is False, "a dict with free keys"
        assert schema["required"] == list(schema["properties"])
        inner = schema["properties"].values()
    elif schema.get("type") == "array":
        assert "items" in schema, "a tuple"
        inner = [schema["items"]]
    for each in inner:
        assert_strict(each, definitions, depth + 1)
    for each in schema.get("anyOf", ()):
        assert_strict(each, definitions, depth)


@every_job
def test_its_reply_fits_a_strict_schema(job):
    assert find_reply_type(job.name) is job.reply_type
    packed = packed_schema(reply_schema(job.reply_type), labels(2))
    assert_strict(packed, packed["$defs"])


@every_job
def test_its_instructions_are_short(job, tmp_path):
    prompt = load_prompt(Workspace(tmp_path), job.name).text
    assert count_tokens(prompt + sketch(reply_schema(job.reply_type))) <= MAX_INSTRUCTION_TOKENS


@every_job
def test_what_it_can_split_it_can_merge(job):
    assert (job.split is Job.split) == (job.merge is Job.merge)


REMARKS = (
    "That sounds like a lot to take on, but it must feel good to see it coming together at last.",
    "How did the others take it? It is never easy to explain such things to people who were away.",
    "True, and it is funny how the small things turn out to matter most when one looks back.",
    "What a week it has been! The weather did not help either, with all that wind and rain.",
    "Thanks for listening, it really does help to talk these things through with somebody.",
    "Well said. There is no point in rushing, and tomorrow is another day after all.",
    "Oh, tell me more about that! Was it as good as everybody says, or a bit of a let-down?",
)


def long_chats(user, seed):
    """LoCoMo's proportions: 22 messages of some 30 tokens, a few of which tell something."""
    rng = random.Random(seed)
    for number in range(8):
        turns = [" ".join(rng.sample(REMARKS, 1 + n % 2)) for n in range(22)]
        told = logs.assistant_conversation(number, seed)["messages"][::2][:3]
        for place, message in zip((0, 8, 14), told, strict=False):
            turns[place] = f"{message['content']} {turns[place]}"
        turns[1::2] = [f"{user}, {turn[0].lower()}{turn[1:]}" for turn in turns[1::2]]
        yield chat(f"c{number}", user, *turns, at=f"2025-{number + 1:02}-03T10:00:00Z")


def test_a_whole_run_keeps_to_the_budget_and_no_request_holds_two_users(tmp_path):
    users = "Ottoline", "Barnaby"
    talks = [talk for seed, user in enumerate(users) for talk in long_chats(user, seed)]
    log = write_log(tmp_path / "log.jsonl", talks)
    meter = chat_cost.measure(tmp_path, log, lambda text: len(text) // 4)

    assert {"summarise_conversation", "read_cards", "summarise_topic"} <= meter.used.keys()
    assert chat_cost.over_budget(meter, sum(len(talk["messages"]) for talk in talks)) == []
    assert meter.rounds <= MAX_ROUNDS
    named = [{user for user in users if user in json.dumps(each.data)} for each in meter.chats]
    assert max(map(len, named)) == 1
