"""Agent runs written in a line or two, and the bank that they teach."""

import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

from distill.analysts.choosing import choose_embedder
from distill.analysts.local.analyst import LocalAnalyst
from distill.config import Settings
from distill.conversation import Conversation, Message
from distill.steps.step import History, StepResult, Tools
from distill.steps.strategies.bank.step import distil_bank
from distill.steps.strategies.reading.step import distil_runs

USERS = ("ana", "bo", "cy", "di")
CONFIRM = "confirm"
"""A step in which the agent asks and the user agrees."""
_numbers = count()


def run(user, *steps, outcome="success", ask="Please refill my prescription.", **metadata):
    """Each step is CONFIRM, or a tool, its arguments and its reply. Each run is a day later."""
    messages = [{"role": "user", "content": ask}]
    for step in steps:
        if step == CONFIRM:
            messages.append({"role": "assistant", "content": "Shall I go ahead?"})
            messages.append({"role": "user", "content": "Yes."})
            continue
        tool, arguments, reply = step
        messages.append({"role": "assistant", "content": "", "tool_calls": [call(tool, arguments)]})
        if reply is not None:
            content = reply if isinstance(reply, str) else json.dumps(reply)
            messages.append({"role": "tool", "content": content, "tool_call_id": "reused"})
    number = next(_numbers)
    return Conversation(
        id=f"run-{number}",
        user=user,
        messages=[Message(id=f"m{n}", **each) for n, each in enumerate(messages, 1)],
        created_at=datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number),
        metadata=metadata,
        outcome=outcome,
    )


def call(tool, arguments, id_="reused"):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"id": id_, "type": "function", "function": function}


class DictLedger(dict):
    def get(self, owners):
        return {key: self[key] for key in owners if key in self}

    def put(self, key, owner, job, value):
        self[key] = value


def learn(runs, **settings):
    """The two steps alone, without a warehouse or a snapshot."""
    settings, analyst = Settings.model_validate(settings), LocalAnalyst(DictLedger())
    tools = Tools(None, settings, analyst, choose_embedder(settings.encoder, analyst))
    by_user = defaultdict(list)
    for each in runs:
        by_user[each.user].append(each)
    records = [
        (user, record)
        for user, own in by_user.items()
        for record in distil_runs(History(user, own, {}, StepResult(), []), tools).records
    ]
    return distil_bank(SimpleNamespace(records=lambda step: records, journal=[]), tools)


def bank(runs, basis=None, **settings):
    return [m for m in learn(runs, **settings).memories if basis in (None, m.data["basis"])]
